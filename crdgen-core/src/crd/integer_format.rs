//! The range that an integer's `format` stands for. The server does not check it, but the operator's type does.

/// An integer type, as schemars and Go's generators name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerFormat {
    /// The value of `format`.
    pub name: &'static str,
    /// The least value of the type that the server can hold.
    pub least: i64,
    /// The greatest. The server holds no integer beyond 64 signed bits, so wider types end there.
    pub most: i64,
}

const fn signed(name: &'static str, bits: u32) -> IntegerFormat {
    IntegerFormat { name, least: i64::MIN >> (64 - bits), most: i64::MAX >> (64 - bits) }
}

const fn unsigned(name: &'static str, bits: u32) -> IntegerFormat {
    IntegerFormat { name, least: 0, most: i64::MAX >> (63 - bits) }
}

const ALL: [IntegerFormat; 12] = [
    signed("int8", 8),
    signed("int16", 16),
    IntegerFormat::INT32,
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
    /// `int32`, which is also what Kubernetes' `IntOrString` holds.
    pub const INT32: Self = signed("int32", 32);

    /// The format of that name.
    pub fn named(name: &str) -> Option<Self> {
        ALL.into_iter().find(|format| format.name == name)
    }

    /// Whether it holds every value that `other` does.
    pub fn includes(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    /// The `minimum` that spells out its lower end, unless that is the server's own.
    pub fn minimum(self) -> Option<i64> {
        (self.least > i64::MIN).then_some(self.least)
    }

    /// The `maximum` that spells out its upper end, unless that is the server's own. The server keeps a bound as a double,
    /// in which that end overflows, and then refuses every integer.
    pub fn maximum(self) -> Option<i64> {
        (self.most < i64::MAX).then_some(self.most)
    }
}
