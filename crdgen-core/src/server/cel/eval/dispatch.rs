//! The hooks that a planned expression calls: they meter a step or a call, and find the function.

use std::cmp::Ordering;

use cel::common::types::{CelBool, CelInt, CelList, CelString};
use cel::common::value::{CowVal, Val};
use cel::{ExecutionError, Value};

use super::meter::{Meter, UNIT, weight};
use super::{ENV, Outcome, UNSUPPORTED, error, kubernetes};
use crate::crd::KubeVersion;
use crate::server::cel::cost::{regex, scaled, scan};

pub(super) fn step<'b, 'v>(meter: &Meter, mut args: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let value = args.swap_remove(2);
    meter.cost(int(&*args[0]).unsigned_abs())?;
    meter.work(if is_true(&*args[1]) { weight(&*value) } else { UNIT })?;
    Ok(value)
}

pub(super) fn call<'b, 'v>(meter: &Meter, version: KubeVersion, mut head: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let args = head.split_off(2);
    let (name, member) = (text(&*head[0]).unwrap_or_default(), is_true(&*head[1]));
    meter.cost(cost(name, member, &args))?;
    meter.work(work(name, &args))?;
    if let ("matches" | "find" | "findAll", Some(pattern)) = (name, args.get(1).and_then(|arg| text(&**arg))) {
        meter.pattern(pattern)?;
    }
    if let Some(result) = operator(name, member, &args)?.or(list_function(name, &args)?) {
        return Ok(CowVal::Owned(result));
    }
    // The crate's own addresses have no such form, and are the crate's to handle.
    if kubernetes::may_define(name)
        && let Ok(values) = args.iter().map(|arg| Value::try_from(&**arg)).collect::<Result<Vec<_>, _>>()
        && let Some(result) = kubernetes::call(name, &values, version)?
    {
        return Ok(CowVal::Owned(result.try_into()?));
    }
    match ENV.function(name).and_then(|function| function.find_overload(member, &args)) {
        Some(function) => function(args),
        None if matches!(name, "@message" | "first" | "last" | "optional.unwrap" | "unwrapOpt") => Err(UNSUPPORTED),
        None => {
            let types: Vec<_> = args.iter().map(|arg| arg.get_type().name()).collect();
            Err(error(format!("`{}` does not apply to {}", name.trim_matches(['_', '@']), types.join(" and "))))
        }
    }
}

/// What the server charges for a call, near enough: it matters only for a rule within a few percent of the limit.
fn cost(name: &str, member: bool, args: &[CowVal]) -> u64 {
    let size = |index: usize| length(&*args[index]);
    match name {
        "_==_" | "_!=_" | "_<_" | "_<=_" | "_>_" | "_>=_" => scan(size(0).min(size(1))),
        "_+_" if text(&*args[0]).is_some() => scan(size(0) + size(1)),
        "@in" if list(&*args[1]).is_some() => size(1),
        "contains" => scan(size(0)) * scan(size(1)),
        "matches" | "find" | "findAll" if member => regex(size(0), size(1)),
        "startsWith" | "endsWith" | "lowerAscii" | "upperAscii" | "substring" | "trim" | "format" => scan(size(0)),
        "url" | "quantity" | "isQuantity" | "cidr" | "isIP" | "isCIDR" | "semver" | "isSemver" => scan(size(0)),
        "replace" | "split" => scaled(size(0), 0.2),
        "sets.contains" | "sets.intersects" => 1 + size(0) * size(1),
        "sets.equivalent" => 1 + 2 * size(0) * size(1),
        "sort" | "distinct" | "@sortByAssociatedKeys" => 11 + 2 * size(0) * size(0),
        "lists.range" => int(&*args[0]).max(0).unsigned_abs().saturating_add(11),
        "isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf" => {
            let traverse = |value: &dyn Val| text(value).map_or(1, |text| text.len() as u64 / 10);
            list(&*args[0]).map_or_else(|| traverse(&*args[0]), |list| list.iter().map(|each| traverse(&**each)).sum())
        }
        _ => 1,
    }
}

/// A bound on what a call reads and writes, known before it is made.
fn work(name: &str, args: &[CowVal]) -> u64 {
    if name == "size" && text(&*args[0]).is_none() {
        return UNIT;
    }
    let (size, heft) = (|index: usize| length(&*args[index]), |index: usize| weight(&*args[index]));
    let product = match (name, args.len()) {
        ("replace", _) => (size(0) / size(1).max(1) + 1) * heft(2),
        ("join", 2) => size(0) * heft(1),
        ("split" | "findAll" | "format", _) => size(0) * 4 * UNIT,
        ("lists.range", _) => int(&*args[0]).max(0).unsigned_abs().saturating_mul(UNIT),
        ("distinct", _) => size(0) * heft(0) / UNIT,
        (
            "matches" | "find" | "indexOf" | "lastIndexOf" | "sets.contains" | "sets.intersects" | "sets.equivalent",
            _,
        ) => heft(0) * size(1) / 4,
        _ => 0,
    };
    product.saturating_add((0..args.len()).map(heft).sum())
}

type Maybe<'v> = Result<Option<Box<dyn Val + 'v>>, ExecutionError>;

/// `unordered` marks a left operand that is a set or a keyed list, whose order does not count.
fn operator<'v>(name: &str, unordered: bool, args: &[CowVal<'_, 'v>]) -> Maybe<'v> {
    let [left, right] = args else { return Ok(None) };
    let sets = list(left.as_ref()).zip(list(right.as_ref())).filter(|_| unordered && left != right);
    let has = |set: &[Box<dyn Val + 'v>], item: &dyn Val| set.iter().any(|member| member.equals(item));
    if sets.is_some_and(|(left, right)| name.starts_with('_') && left.len() * right.len() > 1_000_000) {
        return Err(UNSUPPORTED);
    }
    Ok(Some(match (name, sets) {
        ("_==_" | "_!=_", _) => {
            let same =
                |(a, b): (&[_], &[Box<dyn Val + 'v>])| a.len() == b.len() && b.iter().all(|item| has(a, &**item));
            Box::new(CelBool::from(sets.map_or_else(|| left == right, same) == (name == "_==_")))
        }
        ("_<_" | "_<=_" | "_>_" | "_>=_", _) if let Some(comparer) = left.as_comparer() => {
            let sign = match comparer.compare(right.as_ref())? {
                Ordering::Less => '<',
                Ordering::Equal => '=',
                Ordering::Greater => '>',
            };
            Box::new(CelBool::from(name.contains(sign)))
        }
        ("@has", _) => Box::new(CelBool::from(left.as_indexer().is_some_and(|map| map.get(right.as_ref()).is_ok()))),
        ("_+_", _) if unordered && let Some((set, more)) = list(left.as_ref()).zip(list(right.as_ref())) => {
            let mut union: Vec<_> = set.iter().map(|item| item.clone_as_boxed()).collect();
            for item in more.iter().filter(|_| sets.is_some()) {
                if !has(&union, &**item) {
                    union.push(item.clone_as_boxed());
                }
            }
            Box::new(CelList::from(union))
        }
        ("_+_", _) if let Some(adder) = left.as_ref().as_adder() => adder.add(right.as_ref())?.into_owned(),
        ("@in", _) if let Some(container) = right.as_container() => {
            Box::new(CelBool::from(container.contains(&**left)?))
        }
        _ => return Ok(None),
    }))
}

/// Kubernetes' functions on lists.
fn list_function<'v>(name: &str, args: &[CowVal<'_, 'v>]) -> Maybe<'v> {
    let Some(elements) = args.first().and_then(|receiver| list(receiver.as_ref())) else { return Ok(None) };
    let compare = |a: &(dyn Val + 'v), b: &(dyn Val + 'v)| {
        a.as_comparer().ok_or_else(|| error("the elements have no order"))?.compare(b)
    };
    let mut each = elements.iter().map(|element| &**element);
    Ok(Some(match name {
        "indexOf" | "lastIndexOf" => {
            let is_sought = |element: &(dyn Val + 'v)| element.equals(&*args[1]);
            let found = if name == "indexOf" { each.position(is_sought) } else { each.rposition(is_sought) };
            Box::new(CelInt::from(found.map_or(-1, |index| index as i64)))
        }
        "isSorted" => {
            let descends = |[a, b]: &[Box<dyn Val + 'v>; 2]| compare(&**a, &**b) == Ok(Ordering::Greater);
            Box::new(CelBool::from(!elements.array_windows().any(descends)))
        }
        "min" | "max" => {
            let worse = if name == "min" { Ordering::Greater } else { Ordering::Less };
            let best = each.reduce(|best, next| if compare(best, next) == Ok(worse) { next } else { best });
            best.ok_or_else(|| error(format!("`{name}` was called on an empty list")))?.clone_as_boxed()
        }
        "sum" => {
            // The plan passes the zero of the list's type.
            let first = each.next().unwrap_or_else(|| args[1].as_ref()).clone_as_boxed();
            each.try_fold(first, |sum, next| {
                sum.as_adder().ok_or_else(|| error("the elements cannot be added"))?.add(next).map(CowVal::into_owned)
            })?
        }
        _ => return Ok(None),
    }))
}

fn list<'b, 'v>(value: &'b (dyn Val + 'v)) -> Option<&'b [Box<dyn Val + 'v>]> {
    value.downcast_ref::<CelList>().map(CelList::inner)
}

fn text<'b>(value: &'b (dyn Val + '_)) -> Option<&'b str> {
    value.downcast_ref::<CelString>().map(CelString::inner)
}

fn int(value: &dyn Val) -> i64 {
    value.downcast_ref::<CelInt>().map_or(0, |number| *number.inner())
}

fn is_true(value: &dyn Val) -> bool {
    value.downcast_ref::<CelBool>().is_some_and(|flag| *flag.inner())
}

fn length(value: &dyn Val) -> u64 {
    value.as_sizer().map_or(1, |sized| sized.size().inner().unsigned_abs())
}
