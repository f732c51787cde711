//! The functions on lists.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::compare::{equals, equals_or, list_key, order, set_key};
use super::value::List;
use super::{Context, Failure, Maybe, Outcome, STEP, Val, arithmetic, error, no_overload};
use crate::crd::ListType;
use crate::server::Feature;
use crate::server::cel::types::decl::{Class, DeclType};

pub(super) fn call<'v>(name: &str, list: &List<'v>, rest: &[Val<'v>], context: &mut Context) -> Maybe<'v> {
    let length = list.len();
    Ok(Some(match (name, rest) {
        ("indexOf", [sought]) => position(list, sought, 0..length, context)?.into(),
        ("lastIndexOf", [sought]) => position(list, sought, (0..length).rev(), context)?.into(),
        ("first" | "last", []) if length == 0 => Val::optional(None),
        ("first", []) => Val::optional(Some(list.get(0, context)?)),
        ("last", []) => Val::optional(Some(list.get(length - 1, context)?)),
        ("sets.contains", [Val::List(other)]) => has_all(list, other, context)?.into(),
        ("sets.equivalent", [Val::List(other)]) => {
            (has_all(list, other, context)? && has_all(other, list, context)?).into()
        }
        ("sets.intersects", [Val::List(other)]) => has_any(other, list, context)?.into(),
        _ => {
            let items = list.to_vec(context)?;
            context.read(items.iter().map(Val::byte_length).sum())?;
            return on_items(name, items, rest, context);
        }
    }))
}

fn on_items<'v>(name: &str, mut items: Vec<Val<'v>>, rest: &[Val<'v>], context: &mut Context) -> Maybe<'v> {
    Ok(Some(match (name, rest) {
        ("isSorted", []) => {
            check_ordered(name, &items)?;
            (!items.array_windows().any(|[a, b]| order(a, b) == Some(Ordering::Greater))).into()
        }
        ("min" | "max", []) => {
            check_ordered(name, &items)?;
            let worse = if name == "min" { Ordering::Greater } else { Ordering::Less };
            let best =
                items.into_iter().reduce(|best, next| if order(&best, &next) == Some(worse) { next } else { best });
            best.ok_or_else(|| error(format!("`{name}` was called on an empty list")))?
        }
        // The plan passes the zero of the list's type.
        ("sum", [zero]) => {
            let Some((first, others)) = items.split_first() else { return Ok(Some(zero.clone())) };
            others.iter().try_fold(first.clone(), |sum, next| {
                arithmetic::binary("_+_", &sum, next, context)?.ok_or_else(|| no_overload(name, &[&sum, next]))
            })?
        }
        ("join", []) => join(&items, "", context)?,
        ("join", [Val::String(separator)]) => join(&items, separator, context)?,
        ("optional.unwrap" | "unwrapOpt", []) => {
            let present =
                items.iter().filter_map(|item| if let Val::Optional(value) = item { value.as_deref() } else { None });
            Val::list(present.cloned().collect())
        }
        ("reverse", []) => {
            items.reverse();
            Val::list(items)
        }
        ("slice", [Val::Int(start), Val::Int(end)]) => {
            let range = usize::try_from(*start).ok().zip(usize::try_from(*end).ok());
            let part = range.and_then(|(start, end)| items.get(start..end));
            Val::list(part.ok_or_else(|| error(format!("the list has no slice from {start} to {end}")))?.to_vec())
        }
        ("flatten", []) => Val::list(flatten(items, 1, context)?),
        ("flatten", [Val::Int(..0)]) => return Err(error("`flatten` takes no negative depth")),
        ("flatten", [Val::Int(depth)]) => Val::list(flatten(items, *depth, context)?),
        ("distinct", []) => distinct(items, context)?,
        ("sort", []) => sort(items.clone(), items)?,
        ("@sortByAssociatedKeys", [Val::List(keys)]) => sort(items, keys.to_vec(context)?)?,
        _ => return Ok(None),
    }))
}

/// `item in list`. In a list of the resource, an item that cannot be compared is an error unless another matches.
pub(super) fn contains<'v>(list: &List<'v>, item: &Val<'v>, context: &mut Context) -> Result<bool, Failure> {
    let mut otherwise = Ok(false);
    for index in 0..list.len() {
        let compared = match list {
            List::Stored(..) => list.get(index, context).and_then(|member| equals(&member, item, context)),
            List::Built(members, _) => equals_or(false, item, &members[index], context),
        };
        match compared {
            Ok(false) => {}
            Err(failure) if !failure.is_fatal() => otherwise = otherwise.and(Err(failure)),
            decided => return decided,
        }
    }
    otherwise
}

/// `left + right`. A set gains only new items, and a keyed list has an item replaced by one with its key.
pub(super) fn concatenate<'v>(left: &List<'v>, right: &List<'v>, context: &mut Context) -> Outcome<'v> {
    let (mut items, more) = (left.copy(context)?, right.copy(context)?);
    let item_class = left.decl().and_then(DeclType::element).map(DeclType::class);
    let is_parsed = matches!(item_class, Some(Class::Bytes | Class::Duration | Class::Date | Class::DateTime));
    match left.decl().map(|decl| (decl, decl.list_type())) {
        // Older servers take each appended item for JSON again, and expect a string.
        _ if is_parsed && !Feature::CelListValues.is_in(context.version) => {
            items.extend(more.iter().map(|_| Val::Unreadable));
        }
        Some((_, ListType::Set)) => {
            let mut seen = items.iter().map(|item| set_key(item, context)).collect::<Result<BTreeSet<_>, _>>()?;
            for item in more {
                if seen.insert(set_key(&item, context)?) {
                    items.push(item);
                }
            }
        }
        Some((decl, ListType::Map)) => {
            let mut positions = HashMap::new();
            for (position, item) in items.iter().enumerate() {
                positions.insert(list_key(item, decl, context)?, position);
            }
            for item in more {
                match positions.get(&list_key(&item, decl, context)?) {
                    Some(position) => items[*position] = item,
                    None => items.push(item),
                }
            }
        }
        _ => items.extend(more),
    }
    Ok(Val::List(List::Built(Rc::new(items), left.decl())))
}

pub(super) fn range<'v>(count: i64, context: &mut Context) -> Outcome<'v> {
    context.allocate_values(usize::try_from(count).unwrap_or(0))?;
    Ok(Val::list((0..count).map(Val::Int).collect()))
}

fn position<'v>(
    list: &List<'v>,
    sought: &Val<'v>,
    indices: impl Iterator<Item = usize>,
    context: &mut Context,
) -> Result<i64, Failure> {
    for index in indices {
        if equals_or(false, &list.get(index, context)?, sought, context)? {
            return Ok(index as i64);
        }
    }
    Ok(-1)
}

fn has_all<'v>(list: &List<'v>, wanted: &List<'v>, context: &mut Context) -> Result<bool, Failure> {
    for index in 0..wanted.len() {
        if !contains(list, &wanted.get(index, context)?, context)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_any<'v>(list: &List<'v>, wanted: &List<'v>, context: &mut Context) -> Result<bool, Failure> {
    for index in 0..wanted.len() {
        if contains(list, &wanted.get(index, context)?, context)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn check_ordered(name: &str, items: &[Val<'_>]) -> Result<(), Failure> {
    let has_no_order = |item: &&Val<'_>| !matches!(item, Val::Double(_)) && order(item, item).is_none();
    items.iter().find(has_no_order).map_or(Ok(()), |item| Err(no_overload(name, &[item])))
}

fn join<'v>(items: &[Val<'v>], separator: &str, context: &mut Context) -> Outcome<'v> {
    context.allocate(items.iter().map(|item| item.byte_length() + separator.len()).sum())?;
    let texts = items.iter().map(|item| match item {
        Val::String(text) => Ok(&**text),
        other => Err(no_overload("join", &[other])),
    });
    Ok(texts.collect::<Result<Vec<_>, _>>()?.join(separator).into())
}

fn flatten<'v>(items: Vec<Val<'v>>, depth: i64, context: &mut Context) -> Result<Vec<Val<'v>>, Failure> {
    let mut flat = Vec::new();
    for item in items {
        match item {
            Val::List(inner) if depth > 0 => flat.extend(flatten(inner.to_vec(context)?, depth - 1, context)?),
            other => flat.push(other),
        }
    }
    context.work(flat.len() as u64 * STEP)?;
    Ok(flat)
}

fn distinct<'v>(items: Vec<Val<'v>>, context: &mut Context) -> Outcome<'v> {
    let mut kept: Vec<Val<'v>> = Vec::new();
    'items: for item in items {
        for earlier in &kept {
            if equals_or(false, &item, earlier, context)? {
                continue 'items;
            }
        }
        kept.push(item);
    }
    Ok(Val::list(kept))
}

fn sort<'v>(items: Vec<Val<'v>>, keys: Vec<Val<'v>>) -> Outcome<'v> {
    check_ordered("sort", &keys)?;
    if let Some([a, b]) = keys.array_windows().find(|[a, b]| a.type_name() != b.type_name()) {
        return Err(no_overload("sort", &[a, b]));
    }
    // Where Go puts a NaN depends on the steps of its algorithm.
    if keys.iter().any(|key| order(key, key).is_none()) {
        return Err(Failure::Unsupported);
    }
    let mut keyed: Vec<_> = keys.into_iter().zip(items).collect();
    keyed.sort_by(|(a, _), (b, _)| order(a, b).unwrap_or(Ordering::Equal));
    Ok(Val::list(keyed.into_iter().map(|(_, item)| item).collect()))
}
