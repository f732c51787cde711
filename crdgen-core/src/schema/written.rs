//! The fields that serde writes and does not read, such as one with `skip_deserializing`.
//!
//! They are in the schema for serializing only. Left out, the server would prune them or refuse the whole object.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::consult::WRITTEN_ONLY;
use super::read::definition_name;
use crate::crd::{items, strings};

/// On a field that serde may leave out when it writes.
pub const SKIPPABLE: &str = "x-crdgen-skippable";

type Definitions = Map<String, Value>;

/// Adds to `read`, as optional, each field that only `written` has.
pub fn add(read: &mut Value, definitions: &mut Definitions, written: &Value, for_writing: &Definitions) {
    let (names, paired) = Default::default();
    let mut merger = Merger { read: definitions, written: for_writing, names, paired };
    merger.schema(read, written);
}

/// Whether serde fails on a field that the object does not declare. Such a field is better pruned.
pub fn is_closed(schema: &Value) -> bool {
    schema["additionalProperties"] == false || schema["unevaluatedProperties"] == false
}

/// schemars numbers namesakes as it meets them, so the two sets of definitions are paired by where they are used.
struct Merger<'a> {
    read: &'a mut Definitions,
    written: &'a Definitions,
    /// For each definition for writing that has been copied, its name among those for reading.
    names: HashMap<String, String>,
    /// The definitions for reading that have been given their written fields.
    paired: HashSet<String>,
}

impl Merger<'_> {
    fn schema(&mut self, read: &mut Value, written: &Value) {
        if !read.is_object() {
            return;
        }
        let target = |schema: &Value| definition_name(schema["$ref"].as_str()?);
        if let Some((own, other)) = target(read).zip(target(written)) {
            self.definition(own, &other);
        }
        self.fields(read, written);
        for keyword in ["additionalProperties", "unevaluatedProperties", "items"] {
            if let Some(own) = read.get_mut(keyword) {
                self.schema(own, &written[keyword]);
            }
        }
        for (pattern, own) in read.get_mut("patternProperties").and_then(Value::as_object_mut).into_iter().flatten() {
            self.schema(own, &written["patternProperties"][pattern]);
        }
        for keyword in ["prefixItems", "allOf", "anyOf", "oneOf"] {
            let Some(Value::Array(own)) = read.get_mut(keyword) else { continue };
            let others = items(&written[keyword]);
            let counterparts: Vec<_> = (0..own.len()).map(|position| counterpart(own, position, others)).collect();
            for (own, other) in own.iter_mut().zip(counterparts) {
                self.schema(own, other.unwrap_or(&Value::Null));
            }
        }
    }

    fn definition(&mut self, name: String, written_name: &str) {
        let Some(written) = self.written.get(written_name) else { return };
        let is_new = self.paired.insert(name.clone());
        if let Some(mut own) = self.read.get_mut(&name).filter(|own| is_new && own.is_object()).map(Value::take) {
            self.schema(&mut own, written);
            self.read.insert(name, own);
        }
    }

    fn fields(&mut self, read: &mut Value, written: &Value) {
        let Some(fields) = written["properties"].as_object().filter(|_| read["type"] == written["type"]) else {
            return;
        };
        for (name, field) in fields {
            if let Some(own) = read.get_mut("properties").and_then(|own| own.get_mut(name)) {
                self.schema(own, field);
                let is_always_written = strings(&written["required"]).any(|required| required == name);
                if written["type"] == "object" && own.is_object() && !is_always_written {
                    own[SKIPPABLE] = true.into();
                }
            } else if !is_closed(read) {
                let mut copy = Value::Object(field.as_object().cloned().unwrap_or_default());
                self.import(&mut copy);
                copy[WRITTEN_ONLY] = true.into();
                read["properties"][name] = copy;
            }
        }
    }

    /// Copies the definitions that `value`, a part of the schema for writing, refers to.
    fn import(&mut self, value: &mut Value) {
        if let Some(reference) = value["$ref"].as_str()
            && let Some(name) = definition_name(reference)
        {
            let suffix = self.import_definition(&name).split_off(name.len());
            value["$ref"] = format!("{reference}{suffix}").into();
        }
        match value {
            Value::Object(members) => members.values_mut().for_each(|member| self.import(member)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.import(item)),
            _ => {}
        }
    }

    /// The name for reading of the definition `name`, which starts with `name`.
    fn import_definition(&mut self, name: &str) -> String {
        if let Some(imported) = self.names.get(name) {
            return imported.clone();
        }
        let Some(mut definition) = self.written.get(name).cloned() else { return name.to_owned() };
        // Without a namesake, a type has one name in both sets, and its schema for reading asks for less.
        let has_namesake = self.written.contains_key(&format!("{}2", name.trim_end_matches(char::is_numeric)));
        let mut own = name.to_owned();
        while has_namesake && self.read.contains_key(&own) {
            own.push('_');
        }
        self.names.insert(name.to_owned(), own.clone());
        if !self.read.contains_key(&own) {
            self.read.insert(own.clone(), false.into());
            self.import(&mut definition);
            self.read.insert(own.clone(), definition);
        }
        own
    }
}

/// The branch for writing that is of the same variant as a branch for reading. Either side may skip variants.
fn counterpart<'a>(read: &[Value], position: usize, written: &'a [Value]) -> Option<&'a Value> {
    let own = &read[position];
    let at_position = written.get(position).filter(|_| read.len() == written.len());
    if let Some(own_name) = variant_name(own) {
        let is_unmatched = |other: &&Value| read.iter().all(|one| variant_name(one) != variant_name(other));
        let named = written.iter().find(|other| variant_name(other) == Some(own_name));
        return named.or(at_position.filter(is_unmatched));
    }
    let has_its_fields = |other: &&Value| {
        let mut required = strings(&own["required"]);
        other.get("$ref") == own.get("$ref")
            && other["type"] == own["type"]
            && required.all(|name| other["properties"].get(name).is_some())
    };
    at_position.or_else(|| written.iter().find(has_its_fields))
}

/// The value of a variant's tag, or its key.
fn variant_name(branch: &Value) -> Option<&str> {
    let first = branch["required"][0].as_str()?;
    let is_key = is_closed(branch) && branch["properties"].as_object().is_some_and(|members| members.len() == 1);
    branch["properties"][first]["const"].as_str().or(is_key.then_some(first))
}
