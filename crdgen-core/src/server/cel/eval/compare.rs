//! Equality and order. The values of a resource compare by rules of Kubernetes' own, which depend on the left operand.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::value::{Key, List, Map};
use super::{Context, Failure, STEP, Val, error, no_overload};
use crate::crd::size::json_bytes;
use crate::crd::{ListType, cel_names};
use crate::server::Feature;
use crate::server::cel::types::decl::{Class, DeclType};

pub(super) fn equals<'v>(left: &Val<'v>, right: &Val<'v>, context: &mut Context) -> Result<bool, Failure> {
    context.work(STEP)?;
    Ok(match (left, right) {
        (Val::String(left), Val::String(right)) => {
            context.read(left.len().min(right.len()))?;
            **left == **right
        }
        (Val::Null, Val::Null) => true,
        (Val::Null, _) | (_, Val::Null) => false,
        (Val::List(left), Val::List(right)) => left.len() == right.len() && lists_equal(left, right, context)?,
        (Val::Map(left), Val::Map(right)) => left.len() == right.len() && maps_equal(left, right, context)?,
        (Val::Optional(Some(left)), Val::Optional(Some(right))) => equals(left, right, context)?,
        (Val::Optional(None), Val::Optional(None)) => true,
        (Val::Type(left), Val::Type(right)) => left == right,
        (Val::Quantity(left), Val::Quantity(right)) if !right.is_sum => left.compare(right).is_eq(),
        (Val::Url(left), Val::Url(right)) => left == right,
        (Val::Ip(left), Val::Ip(right)) => left == right,
        (Val::Cidr(left), Val::Cidr(right)) => left == right,
        (Val::Semver(left), Val::Semver(right)) => left == right,
        (Val::Format(left), Val::Format(right)) => left.name == right.name,
        (Val::Untyped(left), _) => untyped_equals(left, right, context)?,
        (Val::List(List::Stored(..)) | Val::Map(Map::Stored(..)), _)
        | (Val::Quantity(_) | Val::Url(_) | Val::Ip(_) | Val::Cidr(_) | Val::Semver(_) | Val::Format(_), _) => {
            return Err(no_overload("==", &[left, right]));
        }
        _ => {
            context.read(left.byte_length())?;
            order(left, right) == Some(Ordering::Equal)
        }
    })
}

/// Whether they are equal, where an error counts as `otherwise`.
pub(super) fn equals_or<'v>(
    otherwise: bool,
    left: &Val<'v>,
    right: &Val<'v>,
    context: &mut Context,
) -> Result<bool, Failure> {
    equals(left, right, context).or_else(|failure| if failure.is_fatal() { Err(failure) } else { Ok(otherwise) })
}

/// `None` for values that have no order between them.
pub(super) fn order(left: &Val<'_>, right: &Val<'_>) -> Option<Ordering> {
    let whole = |value: &Val<'_>| match value {
        Val::Int(number) => Some(i128::from(*number)),
        Val::Uint(number) => Some(i128::from(*number)),
        _ => None,
    };
    match (left, right) {
        (Val::Int(left), Val::Int(right)) | (Val::Duration(left), Val::Duration(right)) => Some(left.cmp(right)),
        (Val::Bool(left), Val::Bool(right)) => Some(left.cmp(right)),
        (Val::String(left), Val::String(right)) => Some(str::cmp(left, right)),
        (Val::Bytes(left), Val::Bytes(right)) => Some(left.cmp(right)),
        (Val::Timestamp(left), Val::Timestamp(right)) => Some(left.cmp(right)),
        (Val::Double(left), Val::Double(right)) => left.partial_cmp(right),
        (Val::Double(left), _) => left.partial_cmp(&(whole(right)? as f64)),
        (_, Val::Double(right)) => (whole(left)? as f64).partial_cmp(right),
        _ => Some(whole(left)?.cmp(&whole(right)?)),
    }
}

/// The server compares a value that has no type with the Go value of the other, so `1` is not `1.0`.
fn untyped_equals(left: &Value, right: &Val<'_>, context: &mut Context) -> Result<bool, Failure> {
    Ok(match right {
        Val::Bool(flag) => left == flag,
        Val::Int(number) => left.as_i64() == Some(*number),
        Val::Double(number) => !left.is_i64() && left.as_f64() == Some(*number),
        Val::String(text) => left.as_str() == Some(text),
        Val::Untyped(right) => json_equals(left, right, context)?,
        Val::List(List::Stored(items, _)) => {
            context.read(json_bytes(left))?;
            left.as_array() == Some(items)
        }
        Val::Map(Map::Stored(members, _)) => {
            context.read(json_bytes(left))?;
            left.as_object() == Some(members)
        }
        _ => false,
    })
}

fn json_equals(left: &Value, right: &Value, context: &mut Context) -> Result<bool, Failure> {
    context.read(json_bytes(left))?;
    Ok(left == right)
}

/// For lists of one length.
fn lists_equal<'v>(left: &List<'v>, right: &List<'v>, context: &mut Context) -> Result<bool, Failure> {
    match left.decl().map(|decl| (decl, decl.list_type())) {
        _ if left.len() == 0 => return Ok(true),
        Some((decl, ListType::Set)) => return sets_equal(left, decl, right, context),
        Some((decl, ListType::Map)) => return keyed_lists_equal(left, decl, right, context),
        _ => {}
    }
    for index in 0..left.len() {
        let (ours, theirs) = (left.get(index, context)?, right.get(index, context)?);
        let is_equal = match left.decl() {
            Some(_) => equals(&ours, &theirs, context)?,
            None => equals_or(true, &ours, &theirs, context)?,
        };
        if !is_equal {
            return Ok(false);
        }
    }
    Ok(true)
}

fn sets_equal<'v>(
    left: &List<'v>,
    decl: DeclType<'v>,
    right: &List<'v>,
    context: &mut Context,
) -> Result<bool, Failure> {
    if Feature::CelListValues.is_in(context.version) {
        return Ok(members(left, context)? == members(right, context)?);
    }
    // Older servers look for each converted item of the right among the unconverted ones of the left.
    let ours = match (decl.element().map(DeclType::class), left) {
        (Some(Class::Duration | Class::Date | Class::DateTime), _) => return Ok(false),
        (Some(Class::Bytes), _) => return Err(error("a set of bytes cannot be compared")),
        (Some(Class::Double), List::Stored(items, _)) => {
            context.allocate_values(items.len())?;
            let doubles = items.iter().filter(|item| !item.is_i64());
            doubles.filter_map(|item| item.as_f64().map_or(Val::Null, Val::Double).key()).collect()
        }
        _ => members(left, context)?,
    };
    Ok(members(right, context)?.is_subset(&ours))
}

fn members(set: &List<'_>, context: &mut Context) -> Result<BTreeSet<Key>, Failure> {
    set.to_vec(context)?.iter().map(|item| set_key(item, context)).collect()
}

/// What tells an item of a set from the others.
pub(super) fn set_key(item: &Val<'_>, context: &mut Context) -> Result<Key, Failure> {
    context.allocate(item.byte_length())?;
    item.key().ok_or_else(|| error("only a set of scalars can be compared or extended"))
}

fn keyed_lists_equal<'v>(
    left: &List<'v>,
    decl: DeclType<'v>,
    right: &List<'v>,
    context: &mut Context,
) -> Result<bool, Failure> {
    let mut by_key = HashMap::new();
    for item in left.to_vec(context)? {
        by_key.insert(list_key(&item, decl, context)?, item);
    }
    let mut seen = HashSet::new();
    for theirs in right.to_vec(context)? {
        let key = list_key(&theirs, decl, context)?;
        let Some(ours) = by_key.get(&key) else { return Ok(false) };
        if !equals(ours, &theirs, context)? {
            return Ok(false);
        }
        seen.insert(key);
    }
    Ok(seen.len() == by_key.len() || !Feature::CelListValues.is_in(context.version))
}

/// What tells an item of a keyed list from the others. The server looks each key up under its escaped name, so one such
/// as `namespace` plays no part.
pub(super) fn list_key<'v>(
    item: &Val<'v>,
    list: DeclType<'v>,
    context: &mut Context,
) -> Result<Vec<&'v Value>, Failure> {
    let Val::Map(Map::Stored(members, _)) = item else { return Ok(Vec::new()) };
    let part = |key: &&str| members.get(cel_names::escape(key).as_deref().unwrap_or(key)).unwrap_or(&Value::Null);
    let key: Vec<&Value> = list.list_keys().iter().map(part).collect();
    context.allocate(key.iter().copied().map(json_bytes).sum())?;
    Ok(key)
}

/// For maps of one size.
fn maps_equal<'v>(left: &Map<'v>, right: &Map<'v>, context: &mut Context) -> Result<bool, Failure> {
    let (members, decl) = match left {
        Map::Stored(members, decl) => (members, decl),
        Map::Built(entries) => {
            for (key, ours) in entries.values() {
                let Some(theirs) = right.find(key, context)? else { return Ok(false) };
                if !equals_or(true, ours, &theirs, context)? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
    };
    for (name, member) in *members {
        context.work(STEP + name.len() as u64)?;
        let is_equal = match (decl.member(name), right) {
            (Some(_), _) => match (left.select(name, name, context)?, right.select(name, name, context)?) {
                (Some(ours), Some(theirs)) => equals(&ours, &theirs, context)?,
                (None, None) => Feature::CelNullFieldEquality.is_in(context.version),
                _ => false,
            },
            // A preserved field counts only if both have it.
            (None, Map::Stored(others, _)) => match others.get(name) {
                Some(other) => json_equals(member, other, context)?,
                None => true,
            },
            (None, Map::Built(_)) => return Err(error("an object with unknown fields cannot be compared with a map")),
        };
        if !is_equal {
            return Ok(false);
        }
    }
    Ok(true)
}
