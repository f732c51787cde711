use crdgen_core::crd::JsonType;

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

/// The keywords that check values of a type. The first two are its bounds.
fn keywords_of(its_type: JsonType) -> &'static [&'static str] {
    match its_type {
        JsonType::String => &["minLength", "maxLength", "pattern"],
        JsonType::Integer | JsonType::Number => &["minimum", "maximum", "multipleOf"],
        JsonType::Array => &["minItems", "maxItems", "items"],
        JsonType::Object => &["minProperties", "maxProperties", "properties", "required"],
        JsonType::Boolean => &[],
    }
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let all_keywords = [JsonType::String, JsonType::Number, JsonType::Array, JsonType::Object].map(keywords_of);
    for (position, keyword) in all_keywords.into_iter().flat_map(|keywords| keywords.iter().enumerate()) {
        for schema in crd.schemas.with(keyword).filter(|schema| schema.has(keyword) && !schema.is_int_or_string()) {
            let Some(its_type) = schema.json_type() else { continue };
            let own = keywords_of(its_type);
            if own.contains(keyword) {
                continue;
            }
            let help = match own.get(position) {
                Some(own_bound) if position < 2 => format!("did you mean `{own_bound}`?"),
                _ if its_type == JsonType::Array => "move it under `items`, or remove it".to_owned(),
                _ => "remove it, or correct the type".to_owned(),
            };
            report
                .add(&schema.path.child(keyword), format!("`{keyword}` does nothing for `type: {its_type}`"))
                .at_key()
                .help(help)
                .help_in_rust(
                    "use `#[schemars(range(…))]` on a number, `length(…)` on text or a list, and `inner(…)` for items",
                );
        }
    }
}
