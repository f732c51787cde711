//! A resource inside another.

use crate::schema::shape::{JsonKind, OtherMembers, TypeShape};
use crate::schema::tree::{Placement, TreeNode};

/// Declares an embedded resource's `apiVersion`, `kind` and `metadata`: Terraform refuses a field that is not declared.
pub fn declare_embedded(node: &mut TreeNode, place: &Placement) {
    if !node.is_embedded() || place.depth == 0 {
        return;
    }
    node.open |= node.values.take().is_some();
    if node.properties.is_empty() {
        node.open = true;
        return;
    }
    for (name, kind) in [("apiVersion", JsonKind::String), ("kind", JsonKind::String), ("metadata", JsonKind::Object)] {
        if !node.properties.get(name).is_some_and(|declared| declared.is_typed(kind)) {
            let shape = TypeShape::of(&[kind], false);
            node.properties.insert(name.to_owned(), TreeNode::new(shape.clone()));
            if let Some(object) = node.shape.object_mut() {
                object.fields.insert(name.to_owned(), shape.into());
                // kube's resources cannot be read without it.
                object
                    .required
                    .extend((name == "metadata" && object.rest == OtherMembers::Ignored).then(|| name.to_owned()));
            }
        }
    }
}
