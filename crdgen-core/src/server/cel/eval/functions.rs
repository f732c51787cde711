//! Finds the function for a call, by its name and the kinds of its arguments.

use std::cmp::Ordering;

use super::compare::order;
use super::value::{List, Map};
use super::{
    Context, Maybe, Outcome, Val, arithmetic, convert, error, kubernetes, lists, network, no_overload, text, time,
};

/// `args` starts with the receiver, if there is one.
pub(super) fn call<'v>(name: &str, args: &[Val<'v>], context: &mut Context) -> Outcome<'v> {
    let result = match standard(name, args, context)? {
        None => library(name, args, context)?,
        found => found,
    };
    result.ok_or_else(|| no_overload(name, &args.iter().collect::<Vec<_>>()))
}

fn standard<'v>(name: &str, args: &[Val<'v>], context: &mut Context) -> Maybe<'v> {
    let compared = |holds: fn(Ordering) -> bool| Ok(order(&args[0], &args[1]).map(holds).map(Val::Bool));
    Ok(Some(match (name, args) {
        ("size", [sized @ (Val::String(_) | Val::Bytes(_) | Val::List(_) | Val::Map(_))]) => {
            Val::Int(sized.size().cast_signed())
        }
        ("!_", [Val::Bool(flag)]) => Val::Bool(!flag),
        ("_<_", [_, _]) => return compared(Ordering::is_lt),
        ("_<=_", [_, _]) => return compared(Ordering::is_le),
        ("_>_", [_, _]) => return compared(Ordering::is_gt),
        ("_>=_", [_, _]) => return compared(Ordering::is_ge),
        ("_+_" | "_-_" | "_*_" | "_/_" | "_%_", [left, right]) => {
            return arithmetic::binary(name, left, right, context);
        }
        ("-_", [operand]) => return arithmetic::negate(operand),
        ("@in", [item, Val::List(list)]) => lists::contains(list, item, context)?.into(),
        ("@in", [key, Val::Map(map)]) => map.find(key, context)?.is_some().into(),
        ("hasValue", [Val::Optional(value)]) => value.is_some().into(),
        ("value", [Val::Optional(value)]) => {
            value.as_deref().ok_or_else(|| error("the optional has no value"))?.clone()
        }
        ("optional.none", []) => Val::optional(None),
        ("optional.of", [value]) => Val::optional(Some(value.clone())),
        ("optional.ofNonZeroValue", [value]) => Val::optional(Some(value.clone()).filter(|value| !is_zero(value))),
        (_, [value]) if convert::CONVERSIONS.contains(&name) => {
            context.allocate(value.byte_length())?;
            return convert::call(name, value);
        }
        _ => return Ok(None),
    }))
}

fn library<'v>(name: &str, args: &[Val<'v>], context: &mut Context) -> Maybe<'v> {
    match args {
        [Val::String(receiver), rest @ ..] => {
            if let Some(result) = text::call(name, receiver, rest, context)? {
                return Ok(Some(result));
            }
            if let Some(result) = network::parse(name, receiver)? {
                return Ok(Some(result));
            }
            context.allocate(receiver.len())?;
            kubernetes::parse(name, receiver, rest)
        }
        [Val::List(list), rest @ ..] => lists::call(name, list, rest, context),
        [Val::Int(count)] if name == "lists.range" => lists::range(*count, context).map(Some),
        [Val::Timestamp(time), zone @ ..] => time::part_of_timestamp(name, *time, zone),
        [Val::Duration(nanos)] => Ok(time::part_of_duration(name, *nanos).map(Val::Int)),
        [Val::Ip(address)] => Ok(network::on_address(name, *address)),
        [Val::Cidr(cidr), rest @ ..] => network::on_cidr(name, *cidr, rest),
        _ => kubernetes::call(name, args, context),
    }
}

/// The lists and maps of a resource never are, even if they are empty.
fn is_zero(value: &Val<'_>) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Duration(0) => true,
        Val::Double(number) => *number == 0.0,
        Val::String(_) | Val::Bytes(_) => value.byte_length() == 0,
        Val::List(List::Built(_, None)) | Val::Map(Map::Built(_)) => value.size() == 0,
        Val::Timestamp(time) => time::is_zero(*time),
        _ => false,
    }
}
