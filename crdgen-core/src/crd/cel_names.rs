//! How a property's name is spelled in a CEL rule.

use std::borrow::Cow;

const KEYWORDS: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

const ESCAPES: [(&str, &str); 4] = [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

/// Whether CEL reserves `name`.
pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// The spelling of `property` in a rule, or `None` if no rule can reach it.
pub fn escape(property: &str) -> Option<Cow<'_, str>> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-/".contains(&byte);
    if property.bytes().next()?.is_ascii_digit() || !property.bytes().all(allowed) {
        return None;
    }
    if is_keyword(property) {
        return Some(format!("__{property}__").into());
    }
    Some(ESCAPES.iter().fold(Cow::Borrowed(property), |name, (plain, escaped)| {
        if name.contains(plain) { name.replace(plain, escaped).into() } else { name }
    }))
}

/// The property that is spelled `field`, if any is.
pub fn unescape(field: &str) -> Option<Cow<'_, str>> {
    if !field.contains("__") {
        return (!is_keyword(field)).then_some(field.into());
    }
    if let Some(keyword) = field.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).filter(|w| is_keyword(w)) {
        return Some(keyword.into());
    }
    let (mut property, mut rest) = (String::new(), field);
    while let Some(next) = rest.chars().next() {
        let known = ESCAPES.iter().find(|(_, escaped)| rest.starts_with(escaped));
        let (plain, escaped) = known.copied().unwrap_or((&rest[..next.len_utf8()], &rest[..next.len_utf8()]));
        property.push_str(plain);
        rest = &rest[escaped.len()..];
    }
    (escape(&property)? == field).then_some(property.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_as_the_server_escapes_them() {
        assert_eq!(escape("a.b/c-d__e_f").unwrap(), "a__dot__b__slash__c__dash__d__underscores__e_f");
        assert_eq!(escape("namespace").unwrap(), "__namespace__");
        assert_eq!([escape(""), escape("1st"), escape("a b"), escape("é")], [None, None, None, None]);
        assert_eq!([unescape("a__b"), unescape("namespace")], [None, None]);
    }

    #[test]
    fn unescaping_undoes_escaping() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let parts = ["_", "__", "-", ".", "/", "a", "dot", "if"];
            let name: String = (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect();
            assert_eq!(unescape(&escape(&name).unwrap()).as_deref(), Some(&*name));
        }
    }
}
