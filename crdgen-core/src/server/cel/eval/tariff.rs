//! What the server charges for a call that it runs. Its estimate, in `cost`, differs in places.

use super::{Context, Failure, Outcome, Val};
use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::cel::cost::{regex, scan};
use crate::server::cel::types::Type;
use crate::server::cel::types::library::Overload;

/// A call and a new list.
const NEW_LIST: u64 = 11;

/// How the cost of a call follows from its arguments.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tariff {
    Unit,
    /// Reads its first argument.
    Scan,
    /// Reads its first argument, and writes as much.
    DoubleScan,
    /// Reads the shorter of two.
    Comparison,
    /// The same, except for the types of Kubernetes' libraries.
    Equality,
    Concatenation,
    /// Compares with each item of its second argument.
    Membership,
    Substring,
    Regex,
    /// Reads all that is inside its first argument.
    Traversal,
    Join,
    Sets {
        passes: u64,
    },
    ContainsIp {
        parses: bool,
    },
    ContainsCidr {
        parses: bool,
    },
    Validation,
    /// Builds its result.
    NewList,
    Flatten,
    /// Compares each item of its last argument with each other.
    SelfComparison,
}

impl Tariff {
    /// CEL's own functions have their tariffs only if the checker found their one signature. Kubernetes' go by name.
    pub fn of(name: &str, overloads: &[&Overload], version: KubeVersion) -> Self {
        let only = if let [only] = overloads { Some(*only) } else { None };
        match (name, only.map(|overload| &overload.parameters[..])) {
            ("_==_", _) if Feature::CelLibraryEquality.is_in(version) => Self::Equality,
            ("_==_" | "_!=_", _) | ("_<_" | "_<=_" | "_>_" | "_>=_", Some([Type::String | Type::Bytes, _])) => {
                Self::Comparison
            }
            ("_+_", Some([Type::String | Type::Bytes, _])) => Self::Concatenation,
            ("@in", Some([_, Type::List(_)])) => Self::Membership,
            ("startsWith" | "endsWith" | "format" | "strings.quote", _)
            | ("bytes", Some([Type::String]))
            | ("string", Some([Type::Bytes])) => Self::Scan,
            ("contains", _) => Self::Substring,
            ("matches", _) if only.is_some_and(|overload| overload.member) => Self::Regex,
            ("find" | "findAll", _) => Self::Regex,
            ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim" | "cidr" | "isIP" | "isCIDR", _)
            | ("semver" | "isSemver", _)
            | ("ip", Some([Type::String])) => Self::Scan,
            ("quantity" | "isQuantity", _) if Feature::CelQuantityCost.is_in(version) => Self::Scan,
            ("replace" | "split" | "ip.isCanonical", _) => Self::DoubleScan,
            ("isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf", _) => Self::Traversal,
            ("join", _) => Self::Join,
            ("sets.contains" | "sets.intersects", _) => Self::Sets { passes: 1 },
            ("sets.equivalent", _) => Self::Sets { passes: 2 },
            ("containsIP", parameters) => Self::ContainsIp { parses: matches!(parameters, Some([_, Type::String])) },
            ("containsCIDR", parameters) => {
                Self::ContainsCidr { parses: matches!(parameters, Some([_, Type::String])) }
            }
            ("validate", _) => Self::Validation,
            ("slice" | "reverse" | "lists.range", _) => Self::NewList,
            ("flatten", _) => Self::Flatten,
            ("distinct" | "sort" | "@sortByAssociatedKeys", Some(_)) => Self::SelfComparison,
            _ => Self::Unit,
        }
    }

    /// The part of the cost that is known before the call, so that a call that is too dear need not be made.
    pub fn before(self, args: &[Val<'_>], context: &mut Context) -> Result<u64, Failure> {
        let size = |index: usize| args.get(index).map_or(1, Val::size);
        let parsing = |parses: bool| if parses { scan(size(1)) } else { 0 };
        Ok(match (self, args) {
            (
                Self::Equality,
                [Val::Quantity(_) | Val::Ip(_) | Val::Cidr(_) | Val::Url(_) | Val::Semver(_) | Val::Format(_), _],
            ) => 1,
            (Self::Comparison | Self::Equality, _) => scan(size(0).min(size(1))),
            (Self::Scan, _) => scan(size(0)),
            (Self::DoubleScan, _) => scan(2 * size(0)),
            (Self::Concatenation, _) => scan(size(0) + size(1)),
            (Self::Membership, _) => size(1),
            (Self::Substring, _) => scan(size(0)) * scan(size(1)),
            (Self::Regex, _) => regex(size(0), size(1)),
            (Self::Traversal, [receiver, ..]) => traversal(receiver, context)?,
            (Self::Sets { passes }, _) => 1 + passes * size(0) * size(1),
            (Self::ContainsIp { parses }, _) => scan(2 * size(0)) + parsing(parses),
            (Self::ContainsCidr { parses }, _) => scan(2 * size(0)) + scan(size(0)) + 1 + parsing(parses),
            (Self::Validation, [Val::Format(format), text]) => regex(text.size(), format.pattern_length),
            (Self::NewList, [Val::Int(count)]) => NEW_LIST + count.max(&0).unsigned_abs(),
            (Self::NewList, _) => NEW_LIST,
            (Self::Flatten, [_, Val::Int(depth)]) => {
                size(0).saturating_mul(depth.max(&0).unsigned_abs()).saturating_add(NEW_LIST)
            }
            (Self::Flatten, _) => NEW_LIST + size(0),
            (Self::SelfComparison, [.., Val::List(keys)]) => {
                let is_text = matches!(keys.get(0, context), Ok(Val::String(_) | Val::Bytes(_)));
                NEW_LIST + ((keys.len() as f64).powi(2) * if is_text { 2.1 } else { 2.0 }) as u64
            }
            (Self::Join, _) => 0,
            _ => 1,
        })
    }

    /// The part that depends on the result. An error has the size 1.
    pub fn after(self, args: &[Val<'_>], result: &Outcome<'_>) -> u64 {
        let size = || result.as_ref().map_or(1, Val::size);
        match (self, args) {
            (Self::Join, _) => scan(2 * size()),
            (Self::NewList, [Val::Int(_)]) => 0,
            (Self::NewList, _) => size(),
            _ => 0,
        }
    }
}

fn traversal(value: &Val<'_>, context: &mut Context) -> Result<u64, Failure> {
    let mut cost = 0;
    match value {
        Val::String(_) | Val::Bytes(_) => cost = (value.byte_length() as f64 * 0.1) as u64,
        Val::List(list) => {
            for index in 0..list.len() {
                cost += inner_traversal(list.get(index, context), context)?;
            }
        }
        Val::Map(map) => {
            for key in map.keys(context)? {
                cost += traversal(&key, context)? + inner_traversal(map.get(&key, context), context)?;
            }
        }
        _ => cost = 1,
    }
    Ok(cost)
}

/// A part that cannot be read costs as a scalar does.
fn inner_traversal(part: Outcome<'_>, context: &mut Context) -> Result<u64, Failure> {
    match part {
        Ok(part) => traversal(&part, context),
        Err(failure) if failure.is_fatal() => Err(failure),
        Err(_) => Ok(1),
    }
}
