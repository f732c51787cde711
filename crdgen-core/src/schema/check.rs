//! Checks: the schemas that the server allows inside `allOf`, `anyOf`, `oneOf` and `not`.
//!
//! A check has no `type`, and a null passes every check but one that has `enum` at its top.

use serde_json::{Map, Value, json};

use super::shape::{JsonKind, Limits, distinct, extend_distinct};

/// A schema that only validates. The empty one passes everything.
pub type Check = Map<String, Value>;

/// The check that has one keyword.
pub fn keyword(name: &str, value: impl Into<Value>) -> Check {
    Check::from_iter([(name.to_owned(), value.into())])
}

/// Passes nothing but null.
pub fn only_null() -> Check {
    not(Check::new())
}

pub fn not(check: Check) -> Check {
    keyword("not", check)
}

/// Passes every kind but `kind`: a bound applies to one kind only, so one that cannot be met refuses just that kind.
pub fn is_not(kind: JsonKind) -> Check {
    match kind.bounds() {
        Some(_) => of_limits(kind, &Limits::between(Some(1), Some(0))),
        None => not(is(kind)),
    }
}

/// Passes only `kind`.
pub fn is(kind: JsonKind) -> Check {
    match kind.bounds() {
        Some(_) => not(is_not(kind)),
        None => keyword("enum", json!([true, false])),
    }
}

/// Passes objects that have these members.
pub fn required<'a>(names: impl IntoIterator<Item = &'a String>) -> Check {
    let names: Vec<String> = names.into_iter().cloned().collect();
    if names.is_empty() { Check::new() } else { keyword("required", names) }
}

/// Passes objects whose member `name`, if they have it, passes `check`.
pub fn member(name: &str, check: Check) -> Check {
    if check.is_empty() { check } else { keyword("properties", keyword(name, check)) }
}

/// Passes objects that have the member `name` with a value that passes `check`.
pub fn has(name: &str, check: Check) -> Check {
    all([keyword("required", json!([name])), member(name, check)])
}

/// Passes objects whose member `name` is not null, if they have it.
pub fn not_null(name: &str) -> Check {
    not(has(name, only_null()))
}

/// Passes lists that have an item which passes `check`: not every item fails it.
pub fn some_item(check: Check) -> Check {
    not(keyword("items", not(check)))
}

/// Passes what any of `checks` does.
pub fn any(checks: impl IntoIterator<Item = Check>) -> Check {
    let mut checks = distinct(checks);
    match checks.len() {
        0 => only_null(),
        1 => checks.remove(0),
        _ if checks.iter().any(Check::is_empty) => Check::new(),
        _ => keyword("anyOf", checks),
    }
}

/// Passes what all of `checks` do.
pub fn all(checks: impl IntoIterator<Item = Check>) -> Check {
    let mut whole = Check::new();
    checks.into_iter().for_each(|check| add(&mut whole, check));
    whole
}

/// Makes `whole` also ask for `check`.
pub fn add(whole: &mut Check, check: Check) {
    let joins = |name: &str| matches!(name, "required" | "allOf" | "properties");
    if check.iter().any(|(name, value)| !joins(name) && whole.get(name).is_some_and(|own| own != value)) {
        return add(whole, keyword("allOf", vec![check]));
    }
    for (name, value) in check {
        match (whole.get_mut(&name), value) {
            (Some(Value::Array(own)), Value::Array(more)) => extend_distinct(own, more),
            (Some(Value::Object(own)), Value::Object(more)) if name == "properties" => {
                for (field, check) in more {
                    if let (Value::Object(own), Value::Object(check)) = (own.entry(field).or_insert(json!({})), check) {
                        add(own, check);
                    }
                }
            }
            (_, value) => drop(whole.insert(name, value)),
        }
    }
}

/// Makes `check` pass null, which `enum` refuses even when it lists it.
pub fn admit_null(check: &mut Check) {
    if let Some(values) = check.remove("enum") {
        add(check, keyword("allOf", vec![keyword("enum", values)]));
    }
}

/// Passes the values of `kind` that keep `limits`. A number's format is left out, since the server checks none.
pub fn of_limits(kind: JsonKind, limits: &Limits) -> Check {
    let mut check = Check::new();
    let ends = [(&limits.min, "exclusiveMinimum"), (&limits.max, "exclusiveMaximum")];
    for (name, (bound, exclusive)) in kind.bounds().into_iter().flatten().zip(ends) {
        if let Some(bound) = bound {
            check.insert(name.into(), bound.value.clone().into());
            check.extend(bound.exclusive.then(|| (exclusive.into(), true.into())));
        }
    }
    check.extend(limits.values.clone().map(|values| ("enum".into(), values.into())));
    check.extend(limits.format.clone().filter(|_| kind == JsonKind::String).map(|name| ("format".into(), name.into())));
    let whole = limits.whole.then(|| keyword("multipleOf", 1));
    all(std::iter::once(check).chain(limits.tests.iter().cloned()).chain(whole))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crd::Schema;

    fn passes(check: &Value, value: &Value) -> bool {
        crate::values::admits_default(Schema::new(check), value)
    }

    #[test]
    fn a_kind_test_passes_its_kind_alone() {
        for value in [json!(true), json!(0), json!(""), json!([]), json!({}), json!(1.5), json!("a"), json!([1])] {
            for kind in JsonKind::ALL {
                assert_eq!(passes(&is(kind).into(), &value), JsonKind::of(&value) == Some(kind), "{kind:?} {value}");
            }
        }
    }

    #[test]
    fn clashing_keywords_both_hold() {
        let both = Value::from(all([keyword("enum", json!([1, 2])), keyword("enum", json!([2, 3]))]));
        assert_eq!([1, 2, 3].map(|number| passes(&both, &number.into())), [false, true, false]);
    }
}
