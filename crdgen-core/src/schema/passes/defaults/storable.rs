//! A value that serde wrote, in the form that a CRD can hold.

use serde_json::{Map, Value};

use crate::crd::dropped::is_beyond_int64;
use crate::schema::shape::{JsonKind, TypeShape};
use crate::schema::tree::{Spelling, TreeNode};

/// `value` as clients can install it, if that means the same: without nulls, and the same on every run.
pub fn storable(value: Value, node: &TreeNode) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::Number(_) if is_beyond_int64(&value) => None,
        // serde_json widens an `f32` to digits that nobody wrote.
        Value::Number(number) if node.shape.hull(JsonKind::Number).format.as_deref() == Some("float") => {
            (number.as_f64()? as f32).to_string().parse::<f64>().ok().map(Value::from)
        }
        Value::Array(items) => list(items, node),
        Value::Object(members) => object(members, node),
        scalar => Some(scalar),
    }
}

fn child(value: Value, node: Option<&TreeNode>) -> Option<Value> {
    match node {
        Some(node) => storable(value, node),
        None => storable(value, &TreeNode::new(TypeShape::any())),
    }
}

fn list(items: Vec<Value>, node: &TreeNode) -> Option<Value> {
    let mut items: Vec<Value> =
        items.into_iter().map(|item| child(item, node.items.as_deref())).collect::<Option<_>>()?;
    if node.list.as_ref().is_some_and(|list| list.unordered) {
        items.iter_mut().for_each(Value::sort_all_objects);
        items.sort_by_cached_key(|item| (item.as_i64(), item.to_string()));
    }
    Some(items.into())
}

fn object(members: Map<String, Value>, node: &TreeNode) -> Option<Value> {
    if lacks_a_member_that_matters(&members, node) {
        return None;
    }
    let keeps_others = node.open || node.spelling == Spelling::Typeless;
    let mut stored = Map::new();
    for (name, value) in members {
        if value.is_null() && node.properties.get(&name).is_some_and(|field| !has_default(&field.shape)) {
            continue;
        }
        let member = node.member(&name);
        if member.is_none() && !keeps_others {
            return None;
        }
        stored.insert(name, child(value, member)?);
    }
    Some(stored.into())
}

/// Whether serde skipped a field that has a default of its own. Read again, the value would have that default there.
fn lacks_a_member_that_matters(members: &Map<String, Value>, node: &TreeNode) -> bool {
    let parts = node.shape.object.as_ref().map(|object| object.parts()).unwrap_or_default();
    let chosen = parts.into_iter().filter(|part| part.required.iter().all(|name| members.contains_key(name)));
    let mut fields = chosen.flat_map(|part| &part.fields);
    fields.any(|(name, field)| field.is_skippable && has_default(field) && !members.contains_key(name))
}

fn has_default(field: &TypeShape) -> bool {
    field.default.is_some() || field.hides_default
}
