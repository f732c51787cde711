//! What each function adds to the estimate, and how large its result can be.

use super::estimate::{Estimator, Operand};
use super::size::Size;
use crate::server::Feature;
use crate::server::cel::types::Type;
use crate::server::cel::types::library::Overload;

/// A function's own cost and, if the server works it out, the size of its result.
type Call = (u64, Option<Size>);

/// Rounds up, in floating point like the server, and saturates.
fn scaled(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// The cost of reading a string once.
pub(in crate::server::cel) fn scan(size: u64) -> u64 {
    scaled(size, 0.1)
}

pub(in crate::server::cel) fn regex(text: u64, pattern: u64) -> u64 {
    scan(text.saturating_add(1)).saturating_mul(scaled(pattern, 0.25))
}

impl Estimator<'_, '_> {
    /// `operands` starts with the receiver, if there is one.
    pub(super) fn function(&mut self, name: &str, overload: &Overload, operands: &[Operand]) -> Call {
        self.list_extension(name, overload, operands)
            .or_else(|| self.kubernetes(name, overload, operands))
            .unwrap_or_else(|| self.standard(name, overload, operands))
    }

    fn standard(&mut self, name: &str, overload: &Overload, operands: &[Operand]) -> Call {
        let mut size = |index: usize| self.size_of(&operands[index]);
        match (name, &overload.parameters[..]) {
            ("_&&_" | "_||_", _) => (0, None),
            ("_?_:_", _) => (0, Some(size(1).union(size(2)))),
            ("_==_" | "_!=_", _) | ("_<_" | "_<=_" | "_>_" | "_>=_", [Type::String | Type::Bytes, _]) => {
                (scan(size(0).max.min(size(1).max)), None)
            }
            ("_+_", [Type::List(_), _]) => (1, Some(size(0).plus(size(1)))),
            ("_+_", [Type::String | Type::Bytes, _]) => {
                let joined = size(0).plus(size(1));
                (scan(joined.max), Some(joined))
            }
            ("@in", [_, Type::List(_)]) => (scaled(size(1).max, 1.0), None),
            ("format", _) => (scan(size(0).max), None),
            ("startsWith" | "endsWith", _) => (scan(size(1).max), None),
            ("contains", _) => (scan(size(0).max).saturating_mul(scan(size(1).max)), None),
            ("matches", _) if overload.member => (regex(size(0).max, size(1).max), None),
            ("bytes", [Type::String]) | ("string", [Type::Bytes]) | ("strings.quote", _) => {
                let Size { min, max } = size(0);
                let result = match name {
                    "bytes" => Size { min, max: max.wrapping_mul(4) },
                    "string" => Size { min: min / 4, max },
                    _ => Size { min: min.wrapping_add(2), max: max.wrapping_mul(2).wrapping_add(2) },
                };
                (scan(max), Some(result))
            }
            _ => (1, None),
        }
    }

    fn kubernetes(&mut self, name: &str, overload: &Overload, operands: &[Operand]) -> Option<Call> {
        let version = self.sizes.version;
        let mut size = |index: usize| self.library_size_of(&operands[index]);
        Some(match name {
            "check" => (350_000, None),
            "url" => (scan(size(0).max), Feature::CelLibraryEquality.is_in(version).then(|| size(0))),
            "lowerAscii" | "upperAscii" | "substring" | "trim" => (scan(size(0).max), Some(size(0))),
            "replace" => (scaled(size(0).max, 0.2), Some(replaced(size(0), size(1), size(2)))),
            "find" | "findAll" => (regex(size(0).max, size(1).max), Some(Size::up_to(size(0).max))),
            "ip" if overload.member => (1, None),
            "ip" | "cidr" | "isIP" | "isCIDR" | "semver" | "isSemver" => (scan(size(0).max), None),
            "quantity" | "isQuantity" if Feature::CelQuantityCost.is_in(version) => (scan(size(0).max), None),
            "ip.isCanonical" => (scaled(size(0).max, 0.2), None),
            "containsIP" | "containsCIDR" => {
                let parsing = if overload.parameters[1] == Type::String { scan(size(1).max) } else { 0 };
                (parsing.saturating_add(if name == "containsIP" { 4 } else { 7 }), None)
            }
            "validate" => (scaled(scan(size(1).max), 32.0), None),
            "sets.contains" | "sets.intersects" | "sets.equivalent" => {
                let passes = if name == "sets.equivalent" { 2.0 } else { 1.0 };
                (scaled(size(0).times(size(1)).max, passes).saturating_add(1), None)
            }
            "split" => {
                let text = size(0).max;
                let limit = operands.get(2).and_then(|limit| self.program.tree.int(limit.id));
                (scaled(text, 0.2), Some(Size::up_to(limit.map_or(text, i64::cast_unsigned))))
            }
            "join" => self.join(operands),
            "isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf" => (self.pass_over(&operands[0]), None),
            "_==_" if Feature::CelLibraryEquality.is_in(version) => (self.library_equality(operands)?, None),
            _ => return None,
        })
    }

    fn join(&mut self, operands: &[Operand]) -> Call {
        let count = self.library_size_of(&operands[0]);
        let mut joined = Size::exactly(0);
        if let Type::List(_) = self.type_of(operands[0].id) {
            joined = count.times(self.element_size_of(&operands[0]));
        }
        if let Some(separator) = operands.get(1) {
            let gaps = Size { min: count.min.saturating_sub(1), max: count.max.saturating_sub(1) };
            joined = joined.plus(self.library_size_of(separator).times(gaps));
        }
        (scan(joined.max), Some(joined))
    }

    /// One look at each element of a list, or at each character of a string.
    fn pass_over(&mut self, receiver: &Operand) -> u64 {
        let count = self.library_size_of(receiver).max;
        match self.type_of(receiver.id) {
            Type::List(element) if matches!(**element, Type::String | Type::Bytes) => {
                count.saturating_mul(scan(self.element_size_of(receiver).max).saturating_add(1))
            }
            Type::List(_) => count,
            _ => scan(count),
        }
    }

    fn library_equality(&self, operands: &[Operand]) -> Option<u64> {
        match (self.type_of(operands[0].id), self.type_of(operands[1].id)) {
            (Type::Named(left), Type::Named(right)) if left == right => Some(match *left {
                "Format" => 7,
                "URL" => scan(operands[1].size.map_or(1, |size| size.max)),
                _ => 1,
            }),
            _ => None,
        }
    }

    fn list_extension(&mut self, name: &str, overload: &Overload, operands: &[Operand]) -> Option<Call> {
        let tree = &self.program.tree;
        let literal = |index: usize| tree.int(operands[index].id).map(|number| number.max(0).cast_unsigned());
        let (factor, size) = match name {
            "lists.range" => (1.0, Size::exactly(literal(0).unwrap_or(u64::MAX))),
            "slice" => {
                let end = literal(2).unwrap_or_else(|| self.library_size_of(&operands[0]).max);
                (1.0, Size::exactly(end.wrapping_sub(literal(1).unwrap_or(0))))
            }
            "flatten" if operands.len() == 2 => {
                (literal(1).unwrap_or(u64::MAX) as f64, self.library_size_of(&operands[0]))
            }
            "flatten" | "reverse" => (1.0, self.library_size_of(&operands[0])),
            "distinct" | "sort" | "@sortByAssociatedKeys" => {
                let keys = self.library_size_of(operands.last()?);
                let by_text = matches!(overload.parameters.last()?, Type::List(key) if matches!(**key, Type::String | Type::Bytes));
                (if by_text { 2.1 } else { 2.0 }, keys.times(keys))
            }
            _ => return None,
        };
        Some((scaled(size.max, factor).saturating_add(11), Some(size)))
    }
}

/// The size of `text` once each `old` in it has become `new`.
fn replaced(text: Size, old: Size, new: Size) -> Size {
    let extreme = |text: u64, old: u64, new: u64, keeps_length: bool| match old {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        _ if keeps_length => text,
        _ => ((text as f64 / old as f64).ceil() as u64).saturating_mul(new),
    };
    Size {
        min: extreme(text.min, old.max, new.min, old.max <= new.min),
        max: extreme(text.max, old.min, new.max, new.max <= old.min),
    }
}
