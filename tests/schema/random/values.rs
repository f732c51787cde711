//! Random values: ones that probably suit a schemars schema, and ones that probably do not.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Below this depth a value takes the way that ends soonest.
const DEEP: usize = 12;

fn pick<'a>(values: &'a [Value], random: &mut Rng) -> &'a Value {
    &values[random.usize(..values.len())]
}

fn anything(random: &mut Rng) -> Value {
    let choices = json!([null, true, 0, -1, 300, 70000, 5_000_000_000_i64, 1.5, "", "a", "One", "Unit", [], [1], ["a"], {}, {"x": 1}]);
    pick(choices.as_array().expect("a list"), random).clone()
}

/// A value for `schema`, which is a part of `root`.
pub fn suiting(schema: &Value, root: &Value, random: &mut Rng, depth: usize) -> Value {
    if let Some(listed) = schema.get("const").or_else(|| Some(pick(schema["enum"].as_array()?, random))) {
        return listed.clone();
    }
    let target = schema["$ref"].as_str().map(|reference| root.pointer(&reference[1..]).expect("a plain name"));
    let mut parts: Vec<&Value> = target.into_iter().chain(schema["allOf"].as_array().into_iter().flatten()).collect();
    for branches in ["oneOf", "anyOf"].iter().filter_map(|keyword| schema[keyword].as_array()) {
        parts.push(if depth > DEEP { &branches[0] } else { pick(branches, random) });
    }
    let mut parts = parts.into_iter().map(|part| suiting(part, root, random, depth)).collect::<Vec<_>>().into_iter();
    let kind = schema["type"].as_array().map_or(&schema["type"], |kinds| pick(kinds, random));
    let count = if depth > DEEP { 0 } else { random.usize(..3) };
    match kind.as_str() {
        Some("null") => Value::Null,
        Some("boolean") => random.bool().into(),
        Some("number") => (f64::from(random.i8(..)) + 0.25).into(),
        Some("integer") => pick(&[schema["minimum"].clone(), schema["maximum"].clone(), 7.into()], random)
            .as_i64()
            .unwrap_or(i32::MAX.into())
            .into(),
        Some("string") if schema["maxLength"] == 1 => "é".into(),
        Some("string") => pick(&["a".into(), "1".into(), "é".into(), "".into(), "two words".into()], random).clone(),
        Some("array") => match schema["prefixItems"].as_array() {
            Some(positions) => positions.iter().map(|item| suiting(item, root, random, depth + 1)).collect(),
            None => {
                let count = schema["minItems"].as_u64().map_or(count, |count| count as usize);
                (0..count).map(|_| suiting(&schema["items"], root, random, depth + 1)).collect()
            }
        },
        Some("object") => {
            let mut members: Map<String, Value> =
                parts.filter_map(|part| part.as_object().cloned()).flatten().collect();
            for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                let is_required =
                    schema["required"].as_array().is_some_and(|names| names.iter().any(|one| one == name));
                if is_required || count > 0 && random.u8(..4) > 0 {
                    members.insert(name.clone(), suiting(field, root, random, depth + 1));
                }
            }
            let values = schema["patternProperties"].get(r"^\d+$").or(schema.get("additionalProperties"));
            for (key, values) in
                ["80", "65535"][..count].iter().zip(values.filter(|values| *values != false).into_iter().cycle())
            {
                members.insert((*key).to_owned(), suiting(values, root, random, depth + 1));
            }
            members.into()
        }
        // The first is a quantity too.
        _ if schema["x-kubernetes-int-or-string"] == true => pick(&["1Gi".into(), 80.into()], random).clone(),
        _ => parts.next().unwrap_or_else(|| if schema == true { anything(random) } else { json!({}) }),
    }
}

/// Replaces, removes or adds one part of `value`.
pub fn spoil(value: &mut Value, random: &mut Rng) {
    match (value, random.u8(..8)) {
        (Value::Array(items), 0) if !items.is_empty() => items.rotate_left(1),
        (Value::Array(items), 1) => items.push(anything(random)),
        (Value::Array(items), 2..7) if !items.is_empty() => {
            let index = random.usize(..items.len());
            spoil(&mut items[index], random);
        }
        (Value::Object(members), 0) => {
            let name = random.choice(["x", "y", "z", "c", "of", "Newtype", "Struct", "other"]).expect("a name");
            members.insert(name.to_owned(), anything(random));
        }
        (Value::Object(members), choice @ 1..7) if !members.is_empty() => {
            members.sort_keys();
            let name = members.keys().nth(random.usize(..members.len())).expect("a member").clone();
            if choice == 1 { drop(members.remove(&name)) } else { spoil(&mut members[&name], random) }
        }
        (value, _) => *value = anything(random),
    }
}
