//! Keeps the defaults that the server accepts and that do no harm.
//!
//! serde fills in a missing field whatever the schema says, so leaving a default out changes nothing for the operator.
//! It would change what a rule sees, so the rules that read such a field are then made to supply it.

mod rules;
mod storable;

use serde_json::{Map, Value};

pub use storable::storable;

use self::rules::keeps_rules;
use crate::crd::{Schema, terraform};
use crate::schema::shape::{Limits, Object, extend_distinct};
use crate::schema::tree::{DefaultUse, Placement, TreeNode};
use crate::schema::write;
use crate::values::admits_default;

/// A default that is left out is named in the description, up to this length.
const MAX_DESCRIBED: usize = 200;

pub fn keep_harmless(node: &mut TreeNode, place: &Placement) {
    // In a variant it would make that variant present.
    if !place.is_property || place.of_variant || node.shape.hides_default || node.default != DefaultUse::None {
        return;
    }
    let Some(mut default) = node.shape.default.clone().and_then(|default| storable(default, node)) else { return };
    let written = write::schema(node);
    let keeps_rules = keeps_rules(&default, node);
    if !admits_default(Schema::new(&written), &default) || keeps_rules == Some(false) {
        return;
    }
    let is_read = place.is_read_above || node.contains(&TreeNode::has_rules);
    if !is_read {
        leave_out_implied(&mut default, node);
    }
    if shows_hidden_default(&default, node) {
        return;
    }
    // Beside an alias it would give the field twice.
    let is_possible = keeps_rules.is_some() && !place.under_typeless && !node.shape.aliases.has_several_names();
    if is_possible && (is_read || !upsets_terraform(&default, Schema::new(&written), place)) {
        node.default = DefaultUse::Written(default);
    } else {
        describe(&default, node);
        if is_read {
            node.default = DefaultUse::Assumed(default);
        }
    }
}

/// Terraform cannot leave a variant that has a default, merges a default into a later value, and fails on a list of
/// untyped values that has one.
fn upsets_terraform(default: &Value, schema: Schema<'_>, place: &Placement) -> bool {
    place.in_variant || terraform::key_left_by_default(default, schema).is_some() || terraform::fails_on_default(schema)
}

/// Whether a field with `field::no_default` would get a value all the same, from this default of a struct around it.
fn shows_hidden_default(default: &Value, node: &TreeNode) -> bool {
    default.as_object().into_iter().flatten().any(|(name, value)| {
        node.properties.get(name).is_some_and(|field| field.shape.hides_default || shows_hidden_default(value, field))
    })
}

fn describe(default: &Value, node: &mut TreeNode) {
    let is_empty = default.as_array().is_some_and(Vec::is_empty) || default.as_object().is_some_and(Map::is_empty);
    let mut sorted = default.clone();
    sorted.sort_all_objects();
    let fact = format!("Defaults to `{sorted}`.");
    if !is_empty && fact.len() <= MAX_DESCRIBED {
        extend_distinct(&mut node.shape.about.facts, [fact]);
    }
}

/// Takes out the members that the fields' own defaults bring back, unless the object has a check that may need them.
fn leave_out_implied(default: &mut Value, node: &TreeNode) {
    let is_unchecked = |object: &Object| object.limits == Limits::default() && object.exactly_one_of.is_empty();
    let (Some(members), true) = (default.as_object_mut(), node.shape.object.as_deref().is_some_and(is_unchecked))
    else {
        return;
    };
    members.retain(|name, value| {
        let Some(field) = node.properties.get(name) else { return true };
        let own = field.shape.default.clone().and_then(|own| storable(own, field));
        let is_implied = node.owns(name) && !node.requires(name) && own.as_ref() == Some(value);
        leave_out_implied(value, field);
        !is_implied
    });
}
