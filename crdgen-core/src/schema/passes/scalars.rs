//! Spells the scalars that have a choice: tightly typed where a rule reads them, and otherwise to lose the least.

use crate::schema::read::base64;
use crate::schema::shape::{Hint, Kind};
use crate::schema::tree::{Node, Place, Spelling};

pub fn spell(node: &mut Node, place: &Place) {
    let is_read = place.is_read(node);
    if is_read {
        narrow_quantity(node);
    }
    if node.shape.is_int_or_string() {
        // Terraform turns "3" into 3 and rounds a number beyond 32 bits, which suits a port and little else.
        let is_small = node.shape.hull(Kind::Number).format.as_deref() == Some("int32");
        if is_read || node.shape.hint == Hint::IntOrString || node.shape.hint == Hint::None && is_small {
            node.spelling = Spelling::IntOrString;
        }
    }
    // Without the format, CEL would take the value for a string and not for bytes.
    if is_read && node.is_typed(Kind::String) && node.shape.hull(Kind::String).tests.contains(&base64()) {
        node.shape.limit(Kind::String, |limits| limits.format = Some("byte".to_owned()));
    }
}

/// Gives a quantity a type, at the price of unquoted fractions.
pub fn narrow_quantity(node: &mut Node) {
    if node.shape.hint == Hint::Quantity && node.shape.kinds() == [Kind::Number, Kind::String] {
        node.shape.limit(Kind::Number, |limits| limits.whole = true);
        node.spelling = Spelling::IntOrString;
    }
}
