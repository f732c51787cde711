//! Go refuses a pattern that repeats anything more than 1,000 times, nested counts multiplied. Rust's does not.

/// Go's limit.
const MAX_REPEAT: u64 = 1000;
/// A count that would take more copies than this is left for `lint` to report.
const MAX_COPIES: u64 = 300;

/// `pattern` with each count that is too large split up: `a{1,1024}` becomes `a{1,1000}a{0,24}`.
pub fn respell(pattern: &str) -> String {
    // The text of each group that is open, outermost first, with the largest product of counts in it.
    let mut outer: Vec<(String, u64)> = Vec::new();
    let (mut text, mut weight) = (String::new(), 1);
    let mut rest = pattern;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        rest = after;
        let (atom, atom_weight) = match token {
            "(" => {
                outer.push((std::mem::replace(&mut text, "(".to_owned()), std::mem::replace(&mut weight, 1)));
                continue;
            }
            ")" if !outer.is_empty() => {
                let (outer_text, outer_weight) = outer.pop().unwrap_or_default();
                (std::mem::replace(&mut text, outer_text) + ")", std::mem::replace(&mut weight, outer_weight))
            }
            _ => (token.to_owned(), 1),
        };
        let Some((count, after)) = Count::read(rest) else {
            text += &atom;
            weight = weight.max(atom_weight);
            continue;
        };
        let most = (MAX_REPEAT / atom_weight).max(1);
        if count.largest() <= most || count.largest().div_ceil(most) > MAX_COPIES {
            text += &atom;
            text += &rest[..rest.len() - after.len()];
            rest = after;
        } else {
            text += &count.split(&atom, most);
            // Whether a count is lazy does not change what matches.
            rest = after.strip_prefix('?').unwrap_or(after);
        }
        weight = weight.max(atom_weight * count.largest().clamp(1, most));
    }
    outer.into_iter().map(|(text, _)| text).chain([text]).collect()
}

/// `{min,max}`.
struct Count {
    min: u64,
    max: Option<u64>,
}

impl Count {
    /// The count that `text` starts with, and what follows it.
    fn read(text: &str) -> Option<(Self, &str)> {
        let (inside, after) = text.strip_prefix('{')?.split_once('}')?;
        let (min, max) = inside.split_once(',').unwrap_or((inside, inside));
        let count = Self { min: min.parse().ok()?, max: if max.is_empty() { None } else { Some(max.parse().ok()?) } };
        (count.min <= count.largest()).then_some((count, after))
    }

    fn largest(&self) -> u64 {
        self.max.unwrap_or(self.min)
    }

    /// Copies of `atom` whose counts add up to this one, with none above `most`.
    fn split(&self, atom: &str, most: u64) -> String {
        let (mut min, mut max) = (self.min, self.largest());
        let mut copies = String::new();
        while max > 0 {
            let (low, high) = (min.min(most), max.min(most));
            copies += &match (low, high) {
                (1, 1) => atom.to_owned(),
                _ if low == high => format!("{atom}{{{high}}}"),
                _ => format!("{atom}{{{low},{high}}}"),
            };
            (min, max) = (min - low, max - high);
        }
        if self.max.is_none() {
            copies += &format!("{atom}*");
        }
        copies
    }
}

/// The length of the character, escape or class that `text` starts with.
fn token_length(text: &str) -> usize {
    let through = |end: &str| text.find(end).map_or(text.len(), |position| position + end.len());
    let characters = |count: usize| text.chars().take(count).map(char::len_utf8).sum();
    match text.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => through("}"),
        [b'\\', b'p' | b'P', ..] => characters(3),
        [b'\\', b'x', ..] => characters(4),
        [b'\\', ..] => characters(2),
        [b'[', ..] => class_length(text),
        _ => characters(1),
    }
}

fn class_length(text: &str) -> usize {
    let first = if text.starts_with("[^") { 2 } else { 1 };
    let mut length = first;
    while length < text.len() {
        let rest = &text[length..];
        length += match rest.as_bytes() {
            [b']', ..] if length > first => return length + 1,
            [b'[', b':', ..] => rest.find(":]").map_or(1, |end| end + 2),
            [b'[', ..] => 1,
            _ => token_length(rest),
        };
    }
    length
}

#[cfg(test)]
mod tests {
    use super::respell;

    #[test]
    fn a_large_count_is_split() {
        for (pattern, expected) in [
            ("^[a-z/]{1,1024}$", "^[a-z/]{1,1000}[a-z/]{0,24}$"),
            (r"\p{L}{2001}", r"\p{L}{1000}\p{L}{1000}\p{L}"),
            ("(a|b){1001,}?c", "(a|b){1000}(a|b)(a|b)*c"),
            (r"(\w{1,400}\.){2,3}", r"(\w{1,400}\.){2}(\w{1,400}\.){0,1}"),
            ("[][:alpha:]]{1001}", "[][:alpha:]]{1000}[][:alpha:]]"),
        ] {
            assert_eq!(respell(pattern), expected);
        }
    }

    #[test]
    fn any_other_pattern_is_kept() {
        for pattern in ["a{1000}?", r"\x{1001}", r"a\{1001}", "[a{1001}]", "(a{10}){100}", "((é", r")\", "[a", "a{9,2}"]
        {
            assert_eq!(respell(pattern), pattern);
        }
    }
}
