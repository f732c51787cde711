//! Values to stand beside a question. Each is one that its schema admits; where that is in doubt there is none.

use serde_json::{Map, Value};

use super::probe::Probe;
use super::route::{Members, Siblings};
use super::source::Source;
use super::{ALIASES, FILLER, is_tag, properties};
use crate::crd::{items, strings};
use crate::schema::read::definition_name;

/// Fillers go no deeper than this. A missing one only costs an answer.
const MAX_DEPTH: usize = 8;
/// Nor do the fillers of one object have more values than this.
const MAX_VALUES: usize = 300;

/// A text of each format that schemars and k8s-openapi write.
const FORMATTED: [(&str, &str); 9] = [
    ("byte", "AAAA"),
    ("date", "2024-01-15"),
    ("date-time", "2024-01-15T10:30:00Z"),
    ("int-or-string", "1"),
    ("ip", "192.0.2.1"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("uri", "https://example.com/"),
    ("uuid", "67e55044-10b1-426f-9247-bb680e5fe0c8"),
];

#[derive(Clone)]
pub struct Fillers<'a> {
    definitions: &'a Map<String, Value>,
    pub source: &'a Source,
    left: usize,
}

impl<'a> Fillers<'a> {
    pub fn new(definitions: &'a Map<String, Value>, source: &'a Source) -> Self {
        Self { definitions, source, left: MAX_VALUES }
    }

    /// `inherited`, and what the object `schema` needs besides, apart from its part under the keyword `except`.
    pub fn siblings(mut self, inherited: &Siblings, schema: &Value, except: Option<(&str, usize)>) -> Siblings {
        let mut siblings = inherited.clone();
        for (name, value) in self.own_members(schema, 0).into_iter().flatten() {
            let members = if is_tag(&schema["properties"][&name]) { &mut siblings.tags } else { &mut siblings.fillers };
            members.push((name, value));
        }
        siblings.fillers.extend(self.members_of_parts(schema, except, 0));
        siblings
    }

    /// The least value that `schema` allows.
    pub fn value(&mut self, schema: &Value, depth: usize) -> Option<Probe> {
        self.left = self.left.checked_sub(1).filter(|_| depth <= MAX_DEPTH)?;
        let listed = schema.get(FILLER).or(schema.get("const")).or(schema["enum"].get(0));
        if let Some(listed) = listed {
            return Some(Probe::Scalar(listed.clone()));
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("null") => Some(Probe::Scalar(Value::Null)),
            Some("boolean") => Some(Probe::Scalar(false.into())),
            Some("integer" | "number") => Some(Probe::Scalar(number(schema))),
            Some("string") => text(schema).map(|text| Probe::text(&text)),
            Some("array") => self.list(schema, depth),
            Some("object") => {
                let mut members: Members = self.own_members(schema, depth).into_iter().collect::<Option<_>>()?;
                members.sort_by_key(|(name, _)| !is_tag(&schema["properties"][name]));
                members.extend(self.members_of_parts(schema, None, depth));
                Some(Probe::Map(members.into_iter().map(|(name, value)| (Probe::text(&name), value)).collect()))
            }
            _ if ["$ref", "oneOf", "anyOf"].iter().any(|keyword| schema.get(keyword).is_some()) => {
                let target = self.target(schema);
                let mut parts = target.into_iter().chain(items(&schema["oneOf"])).chain(items(&schema["anyOf"]));
                parts.find_map(|part| self.value(part, depth + 1))
            }
            _ => Some(Probe::Scalar(1.into())),
        }
    }

    fn target(&self, schema: &Value) -> Option<&'a Value> {
        let name = definition_name(schema["$ref"].as_str()?)?;
        self.definitions.get(&name).filter(|definition| !definition.is_null())
    }

    fn list(&mut self, schema: &Value, depth: usize) -> Option<Probe> {
        let positions = items(&schema["prefixItems"]);
        let length = usize::try_from(schema["minItems"].as_u64().unwrap_or(0)).ok()?;
        let item = |position| self.value(positions.get(position).unwrap_or(&schema["items"]), depth + 1);
        (0..length).map(item).collect::<Option<_>>().map(Probe::List)
    }

    /// An entry for each required field. A function of the author's is given no value that we made up.
    fn own_members(&mut self, schema: &Value, depth: usize) -> Vec<Option<(String, Probe)>> {
        let aliased = properties(schema).filter(|(_, field)| field.get(ALIASES).is_some());
        let required = strings(&schema["required"]).chain(aliased.map(|(name, _)| name.as_str()));
        let mut required = required.peekable();
        if required.peek().is_none() {
            return Vec::new();
        }
        let candidates = self.source.structs(schema, None);
        let member = |name: &str| {
            if candidates.any(name, |field| field.is_handwritten) {
                return None;
            }
            Some((name.to_owned(), self.value(&schema["properties"][name], depth + 1)?))
        };
        required.map(member).collect()
    }

    /// The members that the reference and the flattened enums of an object need.
    fn members_of_parts(&mut self, schema: &Value, except: Option<(&str, usize)>, depth: usize) -> Members {
        let is_left_out = |keyword: &str| except.is_some_and(|(left_out, _)| left_out == keyword);
        let mut values = Vec::new();
        if let Some(target) = self.target(schema).filter(|_| !is_left_out("$ref")) {
            values.extend(self.value(target, depth + 1));
        }
        for keyword in ["oneOf", "anyOf"].into_iter().filter(|keyword| !is_left_out(keyword)) {
            values.extend(items(&schema[keyword]).iter().find_map(|branch| self.value(branch, depth + 1)));
        }
        for (position, part) in items(&schema["allOf"]).iter().enumerate() {
            if except != Some(("allOf", position)) {
                values.extend(self.value(part, depth + 1));
            }
        }
        let mut members = Members::new();
        for value in values {
            let Probe::Map(own) = value else { continue };
            for (key, value) in own {
                if let Probe::Scalar(Value::String(name)) = key {
                    members.push((name, value));
                }
            }
        }
        members
    }
}

/// The allowed number that is nearest to 1.
fn number(schema: &Value) -> Value {
    let above = schema["exclusiveMinimum"].as_f64().map(|bound| bound + 1.0);
    let least = schema["minimum"].as_f64().or(above).unwrap_or(1.0).max(1.0);
    let number = least.min(schema["maximum"].as_f64().unwrap_or(least));
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}

fn text(schema: &Value) -> Option<String> {
    if let Some(example) = schema["examples"][0].as_str() {
        return Some(example.to_owned());
    }
    if schema.get("pattern").is_some() {
        return None;
    }
    match schema["format"].as_str() {
        Some(format) => FORMATTED.iter().find(|(known, _)| *known == format).map(|(_, text)| (*text).to_owned()),
        None => Some("1".repeat(schema["minLength"].as_u64().unwrap_or(1).clamp(1, 1000) as usize)),
    }
}
