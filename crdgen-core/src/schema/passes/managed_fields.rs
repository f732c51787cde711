//! The `fieldsV1` in the metadata of an embedded Kubernetes type, which nobody writes.

use crate::schema::shape::{JsonKind, Object, OtherMembers, SpellingHint, TypeShape};
use crate::schema::tree::{Placement, TreeNode};

/// Terraform has no type for an object without fields, and fails on a map, or a list in a list, that holds one. Declaring
/// one member gives it a type, and the server still keeps the others.
pub fn declare_a_member(node: &mut TreeNode, place: &Placement) {
    // The innermost list is `managedFields` itself, which is never configured.
    let upsets_terraform = (place.maps > 0 || place.lists > 2) && !place.under_typeless && !place.in_status;
    if node.shape.hint == SpellingHint::ManagedFields && upsets_terraform {
        let rest = OtherMembers::Kept(Some(TypeShape::of(&[JsonKind::String], false).into()));
        let member = TypeShape::of_object(Object { rest, ..Object::default() });
        node.properties.insert(".".to_owned(), TreeNode::new(member));
    }
}
