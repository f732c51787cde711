//! What becomes of a field that a request leaves out, or gives as null.

use std::collections::BTreeSet;

use crdgen_core::crd::{Child, FieldPath};
use serde_json::Value;

use super::comparison::Comparison;
use super::fields::Pair;
use super::rules::{DEFAULT_CHANGED, NULL_CHANGED};
use super::wording::{and_list, show, show_apart};
use crate::proof::{Filling, JsonKinds, Sketch, takes_null};

/// Compares the field of `pair`, which is `child` of its parent.
pub fn compare<'a>(comparison: &mut Comparison<'a, '_>, Pair { old, new, path, .. }: &Pair<'a>, child: Child<'_>) {
    let (before, after) = (Filling::when_left_out(*old), Filling::when_left_out(*new).as_known_to(*old));
    if before != after
        && let Some(sketch) = resource_filled_with(comparison, &before)
    {
        let effect = format!("when left out {}, so such manifests store something else", change(&before, &after));
        let example = comparison.treated_differently(&sketch.leaving_out());
        comparison.changes.add(&DEFAULT_CHANGED, &path.child("default"), effect).example = example;
        return;
    }

    let (before, after) = (Filling::when_null(*old, child), Filling::when_null(*new, child).as_known_to(*old));
    let is_refused = after == Filling::Null && !takes_null(new.schema);
    let was_refused = before == Filling::Null && !takes_null(old.schema);
    if (before != after || is_refused)
        && !was_refused
        && let Some(sketch) = resource_filled_with(comparison, &before)
    {
        let effect = if is_refused {
            format!("given as null {}, and now is refused, so such manifests fail", was(&before))
        } else {
            format!("given as null {}, so such manifests store something else", change(&before, &after))
        };
        let example = comparison.treated_differently(&sketch.giving(Value::Null));
        comparison.changes.add(&NULL_CHANGED, &path.child("nullable"), effect).example = example;
    }
}

/// A resource that was valid with the field filled in like this, unless there is none.
fn resource_filled_with<'a>(comparison: &Comparison<'a, '_>, filling: &Filling) -> Option<Sketch<'a>> {
    comparison.resource_with(match filling {
        Filling::Absent => JsonKinds::ABSENT,
        Filling::Null => JsonKinds::NULL,
        Filling::Default(_) => !JsonKinds::BLANK,
    })
}

/// How the filling changed. Of two defaults, only the parts that differ are shown.
fn change(before: &Filling, after: &Filling) -> String {
    let (Filling::Default(old), Filling::Default(new)) = (before, after) else {
        return format!("{}, and now {}", was(before), is(after));
    };
    let mut parts = Vec::new();
    collect_differences(&FieldPath::root(), Some(old), Some(new), &mut parts);
    if let [(field, Some(old), Some(new))] = &parts[..]
        && field.is_root()
    {
        let [old, new] = show_apart(old, new);
        return format!("became {old}, and now becomes {new}");
    }
    let described = parts.into_iter().map(|(field, old, new)| match (old, new) {
        (Some(old), Some(new)) => {
            let [old, new] = show_apart(old, new);
            format!("`{field}` is {new} instead of {old}")
        }
        (None, Some(new)) => format!("`{field}` is added as {}", show(new)),
        (old, None) => format!("`{field}` is no longer {}", show(old.unwrap_or(&Value::Null))),
    });
    format!("gets another default, in which {}", and_list(described))
}

type DifferingPart<'v> = (FieldPath, Option<&'v Value>, Option<&'v Value>);

fn collect_differences<'v>(
    field: &FieldPath,
    old: Option<&'v Value>,
    new: Option<&'v Value>,
    parts: &mut Vec<DifferingPart<'v>>,
) {
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                collect_differences(&field.field(name), old.get(name), new.get(name), parts);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                collect_differences(&field.index(index), old.get(index), new.get(index), parts);
            }
        }
        _ if old != new => parts.push((field.clone(), old, new)),
        _ => {}
    }
}

fn was(filling: &Filling) -> String {
    match filling {
        Filling::Absent => "was not stored".to_owned(),
        Filling::Null => "was stored as null".to_owned(),
        Filling::Default(value) => format!("became {}", show(value)),
    }
}

fn is(filling: &Filling) -> String {
    match filling {
        Filling::Absent => "is not stored".to_owned(),
        Filling::Null => "is stored as null".to_owned(),
        Filling::Default(value) => format!("becomes {}", show(value)),
    }
}
