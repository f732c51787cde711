//! What schemars gets wrong about a struct's fields, their names aside.

use serde_json::{Value, json};

use super::route::{Route, Siblings};
use super::source::{Candidates, is_same};
use super::{ALIAS_OF, ALIASES, APPLIES_WITH, SKIPS_NULL, WRITTEN_ONLY, append, properties};
use crate::crd::{VALIDATIONS, items, strings};
use crate::schema::field::MISTAKE;
use crate::schema::written::is_closed;

/// The route to the field `name` of the object at `object`.
pub fn route(object: &Route, name: &str, siblings: &Siblings, structs: &Candidates<'_>) -> Route {
    let route = object.member(name, siblings);
    if structs.any(name, |field| field.may_panic) { route.closed() } else { route }
}

pub fn correct(schema: &mut Value, object: &Route, siblings: &Siblings, structs: &Candidates<'_>) {
    // A field with aliases was corrected before it was copied.
    let is_settled = |field: &Value| [ALIASES, ALIAS_OF, WRITTEN_ONLY].iter().any(|mark| field.get(mark).is_some());
    let unsettled = properties(schema).filter(|(_, field)| !is_settled(field));
    for name in Vec::from_iter(unsettled.map(|(name, _)| name.clone())) {
        if structs.any(&name, |field| field.is_hidden_option) {
            restore_option(schema, &name, &route(object, &name, siblings, structs), structs);
        }
        let is_optional = !strings(&schema["required"]).any(|required| required == name);
        if is_optional && structs.any(&name, |field| field.is_required) {
            let is_missed = is_missed(schema, &name, object, siblings);
            if is_missed.unwrap_or_else(|| structs.all(&name, |field| field.is_required)) {
                append(schema, "required", name.as_str().into());
            }
        }
        let Some(field) = schema["properties"][&name].as_object_mut() else { continue };
        // That is what serde writes when the field is left out.
        if field.get("default") == Some(&Value::Null) {
            field.insert("nullable".into(), true.into());
        }
        if structs.any(&name, |field| field.has_ambient_default) {
            field.remove("default");
        }
        if structs.all(&name, |field| field.skips_null) {
            field.insert(SKIPS_NULL.into(), true.into());
        }
    }
    add_tags(schema, structs);
    restore_rules(schema, structs);
    confine_rules(schema, structs);
}

/// An `Option` with `with` or `schema_with` has the schema of its content, and is required.
fn restore_option(schema: &mut Value, name: &str, route: &Route, structs: &Candidates<'_>) {
    let reads_null = route.reach().filter(|_| !route.is_shared).map(|reached| reached.reads(Value::Null));
    if !reads_null.unwrap_or_else(|| structs.all(name, |field| field.is_hidden_option)) {
        return;
    }
    if let Some(field) = schema["properties"][name].as_object_mut() {
        field.insert("nullable".into(), true.into());
    }
    if !structs.any(name, |field| field.has_reader)
        && let Some(Value::Array(required)) = schema.get_mut("required")
    {
        required.retain(|required| required != name);
    }
}

/// Whether serde misses the field `name` in an object that has the other required ones, if it can be asked.
fn is_missed(schema: &Value, name: &str, object: &Route, siblings: &Siblings) -> Option<bool> {
    let heard = object.ask_object(&siblings.without(name));
    if heard.missing.contains(&name) {
        return Some(true);
    }
    let is_further_out = |missing: &&str| schema["properties"].get(missing).is_none();
    let is_read = heard.is_read || heard.missing.first().is_some_and(is_further_out);
    let is_reached = || object.member(name, siblings).reach().is_some_and(|reached| reached.heard.is_direct);
    (is_read && is_reached()).then_some(false)
}

/// serde writes the `tag` of a struct, and ignores it when it reads.
fn add_tags(schema: &mut Value, structs: &Candidates<'_>) {
    if is_closed(schema) {
        return;
    }
    for (tag, value) in structs.types().iter().flat_map(|one| &one.tags) {
        if schema["properties"].get(tag).is_none() {
            let description = format!("Written as `{value}`, and ignored when read.");
            schema["properties"][tag] = json!({"type": "string", "description": description, WRITTEN_ONLY: true});
        }
    }
}

/// Of the rules of several flattened structs, schemars keeps the first one's.
fn restore_rules(schema: &mut Value, structs: &Candidates<'_>) {
    let [first, others @ ..] = structs.types() else { return };
    // Without any rule, this is a struct that only has the same fields.
    if schema.get(VALIDATIONS).is_none() {
        return;
    }
    let is_certain = others.iter().all(|other| other.rules == first.rules);
    if !is_certain || first.rules.iter().any(|rule| !rule["rule"].is_string()) {
        schema[MISTAKE] = "schemars keeps the rules of only one of the structs that are flattened here; \
                           write the others with `field::rule`"
            .into();
    }
    for rule in first.rules.iter().filter(|rule| is_certain && rule["rule"].is_string()) {
        if !items(&schema[VALIDATIONS]).iter().any(|kept| kept["rule"] == rule["rule"]) {
            append(schema, VALIDATIONS, rule.clone());
        }
    }
}

/// schemars gives the rules of a flattened `Option` to the struct around it, where they would refuse its `None`.
fn confine_rules(schema: &mut Value, structs: &Candidates<'_>) {
    for optional in structs.types().iter().flat_map(|one| &one.optional) {
        let is_required = |name: &&String| optional.required.iter().any(|required| is_same(name, required));
        let required = json!(Vec::from_iter(properties(schema).map(|(name, _)| name).filter(is_required)));
        let mark = |part: &mut Value| {
            let rules = part.get_mut(VALIDATIONS).and_then(Value::as_array_mut).into_iter().flatten();
            for rule in rules.filter(|rule| optional.texts.iter().any(|text| rule["rule"] == *text)) {
                rule[APPLIES_WITH] = required.clone();
            }
        };
        mark(schema);
        schema.get_mut("allOf").and_then(Value::as_array_mut).into_iter().flatten().for_each(mark);
    }
}
