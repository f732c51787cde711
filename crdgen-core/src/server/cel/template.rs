//! The template of CEL's `format`.

/// Text to copy, or a clause that takes the next argument.
pub(super) enum TemplatePart<'t> {
    Text(&'t str),
    Clause { verb: char, precision: Option<usize> },
}

pub(super) const MALFORMED: &str = "each `%` must start one of %s, %d, %f, %e, %b, %x, %X, %o and %%";

/// `None` if the template is [`MALFORMED`].
pub(super) fn parts(mut rest: &str) -> Option<Vec<TemplatePart<'_>>> {
    let mut parts = Vec::new();
    while let Some((text, clause)) = rest.split_once('%') {
        parts.push(TemplatePart::Text(text));
        let (precision, after) = match clause.strip_prefix('.') {
            Some(digits) => {
                let (digits, after) = digits.split_at(digits.find(|c: char| !c.is_ascii_digit())?);
                (Some(digits.parse().ok()?), after)
            }
            None => (None, clause),
        };
        parts.push(match after.chars().next()? {
            '%' if precision.is_none() => TemplatePart::Text("%"),
            verb if "sdfebxXo".contains(verb) => TemplatePart::Clause { verb, precision },
            _ => return None,
        });
        rest = &after[1..];
    }
    parts.push(TemplatePart::Text(rest));
    Some(parts)
}
