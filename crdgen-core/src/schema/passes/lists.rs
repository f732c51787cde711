//! Gives each list the `x-kubernetes-list-type` that it can have.

use std::rc::Rc;

use crate::schema::shape::{JsonKind, ListMerge};
use crate::schema::tree::{Placement, Spelling, TreeNode};

pub fn choose_list_type(node: &mut TreeNode, _: &Placement) {
    let is_typed = node.is_typed(JsonKind::List);
    let (Some(list), items) = (&mut node.list, node.items.as_deref_mut()) else { return };
    let outcome = match (items.filter(|_| is_typed), &list.merge) {
        (None, None | Some(ListMerge::Atomic)) => Ok(None),
        (None, Some(_)) => Err("it has no single JSON type".to_owned()),
        (Some(items), None) => Ok((list.unordered && is_scalar(items) && !items.shape.null).then_some(ListMerge::Set)),
        (Some(_), Some(ListMerge::Atomic)) => Ok(Some(ListMerge::Atomic)),
        (Some(items), Some(ListMerge::Set)) => fit_for_set(items).map(|()| Some(ListMerge::Set)),
        (Some(items), Some(ListMerge::Keyed(keys))) => {
            fit_for_keys(items, keys, list.declared).map(|()| list.merge.clone())
        }
    };
    if let (Err(reason), true) = (&outcome, list.declared) {
        node.shape.about.unmet(format!("this list cannot merge as declared, and is atomic: {reason}"));
    }
    list.merge = outcome.unwrap_or_default();
    if let (Some(ListMerge::Keyed(keys)), Some(items)) = (&list.merge, &node.items)
        && let Some(key) = keys.iter().find(|key| items.properties[*key].shape.aliases.has_several_names())
    {
        node.shape.about.unmet(format!("the server knows one name for a key, so it refuses an alias of `{key}`"));
    }
}

fn is_scalar(node: &TreeNode) -> bool {
    node.spelling == Spelling::IntOrString || JsonKind::SCALARS.into_iter().any(|kind| node.is_typed(kind))
}

/// Server-side apply fails on a set of anything but scalars. The server allows one of atomic values all the same, so an
/// author who has asked for both gets it.
fn fit_for_set(items: &TreeNode) -> Result<(), String> {
    let is_atomic = items.map_merge().as_deref() == Some("atomic") || items.list_merge() == Some(&ListMerge::Atomic);
    match (items.shape.null, is_scalar(items) || is_atomic) {
        (false, true) => Ok(()),
        (true, _) => Err("its items can be null".to_owned()),
        (_, false) => Err("only scalars make a set; key a list of structs with `field::keyed`".to_owned()),
    }
}

/// A key must be a scalar that is always there. One that the author chose is made so.
fn fit_for_keys(items: &mut TreeNode, keys: &[String], declared: bool) -> Result<(), String> {
    if !items.is_typed(JsonKind::Object) || items.shape.null || keys.is_empty() {
        return Err("it needs items that are structs, and at least one key".to_owned());
    }
    if let Some(key) = keys.iter().find(|key| !items.properties.get(*key).is_some_and(is_scalar)) {
        return Err(format!("its items have no scalar field `{key}`"));
    }
    for key in keys {
        let is_required = items.requires(key);
        let (Some(field), Some(object)) = (items.properties.get_mut(key), items.shape.object.as_mut()) else {
            continue;
        };
        let is_there = is_required || field.default.written().is_some();
        if !declared && (!is_there || field.shape.null) {
            return Err(format!("its items may lack `{key}`"));
        }
        field.shape.null = false;
        if !is_there {
            Rc::make_mut(object).required.insert(key.clone());
        }
    }
    Ok(())
}
