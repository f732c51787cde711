//! Chooses between `x-kubernetes-int-or-string` and the typeless spelling, and lets a byte string be empty.

use crate::schema::check::{any, keyword};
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
    // The server's `byte` refuses the empty string. A rule needs the format, which makes the value `bytes` to CEL.
    if !is_read && node.shape.hull(Kind::String).format.as_deref() == Some("byte") {
        node.shape.limit(Kind::String, |limits| {
            limits.format = None;
            limits.tests.push(any([keyword("format", "byte"), keyword("maxLength", 0)]));
        });
    }
}

/// Gives a quantity a type, at the price of unquoted fractions.
pub fn narrow_quantity(node: &mut Node) {
    if node.shape.hint == Hint::Quantity && node.shape.kinds() == [Kind::Number, Kind::String] {
        node.shape.limit(Kind::Number, |limits| limits.whole = true);
        node.spelling = Spelling::IntOrString;
    }
}
