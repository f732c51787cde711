//! Gives the typeless spelling to the nodes that Terraform gets wrong when they have a type.
//!
//! The server goes on checking a typeless node, but CEL cannot see into it, it can have no merge marker, and a default
//! inside it fails in Terraform. So a node that needs any of those keeps its type, and the `terraform` profile warns.

use super::scalars::narrow_quantity;
use crate::schema::shape::{JsonKind, ListMerge, Object, OtherMembers, SpellingHint, TypeShape};
use crate::schema::tree::{Placement, Spelling, TreeNode};

/// A quantity is no reason for a list inside a list to lose its type.
pub fn type_nested_quantities(node: &mut TreeNode, place: &Placement) {
    if is_managed(place) && place.lists > 1 {
        narrow_quantity(node);
    }
}

/// Terraform never removes a field from an object in a map, fails on a map of untyped values, and refuses the
/// undeclared members of a struct.
pub fn untype_maps(node: &mut TreeNode, place: &Placement) {
    if !is_managed(place) || !node.is_typed(JsonKind::Object) {
        return;
    }
    let is_awkward = |inner: &TreeNode| inner.shape.object.is_some() || inner.is_untyped();
    let is_awkward_map = node.values.as_ref().is_some_and(|values| values.contains(&is_awkward));
    if !is_awkward_map && (!node.open || node.properties.is_empty()) {
        return;
    }
    if can_be_typeless(node, place) && !node.children().any(|child| child.contains(&has_default)) {
        node.spelling = Spelling::Typeless;
    } else if let Some(values) = &mut node.values {
        each_typed(values, narrow_quantity);
        each_typed(values, type_managed_fields);
    }
}

/// Terraform crashes on a list inside a list when the inner one holds anything untyped.
pub fn untype_inner_lists(node: &mut TreeNode, place: &Placement) {
    if is_managed(place) && place.lists > 0 && holds_untyped(node) && !make_typeless(node, place) {
        each_typed(node, type_managed_fields);
    }
}

/// Where the inner list had to keep its type, the outer one can go without instead.
pub fn untype_outer_lists(node: &mut TreeNode, place: &Placement) {
    if is_managed(place) && node.is_typed(JsonKind::List) && node.items.as_deref().is_some_and(has_list_of_untyped) {
        make_typeless(node, place);
    }
}

fn is_managed(place: &Placement) -> bool {
    place.depth > 0 && !place.under_typeless && !place.in_status
}

fn holds_untyped(node: &TreeNode) -> bool {
    node.is_typed(JsonKind::List) && node.contains(&TreeNode::is_untyped)
}

fn has_list_of_untyped(node: &TreeNode) -> bool {
    node.spelling == Spelling::Typed && (holds_untyped(node) || node.children().any(has_list_of_untyped))
}

fn has_default(node: &TreeNode) -> bool {
    node.shape.default.is_some()
}

/// A crash outweighs a default, but not one that a list's key needs.
fn make_typeless(list: &mut TreeNode, place: &Placement) -> bool {
    let has_defaulted_key = |node: &TreeNode| match (node.list_merge(), &node.items) {
        (Some(ListMerge::Keyed(keys)), Some(items)) => keys.iter().any(|key| !items.requires(key)),
        _ => false,
    };
    let can = can_be_typeless(list, place) && !list.contains(&has_defaulted_key);
    if can {
        list.spelling = Spelling::Typeless;
    }
    can
}

fn can_be_typeless(node: &TreeNode, place: &Placement) -> bool {
    let merges_by_default = matches!(node.list_merge(), None | Some(ListMerge::Atomic)) && node.map_merge().is_none();
    merges_by_default && !place.is_read_above && !node.is_embedded() && !node.contains(&TreeNode::has_rules)
}

/// Calls `change` on `node` and on everything under it that Terraform looks at.
fn each_typed(node: &mut TreeNode, change: fn(&mut TreeNode)) {
    change(node);
    if node.spelling == Spelling::Typed {
        node.children_mut().for_each(|child| each_typed(child, change));
    }
}

/// Declares one member of `fieldsV1`, which is enough for Terraform to give it a type. The server still keeps the rest.
fn type_managed_fields(node: &mut TreeNode) {
    if node.shape.hint == SpellingHint::ManagedFields && node.is_untyped() {
        let rest = OtherMembers::Kept(Some(TypeShape::of(&[JsonKind::String], false).into()));
        node.properties
            .insert(".".to_owned(), TreeNode::new(TypeShape::of_object(Object { rest, ..Object::default() })));
    }
}
