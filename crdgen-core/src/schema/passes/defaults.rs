//! Keeps the defaults that the server accepts and that do no harm.
//!
//! serde fills in a missing field whatever the schema says, so leaving a default out changes nothing for the operator.
//! It changes what a rule sees, so one that a rule may read stays if it can.

use serde_json::{Map, Value};

use crate::crd::dropped::is_beyond_int64;
use crate::crd::{Schema, terraform};
use crate::schema::check::passes;
use crate::schema::shape::{JsonKind, TypeShape, extend_distinct};
use crate::schema::tree::{Placement, Spelling, TreeNode};
use crate::schema::write;

/// A default that is left out is named in the description, up to this length.
const MAX_DESCRIBED: usize = 200;

pub fn keep_harmless(node: &mut TreeNode, place: &Placement) {
    let Some(default) = node.shape.default.take().filter(|_| place.is_property && !node.shape.hides_default) else {
        return;
    };
    let Some(mut default) = storable(default, node).filter(|value| passes(&write::schema(node), value)) else { return };
    let is_read = place.is_read_above || node.contains(&TreeNode::has_rules);
    if !is_read {
        leave_out_implied(&mut default, node);
    }
    // In a variant it would make that variant present, and beside an alias it would give the field twice.
    let is_impossible = place.under_typeless || place.of_variant || node.shape.aliases.has_several_names();
    let upsets_terraform = place.in_variant || merges_into_later_value(&default, node) || is_list_of_untyped(node);
    if !is_impossible && (is_read || !upsets_terraform) {
        node.shape.default = Some(default);
    } else if !is_empty(&default) && !place.of_variant {
        default.sort_all_objects();
        let fact = format!("Defaults to `{default}`.");
        extend_distinct(&mut node.shape.about.facts, (fact.len() <= MAX_DESCRIBED).then_some(fact));
    }
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

/// `value` as clients can install it, if that means the same: without nulls, and the same on every run.
pub fn storable(value: Value, node: &TreeNode) -> Option<Value> {
    let of_child = |value: Value, child: Option<&TreeNode>| match child {
        Some(child) => storable(value, child),
        None => storable(value, &TreeNode::new(TypeShape::any())),
    };
    match value {
        Value::Null => None,
        Value::Number(_) if is_beyond_int64(&value) => None,
        // serde_json widens an `f32` to digits that nobody wrote.
        Value::Number(number) if node.shape.hull(JsonKind::Number).format.as_deref() == Some("float") => {
            (number.as_f64()? as f32).to_string().parse::<f64>().ok().map(Value::from)
        }
        Value::Array(items) => {
            let mut items: Vec<Value> =
                items.into_iter().map(|item| of_child(item, node.items.as_deref())).collect::<Option<_>>()?;
            if node.list.as_ref().is_some_and(|list| list.unordered) {
                items.iter_mut().for_each(Value::sort_all_objects);
                items.sort_by_cached_key(|item| (item.as_i64(), item.to_string()));
            }
            Some(items.into())
        }
        Value::Object(members) => {
            let is_absent = |name: &str| node.properties.get(name).is_some_and(|field| field.shape.default.is_none());
            let keeps_others = node.open || node.spelling == Spelling::Typeless;
            let member = |(name, value): (String, Value)| {
                let child = node.member(&name);
                (child.is_some() || keeps_others).then(|| of_child(value, child))?.map(|value| (name, value))
            };
            let present = members.into_iter().filter(|(name, value)| !(value.is_null() && is_absent(name)));
            present.map(member).collect::<Option<Map<_, _>>>().map(Value::Object)
        }
        scalar => Some(scalar),
    }
}

/// Takes out the members that the fields' own defaults bring back.
fn leave_out_implied(default: &mut Value, node: &TreeNode) {
    let is_unconstrained = node.shape.object.as_ref().is_some_and(|object| object.limits == Default::default());
    let Some(members) = default.as_object_mut().filter(|_| is_unconstrained) else { return };
    members.retain(|name, value| {
        let Some(field) = node.properties.get(name) else { return true };
        let own = field.shape.default.clone().and_then(|own| storable(own, field));
        let is_implied = node.owns(name) && !node.requires(name) && own.as_ref() == Some(value);
        leave_out_implied(value, field);
        !is_implied
    });
}

/// Whether a member of this default would stay when a client later sets the object without it.
fn merges_into_later_value(default: &Value, node: &TreeNode) -> bool {
    default.as_object().into_iter().flatten().any(|(name, value)| {
        !node.requires(name) || node.properties.get(name).is_none_or(|field| merges_into_later_value(value, field))
    })
}

fn is_list_of_untyped(node: &TreeNode) -> bool {
    !node.shape.lists.is_empty() && terraform::holds_untyped(Schema::new(&write::schema(node)))
}
