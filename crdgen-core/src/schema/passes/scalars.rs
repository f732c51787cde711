//! Spells the scalars that have a choice.

use crate::schema::read::base64;
use crate::schema::shape::{JsonKind, Limits, SpellingHint};
use crate::schema::tree::{Placement, Spelling, TreeNode};

pub fn choose_spelling(node: &mut TreeNode, place: &Placement) {
    let is_read = place.is_read(node);
    if node.shape.is_int_or_string() && !node.shape.wants_typeless {
        // Terraform turns "3" into 3 and rounds a number beyond 32 bits, which suits a port and little else.
        let is_small = node.shape.hull(JsonKind::Number).format.as_deref() == Some("int32");
        if is_read || node.shape.hint.is_int_or_string() || node.shape.hint == SpellingHint::None && is_small {
            node.spelling = Spelling::IntOrString;
        }
    }
    if is_read && node.is_typed(JsonKind::String) {
        describe_to_cel(node);
    }
}

/// CEL takes a string's type and size from its own keywords, and looks into no junctor.
fn describe_to_cel(node: &mut TreeNode) {
    let limits = node.shape.hull(JsonKind::String);
    if limits.tests.contains(&base64()) {
        node.shape.limit(JsonKind::String, |limits| limits.format = Some("byte".to_owned()));
    }
    // The values of a nullable enum are in a junctor.
    if let Some(values) = limits.values.filter(|_| node.shape.null) {
        let longest = values.iter().filter_map(|value| Some(value.as_str()?.chars().count() as i64)).max();
        node.shape.limit(JsonKind::String, |limits| limits.meet(&Limits::between(None, longest)));
    }
}
