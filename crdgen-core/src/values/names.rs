//! The syntaxes that Kubernetes has for names.

/// A syntax for names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameSyntax {
    /// An RFC 1123 label, such as a namespace.
    Label,
    /// An RFC 1035 label, which starts with a letter: plurals, versions, short names.
    LetterLabel,
    /// An RFC 1035 label once it is in lower case.
    Kind,
    /// RFC 1123 labels joined by dots.
    Subdomain,
    /// The key of a label, or a finalizer: a name with an optional `subdomain/` before it.
    QualifiedName,
    /// The value of a label.
    LabelValue,
}

const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

impl NameSyntax {
    /// Whether `name` has this syntax.
    pub fn admits(self, name: &str) -> bool {
        match self {
            Self::Label => name.len() <= MAX_LABEL && is_dns_word(name),
            Self::LetterLabel => Self::Label.admits(name) && name.starts_with(|c: char| c.is_ascii_lowercase()),
            Self::Kind => Self::LetterLabel.admits(&lower_case(name)),
            Self::Subdomain => name.len() <= MAX_SUBDOMAIN && name.split('.').all(is_dns_word),
            Self::QualifiedName => match name.split_once('/') {
                Some((prefix, name)) => Self::Subdomain.admits(prefix) && is_label_word(name),
                None => is_label_word(name),
            },
            Self::LabelValue => name.is_empty() || is_label_word(name),
        }
    }

    /// Whether `prefix` can start a generated name. It may end in a dash, which the server masks together with the
    /// character before it.
    pub fn admits_prefix(self, prefix: &str) -> bool {
        if prefix.len() > 1 && prefix.ends_with('-') {
            return prefix.get(..prefix.len() - 2).is_some_and(|start| self.admits(&format!("{start}a")));
        }
        self.admits(prefix)
    }

    /// The syntax in words, to follow "use".
    pub fn description(self) -> &'static str {
        match self {
            Self::Label => "1 to 63 lower-case letters, digits and `-`, with a letter or digit at each end",
            Self::LetterLabel => {
                "1 to 63 lower-case letters, digits and `-`, starting with a letter and not ending in `-`"
            }
            Self::Kind => "1 to 63 letters, digits and `-`, starting with a letter and not ending in `-`",
            Self::Subdomain => {
                "up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end of each part"
            }
            Self::QualifiedName => {
                "1 to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end, \
                 after an optional prefix such as `example.com/`"
            }
            Self::LabelValue => "up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
        }
    }
}

/// Go lowers each character to one character, so that `İ` becomes a plain `i`.
pub(crate) fn lower_case(name: &str) -> String {
    name.chars().filter_map(|c| c.to_lowercase().next()).collect()
}

fn is_dns_word(word: &str) -> bool {
    is_word(word, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-")
}

fn is_label_word(word: &str) -> bool {
    word.len() <= MAX_LABEL && is_word(word, |c| c.is_ascii_alphanumeric(), "-_.")
}

fn is_word(word: &str, anywhere: fn(char) -> bool, inside: &str) -> bool {
    word.starts_with(anywhere) && word.ends_with(anywhere) && word.chars().all(|c| anywhere(c) || inside.contains(c))
}

#[cfg(test)]
mod tests {
    use super::NameSyntax::*;

    #[test]
    fn each_syntax_draws_its_own_line() {
        let (longest, too_long) = ("a".repeat(63), "a".repeat(64));
        for (syntax, good, bad) in [
            (Label, vec!["1a", "a-b", &longest], vec!["", "A", "a-", "a.b", &too_long]),
            (LetterLabel, vec!["v1"], vec!["1a", "v1.1"]),
            (Kind, vec!["Kite-2", "İ"], vec!["2Kite", "Kite_"]),
            (Subdomain, vec!["a.b-c", &too_long], vec!["a..b", "a.", "a_b.c"]),
            (QualifiedName, vec!["A_b", "example.com/A.b"], vec!["", "/a", "a/", "a/b/c", "Example.com/a"]),
            (LabelValue, vec!["", "A.b"], vec!["a b", "-a", &too_long]),
        ] {
            good.iter().for_each(|name| assert!(syntax.admits(name), "{syntax:?} {name}"));
            bad.iter().for_each(|name| assert!(!syntax.admits(name), "{syntax:?} {name}"));
        }
    }
}
