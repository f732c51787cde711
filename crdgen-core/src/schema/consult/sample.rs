//! Values that will probably be read, to stand beside a question.

use serde_json::{Map, Value};

use super::probe::Probe;
use crate::schema::read::definition_name;

/// Samples go no deeper than this. A wrong one only costs an answer.
const MAX_DEPTH: usize = 5;
/// Nor do they have more values than this.
const MAX_VALUES: usize = 200;

/// The least value that `schema` allows.
pub fn sample(schema: &Value, definitions: &Map<String, Value>) -> Probe {
    Probe::from(Sampler { definitions, left: MAX_VALUES }.value(schema, 0))
}

/// A value for each field that `schema` itself requires.
pub fn required_members(schema: &Value, definitions: &Map<String, Value>) -> Vec<(String, Probe)> {
    required(schema).map(|name| (name.to_owned(), sample(&schema["properties"][name], definitions))).collect()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

struct Sampler<'a> {
    definitions: &'a Map<String, Value>,
    left: usize,
}

impl Sampler<'_> {
    fn value(&mut self, schema: &Value, depth: usize) -> Value {
        self.left = self.left.saturating_sub(1);
        if depth > MAX_DEPTH || self.left == 0 {
            return Value::Null;
        }
        if let Some(listed) = schema.get("const").or(schema["enum"].get(0)) {
            return listed.clone();
        }
        let target = schema["$ref"].as_str().and_then(|reference| self.definitions.get(&definition_name(reference)?));
        let part = target.or(schema["oneOf"].get(0)).or(schema["anyOf"].get(0)).map(|part| self.value(part, depth + 1));
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("boolean") => false.into(),
            Some("integer" | "number") => schema["minimum"].as_i64().unwrap_or(1).max(1).into(),
            Some("string") => "a".into(),
            Some("array") => {
                schema["prefixItems"].as_array().into_iter().flatten().map(|item| self.value(item, depth + 1)).collect()
            }
            Some("object") => {
                let inherited = part.and_then(|part| part.as_object().cloned()).unwrap_or_default();
                let own =
                    required(schema).map(|name| (name.to_owned(), self.value(&schema["properties"][name], depth + 1)));
                own.chain(inherited).collect()
            }
            _ => part.unwrap_or_default(),
        }
    }
}
