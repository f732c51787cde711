//! The keys of a map, which schemars describes only if they are integers, plain enums or follow a pattern.

use serde_json::{Value, json};

use super::route::Reached;
use super::source::Source;
use super::{KEY_FORMAT, VALUE_ALIASES, Visit, properties, strings};

/// The patterns that schemars gives to integer keys.
const INTEGER_KEYS: [&str; 2] = [r"^\d+$", r"^-?\d+$"];

/// What other types of keys say that they expect, and the keys that serde_json reads for them.
const PLAIN_KEYS: [(&str, &str); 2] = [("a boolean", "^(true|false)$"), ("a character", r"^[\s\S]$")];

/// Writes down which keys the map `schema` reads, and gives one of them if one is known.
pub fn guard(schema: &mut Value, visit: &Visit, source: &Source) -> Option<&'static str> {
    let route = visit.route.key();
    if let Some(patterns) = schema["patternProperties"].as_object() {
        if !INTEGER_KEYS.iter().any(|pattern| patterns.contains_key(*pattern)) {
            return None;
        }
        if let Some(format) =
            route.reach().and_then(|key| key.heard.expected.iter().find_map(|one| integer_format(one)))
        {
            schema[KEY_FORMAT] = format.into();
        }
        return Some("1");
    }
    let has_fields = schema.get("properties").is_some();
    let others = schema.get("additionalProperties").filter(|others| *others != false).cloned();
    let may_have_enum_keys = has_fields && schema["additionalProperties"] == false && schema.get("required").is_none();
    let any_key = (!visit.is_handwritten && schema.get("propertyNames").is_none()).then_some("a");
    let is_map = !has_fields && others.is_some();
    if !is_map && !may_have_enum_keys {
        return any_key;
    }
    let Some(key) = route.reach() else { return any_key };
    if !key.variants().is_empty() {
        declare_enum_keys(schema, &key, others);
        pair_enum_keys(schema, &key, source);
        return None;
    }
    if has_fields || visit.is_handwritten {
        return any_key;
    }
    if let Some((_, pattern)) = PLAIN_KEYS.iter().find(|(expected, _)| key.heard.expected == [*expected]) {
        schema["propertyNames"] = json!({"pattern": pattern});
        return None;
    }
    let Some(parser) = strings::recognize(&key, visit) else { return any_key };
    if schema.get("propertyNames").is_none() {
        schema["propertyNames"] = json!({"pattern": parser.key_pattern()});
    }
    Some(parser.reads[0])
}

/// The schemars format of the integer type that says it expects this, such as `uint16` for "u16".
fn integer_format(expected: &str) -> Option<String> {
    let (sign, bits) = match expected.trim_start_matches("a nonzero ").split_at_checked(1)? {
        ("u", bits) => ("u", bits),
        ("i", bits) => ("", bits),
        _ => return None,
    };
    let bits = if bits == "size" { 64 } else { bits.parse::<u8>().ok()? };
    Some(format!("{sign}int{bits}"))
}

/// schemars forgets the aliases of such keys, and all of them if a variant has a comment.
fn declare_enum_keys(schema: &mut Value, key: &Reached<'_>, values: Option<Value>) {
    let Some(values) = values.or_else(|| properties(schema).next().map(|(_, values)| values.clone())) else { return };
    for name in key.variants() {
        if schema["properties"].get(name).is_none() {
            schema["properties"][name] = values.clone();
        }
    }
    schema["additionalProperties"] = false.into();
}

/// Writes down which key each alias stands for.
fn pair_enum_keys(schema: &mut Value, key: &Reached<'_>, source: &Source) {
    let names = Vec::from_iter(key.variants().iter().map(|name| (*name).to_owned()));
    let enums = source.enums(&names, None);
    for name in &names {
        let aliases = enums.aliases(name);
        // An alias that differs only in case finds its own variant too.
        for alias in aliases.keys().filter(|_| !aliases.contains_key(name.as_str())) {
            schema[VALUE_ALIASES][alias] = name.as_str().into();
        }
    }
}
