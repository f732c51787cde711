//! The range that an integer's `format` stands for.
//!
//! The server does not hold an integer to its format, but the operator does: it cannot read a number that its type does
//! not hold. So a bound at the end of that range refuses no resource that worked.

use crdgen_core::crd::{JsonType, Schema};
use serde_json::Value;

use crate::proof::Keyword;

/// An integer type, as schemars and Go's generators name it.
#[derive(Clone, Copy)]
pub struct IntegerFormat {
    pub name: &'static str,
    least: i128,
    most: i128,
}

const fn signed(name: &'static str, bits: u32) -> IntegerFormat {
    IntegerFormat { name, least: -(1 << (bits - 1)), most: (1 << (bits - 1)) - 1 }
}

const fn unsigned(name: &'static str, bits: u32) -> IntegerFormat {
    IntegerFormat { name, least: 0, most: (1 << bits) - 1 }
}

/// What Kubernetes' `IntOrString` holds.
const INT32: IntegerFormat = signed("int32", 32);

/// The server holds no integer beyond 64 signed bits, so wider types end there.
const FORMATS: [IntegerFormat; 12] = [
    signed("int8", 8),
    signed("int16", 16),
    INT32,
    signed("int64", 64),
    signed("int128", 64),
    signed("int", 64),
    unsigned("uint8", 8),
    unsigned("uint16", 16),
    unsigned("uint32", 32),
    unsigned("uint64", 63),
    unsigned("uint128", 63),
    unsigned("uint", 63),
];

impl IntegerFormat {
    pub fn of(schema: Schema<'_>) -> Option<Self> {
        let named = FORMATS.into_iter().find(|format| Some(format.name) == schema.format());
        if schema.is_int_or_string() { named.or(Some(INT32)) } else { named.filter(|_| schema.is(JsonType::Integer)) }
    }

    pub fn includes(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    /// Whether `limit` of the `new` schema is an end of this range, where the `old` one left that end open.
    pub fn is_spelled_out_by(self, old: Schema<'_>, new: Schema<'_>, limit: Keyword) -> bool {
        let end = match limit {
            Keyword::Minimum => self.least,
            // A `maximum` of 2^63 overflows in the server, which then refuses every integer.
            Keyword::Maximum if self.most < i64::MAX.into() => self.most,
            _ => return false,
        };
        let is_at_end = limit.argument(new).and_then(Value::as_f64) == Some(end as f64);
        is_at_end && !limit.is_exclusive(new) && limit.argument(old).is_none()
    }
}
