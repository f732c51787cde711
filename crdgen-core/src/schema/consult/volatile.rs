//! Defaults and examples that differ from call to call, such as a new UUID.
//!
//! In a CRD such a default would give every object the same value, and the file would change on every run.

use schemars::SchemaGenerator;
use serde_json::Value;

use crate::schema::Make;

/// How often the schema is made again. A default with few possible values may repeat by chance.
const REPEATS: usize = 3;

/// Keywords whose values schemars gets by running the author's code.
const COMPUTED: [&str; 2] = ["default", "examples"];

/// Keywords under which the keys are names and not keywords.
const NAMED: [&str; 3] = ["properties", "patternProperties", "$defs"];

/// Removes them from `root` and from the definitions of `generator`, with which `make` made it.
pub fn remove(root: &mut Value, generator: &mut SchemaGenerator, make: Make) {
    for _ in 0..REPEATS {
        let mut other = generator.settings().clone().into_generator();
        remove_differing(root, make(&mut other).as_value());
        for (name, definition) in generator.definitions_mut() {
            if let Some(again) = other.definitions().get(name) {
                remove_differing(definition, again);
            }
        }
    }
}

/// Removes from `schema` each computed value that is another in `again`, the same schema made once more.
fn remove_differing(schema: &mut Value, again: &Value) {
    match schema {
        Value::Array(parts) => {
            parts.iter_mut().enumerate().for_each(|(position, part)| remove_differing(part, &again[position]))
        }
        Value::Object(keywords) => keywords.retain(|keyword, value| {
            if COMPUTED.contains(&keyword.as_str()) {
                return again.get(keyword).is_some_and(|other| unordered(value) == unordered(other));
            }
            match value {
                Value::Object(named) if NAMED.contains(&keyword.as_str()) => {
                    named.iter_mut().for_each(|(name, schema)| remove_differing(schema, &again[keyword][name]));
                }
                _ => remove_differing(value, &again[keyword]),
            }
            true
        }),
        _ => {}
    }
}

/// `value` with its lists sorted, since a `HashSet` has another order each time.
fn unordered(value: &Value) -> Value {
    match value {
        Value::Array(items) => {
            let mut items: Vec<Value> = items.iter().map(unordered).collect();
            items.iter_mut().for_each(Value::sort_all_objects);
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), unordered(member))).collect(),
        scalar => scalar.clone(),
    }
}
