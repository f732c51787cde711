//! `+`, `-`, `*`, `/` and `%`. Overflow is an error.

use super::{Context, Failure, Maybe, Val, error, lists, time};

pub(super) fn binary<'v>(name: &str, left: &Val<'v>, right: &Val<'v>, context: &mut Context) -> Maybe<'v> {
    let result = match (name, left, right) {
        (_, Val::Int(left), Val::Int(right)) => {
            let wide = whole(name, (*left).into(), (*right).into())?;
            // The remainder of the least integer by -1 overflows in Go.
            wide.filter(|_| (*left, *right, name) != (i64::MIN, -1, "_%_"))
                .and_then(|wide| wide.try_into().ok())
                .map(Val::Int)
        }
        (_, Val::Uint(left), Val::Uint(right)) => {
            whole(name, (*left).into(), (*right).into())?.and_then(|wide| wide.try_into().ok()).map(Val::Uint)
        }
        ("_+_", Val::Double(left), Val::Double(right)) => Some(Val::Double(left + right)),
        ("_-_", Val::Double(left), Val::Double(right)) => Some(Val::Double(left - right)),
        ("_*_", Val::Double(left), Val::Double(right)) => Some(Val::Double(left * right)),
        ("_/_", Val::Double(left), Val::Double(right)) => Some(Val::Double(left / right)),
        ("_+_", Val::String(left), Val::String(right)) => {
            context.allocate(left.len() + right.len())?;
            Some([&**left, &**right].concat().into())
        }
        ("_+_", Val::Bytes(left), Val::Bytes(right)) => {
            context.allocate(left.len() + right.len())?;
            Some(Val::Bytes([&**left, &**right].concat().into()))
        }
        ("_+_", Val::List(left), Val::List(right)) => Some(lists::concatenate(left, right, context)?),
        ("_+_", Val::Duration(left), Val::Duration(right)) => left.checked_add(*right).map(Val::Duration),
        ("_-_", Val::Duration(left), Val::Duration(right)) => left.checked_sub(*right).map(Val::Duration),
        ("_+_", Val::Timestamp(time), Val::Duration(nanos)) | ("_+_", Val::Duration(nanos), Val::Timestamp(time)) => {
            time::shifted(*time, *nanos).map(Val::Timestamp)
        }
        ("_-_", Val::Timestamp(time), Val::Duration(nanos)) => {
            nanos.checked_neg().and_then(|nanos| time::shifted(*time, nanos)).map(Val::Timestamp)
        }
        ("_-_", Val::Timestamp(left), Val::Timestamp(right)) => (*left - *right).num_nanoseconds().map(Val::Duration),
        _ => return Ok(None),
    };
    result.map(Some).ok_or_else(overflow)
}

pub(super) fn negate<'v>(operand: &Val<'v>) -> Maybe<'v> {
    Ok(match operand {
        Val::Int(number) => Some(Val::Int(number.checked_neg().ok_or_else(overflow)?)),
        Val::Double(number) => Some(Val::Double(-number)),
        Val::Duration(nanos) => Some(Val::Duration(nanos.checked_neg().ok_or_else(overflow)?)),
        _ => None,
    })
}

fn whole(name: &str, left: i128, right: i128) -> Result<Option<i128>, Failure> {
    Ok(match name {
        "_+_" => Some(left + right),
        "_-_" => Some(left - right),
        "_*_" => left.checked_mul(right),
        _ if right == 0 => return Err(error("division by zero")),
        "_/_" => Some(left / right),
        _ => Some(left % right),
    })
}

pub(super) fn overflow() -> Failure {
    error("the result overflows its type")
}
