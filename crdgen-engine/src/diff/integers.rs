//! Bounds that only spell out an integer's `format`.
//!
//! The server does not hold an integer to its format, but the operator does: it cannot read a number that its type does
//! not hold. So a bound at the end of that range refuses no resource that worked.

use crdgen_core::crd::{IntegerFormat, Schema};
use serde_json::Value;

use crate::proof::Keyword;

/// The format of the `old` schema, if `limit` of the `new` one is an end of its range that the old one left open.
pub fn spelled_out(old: Schema<'_>, new: Schema<'_>, limit: Keyword) -> Option<IntegerFormat> {
    let format = old.integer_format()?;
    let end = match limit {
        Keyword::Minimum => format.least,
        Keyword::Maximum => format.maximum()?,
        _ => return None,
    };
    let is_at_end = limit.argument(new).and_then(Value::as_f64) == Some(end as f64);
    (is_at_end && !limit.is_exclusive(new) && limit.argument(old).is_none()).then_some(format)
}
