//! The keywords of our own: those that `field` writes for an author, and those that `consult` learns from serde.

use std::rc::Rc;

use serde_json::Value;

use super::keywords::names;
use crate::crd::LIST_TYPE;
use crate::schema::consult::{ALIAS_OF, ALIASES, SKIPS_NULL, UNKNOWN, VALUE_ALIASES};
use crate::schema::field::{ATOMIC_LISTS, EXACTLY_ONE_OF, IMMUTABLE, LENGTH, MISTAKE, NO_DEFAULT, TYPELESS};
use crate::schema::rule::CelRule;
use crate::schema::shape::{Aliases, JsonKind, Limits, ListMerge, SpellingHint, TypeShape};
use crate::schema::written::SKIPPABLE;

/// Reads those that hold whatever the values are.
pub fn annotate(schema: &Value, shape: &mut TypeShape) {
    let values = schema[VALUE_ALIASES].as_object().into_iter().flatten();
    shape.aliases = Aliases {
        names: names(&schema[ALIASES]).collect(),
        main_name: schema[ALIAS_OF].as_str().map(str::to_owned),
        values: values.filter_map(|(alias, main)| Some((alias.clone(), main.as_str()?.to_owned()))).collect(),
    };
    // schemars does not give the default of a field that serde never writes.
    shape.hides_default = schema[NO_DEFAULT] == true || schema["writeOnly"] == true && shape.default.is_none();
    shape.is_skippable = schema[SKIPPABLE] == true || schema["writeOnly"] == true;
    shape.wants_typeless = schema[TYPELESS] == true;
    if let Some(mistake) = schema[MISTAKE].as_str() {
        shape.about.unmet(mistake);
    }
    if let Some(unknown) = schema[UNKNOWN].as_str() {
        shape.about.loose(unknown);
    }
    if schema[IMMUTABLE] == true {
        shape.rules.push(CelRule::immutable());
    }
}

/// Applies those that need the whole shape, branches and references included.
pub fn apply(schema: &Value, shape: &mut TypeShape) {
    if let Some(fields) = schema.get(EXACTLY_ONE_OF) {
        require_exactly_one(names(fields).collect(), shape);
    }
    if let Some(length) = schema.get(LENGTH) {
        bound_length(&Limits::between(length["min"].as_i64(), length["max"].as_i64()), shape);
    }
    if schema[NO_DEFAULT] == true {
        shape.change_all(|inner| inner.hides_default |= inner.default.is_some());
        // The default of a built-in key is not serde's, and its list cannot be keyed without it.
        shape.change_all(|inner| change_builtin_keys(inner, |key| key.hides_default = false));
    }
    if schema[TYPELESS] == true {
        shape.change_all(admit_fractions);
    }
    if schema[ATOMIC_LISTS] == true {
        shape.change_all(drop_builtin_list_type);
    }
    // `enum` refuses null, so a plain one needs a field that is never null.
    let is_enum = shape.kind().is_some_and(|kind| shape.hull(kind).values.is_some());
    if schema[SKIPS_NULL] == true && is_enum {
        shape.null = false;
    }
    if (schema[LIST_TYPE] == "map" || schema[LIST_TYPE] == "set") && shape.lists.is_empty() {
        shape.about.unmet("only a list can be keyed or be a set, and this is none");
    }
}

fn require_exactly_one(fields: Vec<String>, shape: &mut TypeShape) {
    if fields.is_empty() {
        return;
    }
    let listed: Vec<String> = fields.iter().map(|name| format!("`{name}`")).collect();
    shape.about.facts.push(format!("Set exactly one of {}.", listed.join(", ")));
    if let Some(object) = shape.object_mut() {
        object.exactly_one_of.push(fields);
    }
}

fn bound_length(length: &Limits, shape: &mut TypeShape) {
    let measurable = [JsonKind::String, JsonKind::List, JsonKind::Object];
    if !shape.kinds().iter().any(|kind| measurable.contains(kind)) {
        shape.about.unmet("only a string, a list or a map has a length, and this is none");
    }
    for kind in measurable {
        shape.limit(kind, |limits| limits.meet(length));
    }
}

fn admit_fractions(shape: &mut TypeShape) {
    if shape.hint == (SpellingHint::Quantity { reads_fractions: true }) {
        shape.limit(JsonKind::Number, |limits| limits.whole = false);
    }
}

/// Takes back the marker that a list has from Kubernetes, and the defaults that its keys were given for it.
fn drop_builtin_list_type(shape: &mut TypeShape) {
    change_builtin_keys(shape, |key| key.default = None);
    for list in shape.lists.iter_mut().filter(|list| !list.declared && list.merge.is_some()) {
        list.merge = Some(ListMerge::Atomic);
    }
}

/// Calls `change` on each field by which Kubernetes keys the list `shape`.
fn change_builtin_keys(shape: &mut TypeShape, change: fn(&mut TypeShape)) {
    for list in shape.lists.iter_mut().filter(|list| !list.declared) {
        let Some(ListMerge::Keyed(keys)) = &list.merge else { continue };
        let Some(item) = list.items.as_mut().and_then(|items| Rc::make_mut(items).object_mut()) else { continue };
        for (_, key) in item.fields.iter_mut().filter(|(name, _)| keys.contains(name)) {
            change(Rc::make_mut(key));
        }
    }
}
