//! Whether the values that were valid at one place still are. Each new check must follow from the old schema.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::fields::{Pair, Walk};
use super::proof::{Formula, Kinds, PlaceId, Problem, Prover, Verdict};
use super::rules::{self, Kind};
use super::slot::{Filling, Key, Slot, list};
use super::values::Values;
use super::wording::{and_list, show};
use crate::finding::Level;
use crdgen_core::crd::{INT_OR_STRING, strings};
use crdgen_core::crd::{KubeVersion, SchemaPath};
use crdgen_core::server::Feature;

/// Keywords that limit a value, each with the keyword that modifies it, if any.
const LIMITS: [(&str, &str); 9] = [
    ("minimum", "exclusiveMinimum"),
    ("maximum", "exclusiveMaximum"),
    ("multipleOf", ""),
    ("minLength", ""),
    ("maxLength", ""),
    ("minItems", ""),
    ("maxItems", ""),
    ("minProperties", ""),
    ("maxProperties", ""),
];

/// The longest pattern that a message quotes. The example of a refused string says more than a longer one would.
const QUOTED_BYTES: usize = 40;

/// The Rust integers whose whole range a schema can state.
const RUST_INTEGERS: [(&str, f64, f64); 6] = [
    ("i8", i8::MIN as f64, i8::MAX as f64),
    ("u8", 0.0, u8::MAX as f64),
    ("i16", i16::MIN as f64, i16::MAX as f64),
    ("u16", 0.0, u16::MAX as f64),
    ("i32", i32::MIN as f64, i32::MAX as f64),
    ("u32", 0.0, u32::MAX as f64),
];

impl<'a> Walk<'a, '_> {
    /// Whether `demand` is true of every valid value here, null aside.
    pub fn prove(&self, demand: impl FnOnce(&mut Problem<'a, '_>, PlaceId) -> Formula) -> Verdict {
        self.prover.prove(&self.trail, |problem, place| Formula::is(place, Kinds::BLANK) | demand(problem, place))
    }

    /// Holds the old values to one keyword of the new schema, which is at `path`.
    fn keyword(&mut self, kind: &'static Kind, new: &Value, keyword: &str, path: &SchemaPath, what: &str) {
        let verdict = self.prove(|problem, place| problem.keyword(place, new, keyword));
        self.changes.demand(kind, &path.child(keyword), what, verdict);
    }
}

/// Compares the types. False if they are so far apart that there is no point in comparing more.
pub fn types(walk: &mut Walk<'_, '_>, Pair { old, new, path, .. }: &Pair<'_>) -> bool {
    let (before, after) = (Kinds::typed(old.schema), Kinds::typed(new.schema));
    if before == after {
        return true;
    }
    let verdict = walk.prove(|_, place| Formula::is(place, after));
    let holds = verdict == Verdict::Holds;
    let what = format!("was {} and is now {}", type_words(old.schema), type_words(new.schema));
    if old.is_written() {
        walk.changes.demand(&rules::TYPE_NARROWED, &path.child("type"), &what, verdict);
    } else if !holds {
        let effect = format!(
            "is now {} where undeclared values were kept, so manifests that already set it to anything else are refused",
            type_words(new.schema)
        );
        walk.changes.add(&rules::TYPE_NARROWED, &path.child("type"), effect).help =
            Some("choose a name that no manifest uses, and waive this".to_owned());
    }
    holds
}

fn type_words(schema: &Value) -> String {
    match schema["type"].as_str() {
        _ if schema[INT_OR_STRING] == true => "an integer or string".to_owned(),
        Some(name) if name.starts_with(['a', 'i', 'o']) => format!("an {name}"),
        Some(name) => format!("a {name}"),
        None => "untyped".to_owned(),
    }
}

pub fn compare(walk: &mut Walk<'_, '_>, pair: &Pair<'_>) {
    let Pair { old, new, path, .. } = pair;
    let known = walk.changes.list.len();
    required(walk, pair);
    choices(walk, old.schema, new.schema, path);
    limits(walk, old.schema, new.schema, path);
    let has_failed = walk.changes.list[known..].iter().any(|change| change.level == Level::Error);
    text(walk, old.schema, new.schema, path, has_failed);
    unions(walk, old.schema, new.schema, path);
}

fn required(walk: &mut Walk<'_, '_>, Pair { old, new, path, .. }: &Pair<'_>) {
    let [before, after] = [old, new].map(|slot| strings(&slot.schema["required"]).collect::<BTreeSet<&str>>());
    for &name in after.difference(&before) {
        // A default fills the field in, and is judged on its own.
        let is_filled = new.child(Key::Field(name)).is_some_and(|field| field.when_left_out() != Filling::Absent);
        if !is_filled && walk.prove(|problem, place| problem.requires(place, name)) != Verdict::Holds {
            let effect = "is now required, so manifests without it are refused";
            walk.changes.add(&rules::FIELD_REQUIRED, &Slot::path_of(path, Key::Field(name)), effect);
        }
    }
    for &name in before.difference(&after).filter(|name| new.schema["properties"].get(name).is_some()) {
        walk.changes.compatible(&Slot::path_of(path, Key::Field(name)), "is no longer required");
    }
}

/// The values that `schema` lists. A nullable field has them in an `allOf`, where they do not refuse null.
fn listed(schema: &Value) -> &[Value] {
    let holders = std::iter::once(schema).chain(list(schema, "allOf"));
    holders.map(|holder| list(holder, "enum")).find(|values| !values.is_empty()).unwrap_or_default()
}

fn choices(walk: &mut Walk<'_, '_>, old: &Value, new: &Value, path: &SchemaPath) {
    let (before, after) = (listed(old), listed(new));
    let only_in = |these: &[Value], those: &[Value]| {
        let those = Values::new(those);
        and_list(Values::new(these).list().iter().filter(|one| !one.is_null() && !those.contains(one)).map(show))
    };
    if before == after {
        return;
    }
    let path = path.child("enum");
    if after.is_empty() {
        return walk.changes.compatible(&path, "is no longer limited to listed values");
    }
    let (lost, gained) = (only_in(before, after), only_in(after, before));
    let as_keyword = serde_json::json!({"enum": after});
    match walk.prove(|problem, place| problem.keyword(place, &as_keyword, "enum")) {
        Verdict::Holds if gained.is_empty() || before.is_empty() => {}
        Verdict::Holds => walk.changes.compatible(&path, format!("also takes {gained}")),
        _ if before.is_empty() => {
            let effect = format!("now takes only {gained}, so manifests with any other value are refused");
            walk.changes.add(&rules::ENUM_NARROWED, &path, effect);
        }
        _ => {
            let effect = format!("no longer takes {lost}, so manifests with such a value are refused");
            walk.changes.add(&rules::ENUM_NARROWED, &path, effect);
        }
    }
}

fn limits(walk: &mut Walk<'_, '_>, old: &Value, new: &Value, path: &SchemaPath) {
    let mut limits = &LIMITS[..];
    let range = (new["minimum"].as_f64(), new["maximum"].as_f64());
    if let Some(&(name, least, most)) =
        RUST_INTEGERS.iter().find(|(_, least, most)| range == (Some(*least), Some(*most)))
        && old["maximum"].is_null()
        && old["minimum"].as_f64() == Some(least).filter(|least| *least == 0.0)
        && !["exclusiveMinimum", "exclusiveMaximum"].iter().any(|keyword| new[keyword] == true)
    {
        let verdict = walk.prove(|_, place| Problem::between(place, least, most));
        let what = format!("is now held to the range of `{name}`");
        walk.changes.demand(&rules::INTEGER_RANGE, &path.child("maximum"), &what, verdict);
        limits = &LIMITS[2..];
    }
    for &(keyword, exclusive) in limits {
        let written = |schema: &Value| {
            let exclusive = if schema[exclusive] == true { " (exclusive)" } else { "" };
            let whole = schema[keyword].as_i64().map(|number| number.to_string());
            whole.or(schema[keyword].as_f64().map(|number| number.to_string())).map(|number| number + exclusive)
        };
        if let Some(what) = difference(keyword, written(old), written(new)) {
            walk.keyword(&rules::BOUND_TIGHTENED, new, keyword, path, &what);
        }
    }
}

/// How a keyword changed, unless it did not.
fn difference(keyword: &str, before: Option<String>, after: Option<String>) -> Option<String> {
    match (before, after) {
        (Some(before), Some(after)) if before != after => {
            Some(format!("changes its `{keyword}` from {before} to {after}"))
        }
        (None, Some(after)) => Some(format!("gains a `{keyword}` of {after}")),
        (Some(_), None) => Some(format!("no longer has a `{keyword}`")),
        _ => None,
    }
}

/// Patterns and formats.
fn text(walk: &mut Walk<'_, '_>, old: &Value, new: &Value, path: &SchemaPath, has_failed: bool) {
    let changed = |keyword: &str| {
        let [before, after] = [old, new].map(|schema| schema[keyword].as_str().filter(|text| !text.is_empty()));
        let quoted = |text: &str| format!("`{text}`");
        match (before, after) {
            _ if before == after => None,
            (None, Some(text)) if text.len() > QUOTED_BYTES => Some(format!("gains a `{keyword}`")),
            (Some(a), Some(b)) if a.len().max(b.len()) > QUOTED_BYTES => Some(format!("changes its `{keyword}`")),
            _ => difference(keyword, before.map(quoted), after.map(quoted)),
        }
    };
    if let Some(what) = changed("pattern") {
        walk.keyword(&rules::PATTERN_NARROWED, new, "pattern", path, &what);
    }
    // The same format can start to count when the type changes.
    let retyped = (new["format"].is_string() && old["type"] != new["type"]).then(|| "keeps its `format`".to_owned());
    let Some(what) = changed("format").or(retyped) else { return };
    let verdict = walk.prove(|problem, place| problem.keyword(place, new, "format"));
    if verdict != Verdict::Holds {
        // No value is known to fail a format, but a format that refused nothing would be pointless.
        let verdict =
            if new["type"] == "string" { Verdict::Fails(Some("a string of another form".into())) } else { verdict };
        return walk.changes.demand(&rules::FORMAT_NARROWED, &path.child("format"), &what, verdict);
    }
    let checks_all = Feature::NumericFormats.since().max(Feature::NameFormats.since());
    if !has_failed && walk.prover.version < checks_all && fails_format_on(walk, new, checks_all) {
        let effect = format!(
            "{what}, so manifests with other values are refused by later servers, though not by {}",
            walk.prover.version
        );
        walk.changes.add(&rules::FORMAT_NARROWED, &path.child("format"), effect).level = Level::Warning;
    }
}

fn fails_format_on(walk: &Walk<'_, '_>, new: &Value, version: KubeVersion) -> bool {
    let demand =
        |problem: &mut Problem<'_, '_>, place| Formula::is(place, Kinds::BLANK) | problem.keyword(place, new, "format");
    Prover::new(version).prove(&walk.trail, demand) != Verdict::Holds
}

fn unions(walk: &mut Walk<'_, '_>, old: &Value, new: &Value, path: &SchemaPath) {
    let known: HashSet<&Value> = list(old, "allOf").iter().collect();
    // A list of values on its own is `choices`' business.
    let is_judged = |part: &Value| {
        part.as_object().is_some_and(|part| part.len() == 1)
            && list(part, "enum") == listed(new)
            && !listed(new).is_empty()
    };
    let parts = list(new, "allOf").iter().enumerate().filter(|(_, part)| !known.contains(part) && !is_judged(part));
    let mut verdicts: Vec<(SchemaPath, Verdict)> = parts
        .map(|(index, part)| {
            (path.child("allOf").index(index), walk.prove(|problem, place| problem.branch(place, part)))
        })
        .collect();
    for keyword in
        ["anyOf", "oneOf", "not"].into_iter().filter(|keyword| !new[keyword].is_null() && old[keyword] != new[keyword])
    {
        verdicts.push((path.child(keyword), walk.prove(|problem, place| problem.keyword(place, new, keyword))));
    }
    // What a new variant adds is told by its fields and its tag.
    for (path, verdict) in verdicts.into_iter().filter(|(_, verdict)| *verdict != Verdict::Holds) {
        walk.changes.demand(&rules::UNION_NARROWED, &path, "changes what its variants demand", verdict);
    }
}
