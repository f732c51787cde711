//! Spells the scalars that have a choice: tightly typed where a rule reads them, and otherwise to lose the least.

use crate::schema::read::base64;
use crate::schema::shape::{JsonKind, SpellingHint};
use crate::schema::tree::{Placement, Spelling, TreeNode};

pub fn choose_spelling(node: &mut TreeNode, place: &Placement) {
    let is_read = place.is_read(node);
    if is_read {
        narrow_quantity(node);
    }
    if node.shape.is_int_or_string() {
        // Terraform turns "3" into 3 and rounds a number beyond 32 bits, which suits a port and little else.
        let is_small = node.shape.hull(JsonKind::Number).format.as_deref() == Some("int32");
        if is_read || node.shape.hint == SpellingHint::IntOrString || node.shape.hint == SpellingHint::None && is_small
        {
            node.spelling = Spelling::IntOrString;
        }
    }
    // Without the format, CEL would take the value for a string and not for bytes.
    if is_read && node.is_typed(JsonKind::String) && node.shape.hull(JsonKind::String).tests.contains(&base64()) {
        node.shape.limit(JsonKind::String, |limits| limits.format = Some("byte".to_owned()));
    }
}

/// Gives a quantity a type, at the price of unquoted fractions.
pub fn narrow_quantity(node: &mut TreeNode) {
    if node.shape.hint == SpellingHint::Quantity && node.shape.kinds() == [JsonKind::Number, JsonKind::String] {
        node.shape.limit(JsonKind::Number, |limits| limits.whole = true);
        node.spelling = Spelling::IntOrString;
    }
}
