use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "inapplicable-keyword",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A keyword does nothing for the schema's type",
    explanation: "\
Each keyword checks one kind of value and lets every other kind pass. The server accepts `maxLength` on a list or
`minimum` on a string, and enforces nothing.

Strings take `minLength`, `maxLength` and `pattern`; numbers `minimum`, `maximum` and `multipleOf`; lists `items`,
`minItems` and `maxItems`; objects `properties`, `required`, `minProperties` and `maxProperties`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// Types, and the keywords that check them. The first two keywords are the bounds.
const KEYWORDS: [(&[&str], &[&str]); 4] = [
    (&["string"], &["minLength", "maxLength", "pattern"]),
    (&["integer", "number"], &["minimum", "maximum", "multipleOf"]),
    (&["array"], &["minItems", "maxItems", "items"]),
    (&["object"], &["minProperties", "maxProperties", "properties", "required"]),
];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (kinds, keywords) in KEYWORDS {
        for (position, keyword) in keywords.iter().enumerate() {
            for schema in crd.schemas.with(keyword) {
                let Some(kind) = schema.type_name().filter(|kind| !kinds.contains(kind)) else { continue };
                let own = KEYWORDS.iter().find(|(kinds, _)| kinds.contains(&kind)).map(|(_, keywords)| keywords);
                if !schema.has(keyword) || schema.is_int_or_string() || (own.is_none() && kind != "boolean") {
                    continue;
                }
                let help = match own {
                    Some(own) if position < 2 => format!("did you mean `{}`?", own[position]),
                    _ if kind == "array" => "move it under `items`, or remove it".to_owned(),
                    _ => "remove it, or correct the type".to_owned(),
                };
                report
                    .add(&schema.path.child(keyword), format!("`{keyword}` does nothing for `type: {kind}`"))
                    .at_key()
                    .help(help);
            }
        }
    }
}
