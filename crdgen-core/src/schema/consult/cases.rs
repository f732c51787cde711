//! A name in each of the cases that macros convert it to.

/// How a case writes the letters of a word.
#[derive(Clone, Copy)]
enum Letters {
    Lower,
    Upper,
    Capitalised,
    /// Capitalised, but for the first word.
    Camel,
}

/// Each case, as `serde_alias` calls it, with its letters and what stands between its words. It lacks the last two, which
/// are serde's own `lowercase` and `UPPERCASE`.
const CASES: [(&str, Letters, &str); 10] = [
    ("CamelCase", Letters::Camel, ""),
    ("PascalCase", Letters::Capitalised, ""),
    ("SnakeCase", Letters::Lower, "_"),
    ("ScreamingSnakeCase", Letters::Upper, "_"),
    ("KebabCase", Letters::Lower, "-"),
    ("ScreamingKebabCase", Letters::Upper, "-"),
    ("LowerCase", Letters::Lower, " "),
    ("UpperCase", Letters::Upper, " "),
    ("lowercase", Letters::Lower, ""),
    ("UPPERCASE", Letters::Upper, ""),
];

/// Whether `s3` is one word or two. Libraries differ on that.
#[derive(Clone, Copy, PartialEq)]
enum Digits {
    Joined,
    Apart,
}

/// The alias that `#[serde_alias(case)]` gives the field `name`.
pub fn of_serde_alias(name: &str, case: &str) -> Option<String> {
    let (_, letters, separator) = CASES.into_iter().find(|(known, ..)| *known == case)?;
    Some(join(&words(name, Digits::Apart), letters, separator))
}

/// `name` in every case.
pub fn all(name: &str) -> impl Iterator<Item = String> {
    let readings = [Digits::Joined, Digits::Apart].map(|digits| words(name, digits));
    readings.into_iter().flat_map(|words| CASES.map(|(_, letters, separator)| join(&words, letters, separator)))
}

fn words(name: &str, digits: Digits) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for part in name.split(['_', '-', ' ']) {
        let letters = Vec::from_iter(part.chars());
        for (position, letter) in letters.iter().enumerate() {
            let starts_word = letters[..position].last().is_none_or(|previous| {
                let ends_acronym = letters.get(position + 1).is_some_and(|next| next.is_lowercase());
                letter.is_uppercase() && (!previous.is_uppercase() || ends_acronym)
                    || digits == Digits::Apart && letter.is_ascii_digit() != previous.is_ascii_digit()
            });
            match words.last_mut().filter(|_| !starts_word) {
                Some(word) => word.extend(letter.to_lowercase()),
                None => words.push(letter.to_lowercase().collect()),
            }
        }
    }
    words
}

fn join(words: &[String], letters: Letters, separator: &str) -> String {
    let spell = |(position, word): (usize, &String)| match letters {
        Letters::Lower => word.clone(),
        Letters::Camel if position == 0 => word.clone(),
        Letters::Upper => word.to_uppercase(),
        Letters::Camel | Letters::Capitalised => {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
        }
    };
    Vec::from_iter(words.iter().enumerate().map(spell)).join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_name_leads_back_to_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let parts = (0..random.usize(1..4)).map(|_| ["max", "s3", "url", "größe"][random.usize(..4)]);
            let name = Vec::from_iter(parts).join("_");
            for case in ["CamelCase", "PascalCase", "KebabCase"] {
                let spelled = of_serde_alias(&name, case).unwrap().replace("-3", "3");
                assert!(all(&spelled).any(|other| other == name), "{spelled} for {name}");
            }
        }
    }
}
