//! The template of CEL's `format`.

/// Text to copy, or a clause that takes the next argument.
pub(super) enum Piece<'t> {
    Text(&'t str),
    Clause { verb: char, precision: Option<usize> },
}

pub(super) const MALFORMED: &str = "each `%` must start one of %s, %d, %f, %e, %b, %x, %X, %o and %%";

/// `None` if the template is [`MALFORMED`].
pub(super) fn pieces(mut rest: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((text, clause)) = rest.split_once('%') {
        pieces.push(Piece::Text(text));
        let (precision, after) = match clause.strip_prefix('.') {
            Some(digits) => {
                let (digits, after) = digits.split_at(digits.find(|c: char| !c.is_ascii_digit())?);
                (Some(digits.parse().ok()?), after)
            }
            None => (None, clause),
        };
        pieces.push(match after.chars().next()? {
            '%' if precision.is_none() => Piece::Text("%"),
            verb if "sdfebxXo".contains(verb) => Piece::Clause { verb, precision },
            _ => return None,
        });
        rest = &after[1..];
    }
    pieces.push(Piece::Text(rest));
    Some(pieces)
}
