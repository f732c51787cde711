//! Gives the typeless spelling to the nodes that Terraform gets wrong when they have a type.
//!
//! The server goes on checking a typeless node, but CEL cannot see into it, it can have no merge marker, and a default
//! inside it fails in Terraform. So a node that needs any of those keeps its type, and the `terraform` profile warns.

use super::scalars::narrow_quantity;
use crate::schema::shape::{Hint, Kind, ListMerge, Object, Rest, Shape};
use crate::schema::tree::{Node, Place, Spelling};

/// A quantity is no reason for a list inside a list to lose its type.
pub fn type_nested_quantities(node: &mut Node, place: &Place) {
    if is_managed(place) && place.lists > 1 {
        narrow_quantity(node);
    }
}

/// Terraform never removes a field from an object in a map, fails on a map of untyped values, and refuses the
/// undeclared members of a struct.
pub fn spare_maps(node: &mut Node, place: &Place) {
    if !is_managed(place) || !node.is_typed(Kind::Object) {
        return;
    }
    let is_awkward = |inner: &Node| inner.shape.object.is_some() || inner.is_untyped();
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
pub fn spare_inner_lists(node: &mut Node, place: &Place) {
    if is_managed(place) && place.lists > 0 && holds_untyped(node) && !make_typeless(node, place) {
        each_typed(node, type_managed_fields);
    }
}

/// Where the inner list had to keep its type, the outer one can go without instead.
pub fn spare_outer_lists(node: &mut Node, place: &Place) {
    if is_managed(place) && node.is_typed(Kind::List) && node.items.as_deref().is_some_and(has_list_of_untyped) {
        make_typeless(node, place);
    }
}

fn is_managed(place: &Place) -> bool {
    place.depth > 0 && !place.hidden && !place.in_status
}

fn holds_untyped(node: &Node) -> bool {
    node.is_typed(Kind::List) && node.contains(&Node::is_untyped)
}

fn has_list_of_untyped(node: &Node) -> bool {
    node.spelling == Spelling::Typed && (holds_untyped(node) || node.children().any(has_list_of_untyped))
}

fn has_default(node: &Node) -> bool {
    node.shape.default.is_some()
}

/// A crash outweighs a default, but not one that a list's key needs.
fn make_typeless(list: &mut Node, place: &Place) -> bool {
    let has_defaulted_key = |node: &Node| match (node.list_merge(), &node.items) {
        (Some(ListMerge::Keyed(keys)), Some(items)) => keys.iter().any(|key| !items.requires(key)),
        _ => false,
    };
    let can = can_be_typeless(list, place) && !list.contains(&has_defaulted_key);
    if can {
        list.spelling = Spelling::Typeless;
    }
    can
}

fn can_be_typeless(node: &Node, place: &Place) -> bool {
    let merges_by_default = matches!(node.list_merge(), None | Some(ListMerge::Atomic)) && node.map_merge().is_none();
    merges_by_default && !place.watched && !node.is_embedded() && !node.contains(&Node::has_rules)
}

/// Calls `change` on `node` and on everything under it that Terraform looks at.
fn each_typed(node: &mut Node, change: fn(&mut Node)) {
    change(node);
    if node.spelling == Spelling::Typed {
        node.children_mut().for_each(|child| each_typed(child, change));
    }
}

/// Declares one member of `fieldsV1`, which is enough for Terraform to give it a type. The server still keeps the rest.
fn type_managed_fields(node: &mut Node) {
    if node.shape.hint == Hint::ManagedFields && node.is_untyped() {
        let rest = Rest::Kept(Some(Shape::of(&[Kind::String], false).into()));
        node.properties.insert(".".to_owned(), Node::new(Shape::of_object(Object { rest, ..Object::default() })));
    }
}
