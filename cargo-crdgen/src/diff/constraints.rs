//! Whether the values that were valid at one place still are. Each new check must follow from the old schema.

use std::collections::{BTreeSet, HashSet};

use crdgen_core::crd::{Child, JsonType, KubeVersion, Schema, SchemaPath};
use crdgen_core::server::Feature;
use serde_json::Value;

use super::fields::{Comparison, Pair};
use super::proof::{Conclusion, Filling, Formula, JsonKinds, Keyword, PlaceId, Prover, Question, Values, stored_child};
use super::rules::{self, ChangeRule};
use super::wording::{and_list, show};
use crate::finding::Level;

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

impl<'a> Comparison<'a, '_> {
    /// Whether `demand` is true of every valid value here, null aside.
    pub fn prove(&self, demand: impl FnOnce(&mut Question<'a, '_>, PlaceId) -> Formula) -> Conclusion {
        self.prover.prove(&self.route, |question, place| Formula::is(place, JsonKinds::BLANK) | demand(question, place))
    }

    /// Holds the old values to one keyword of the new schema, which is at `path`.
    fn keyword(&mut self, kind: &'static ChangeRule, new: Schema<'_>, keyword: Keyword, path: &SchemaPath, what: &str) {
        let conclusion = self.prove(|question, place| question.keyword(place, new, keyword));
        self.changes.demand(kind, &path.child(keyword.name()), what, conclusion);
    }
}

/// Compares the types. False if they are so far apart that there is no point in comparing more.
pub fn types(walk: &mut Comparison<'_, '_>, Pair { old, new, path, .. }: &Pair<'_>) -> bool {
    let (before, after) = (JsonKinds::typed(old.schema), JsonKinds::typed(new.schema));
    if before == after {
        return true;
    }
    let conclusion = walk.prove(|_, place| Formula::is(place, after));
    let holds = conclusion == Conclusion::Holds;
    let what = format!("was {} and is now {}", type_words(old.schema), type_words(new.schema));
    if old.is_described() {
        walk.changes.demand(&rules::TYPE_NARROWED, &path.child("type"), &what, conclusion);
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

fn type_words(schema: Schema<'_>) -> String {
    match schema.json_type() {
        _ if schema.is_int_or_string() => "an integer or string".to_owned(),
        Some(name @ (JsonType::Array | JsonType::Integer | JsonType::Object)) => format!("an {name}"),
        Some(name) => format!("a {name}"),
        None => "untyped".to_owned(),
    }
}

pub fn compare(walk: &mut Comparison<'_, '_>, pair: &Pair<'_>) {
    let Pair { old, new, path, .. } = pair;
    let known = walk.changes.list.len();
    required(walk, pair);
    choices(walk, old.schema, new.schema, path);
    limits(walk, old.schema, new.schema, path);
    let has_failed = walk.changes.list[known..].iter().any(|change| change.level == Level::Error);
    text(walk, old.schema, new.schema, path, has_failed);
    unions(walk, old.schema, new.schema, path);
}

fn required(walk: &mut Comparison<'_, '_>, Pair { old, new, path, .. }: &Pair<'_>) {
    let [before, after] = [old, new].map(|slot| slot.schema.required().collect::<BTreeSet<&str>>());
    for &name in after.difference(&before) {
        // A default fills the field in, and is judged on its own.
        let is_filled = stored_child(*new, Child::Field(name))
            .is_some_and(|field| Filling::when_left_out(field) != Filling::Absent);
        if !is_filled && walk.prove(|question, place| question.requires(place, name)) != Conclusion::Holds {
            let effect = "is now required, so manifests without it are refused";
            walk.changes.add(&rules::FIELD_REQUIRED, &Child::Field(name).schema_path(path), effect);
        }
    }
    for &name in before.difference(&after).filter(|name| new.schema.property(name).is_some()) {
        walk.changes.compatible(&Child::Field(name).schema_path(path), "is no longer required");
    }
}

/// The values that `schema` lists. A nullable field has them in an `allOf`, where they do not refuse null.
fn listed(schema: Schema<'_>) -> &[Value] {
    let holders = std::iter::once(schema).chain(schema.all_of());
    holders.map(Schema::choices).find(|values| !values.is_empty()).unwrap_or_default()
}

fn choices(walk: &mut Comparison<'_, '_>, old: Schema<'_>, new: Schema<'_>, path: &SchemaPath) {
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
    match walk.prove(|_, place| Formula::listed(place, after)) {
        Conclusion::Holds if gained.is_empty() || before.is_empty() => {}
        Conclusion::Holds => walk.changes.compatible(&path, format!("also takes {gained}")),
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

fn limits(walk: &mut Comparison<'_, '_>, old: Schema<'_>, new: Schema<'_>, path: &SchemaPath) {
    let mut limits = &Keyword::LIMITS[..];
    let end = |schema: Schema<'_>, keyword: Keyword| keyword.argument(schema).and_then(Value::as_f64);
    let range = (end(new, Keyword::Minimum), end(new, Keyword::Maximum));
    if let Some(&(name, least, most)) =
        RUST_INTEGERS.iter().find(|(_, least, most)| range == (Some(*least), Some(*most)))
        && old.maximum().is_none()
        && end(old, Keyword::Minimum) == Some(least).filter(|least| *least == 0.0)
        && !Keyword::Minimum.is_exclusive(new)
        && !Keyword::Maximum.is_exclusive(new)
    {
        let conclusion = walk.prove(|_, place| Formula::between(place, least, most));
        let what = format!("is now held to the range of `{name}`");
        walk.changes.demand(&rules::INTEGER_RANGE, &path.child("maximum"), &what, conclusion);
        limits = &Keyword::LIMITS[2..];
    }
    for &keyword in limits {
        if let Some(what) = difference(keyword.name(), written_limit(old, keyword), written_limit(new, keyword)) {
            walk.keyword(&rules::BOUND_TIGHTENED, new, keyword, path, &what);
        }
    }
}

/// The argument of one of [`Keyword::LIMITS`], spelled in one way however it is written.
fn written_limit(schema: Schema<'_>, keyword: Keyword) -> Option<String> {
    let argument = keyword.argument(schema)?;
    let exclusive = if keyword.is_exclusive(schema) { " (exclusive)" } else { "" };
    Some(match argument.as_i64() {
        Some(whole) => format!("{whole}{exclusive}"),
        None => format!("{}{exclusive}", argument.as_f64()?),
    })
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
fn text(walk: &mut Comparison<'_, '_>, old: Schema<'_>, new: Schema<'_>, path: &SchemaPath, has_failed: bool) {
    let changed = |keyword: &str, before: Option<&str>, after: Option<&str>| {
        let quoted = |text: &str| format!("`{text}`");
        match (before, after) {
            _ if before == after => None,
            (None, Some(text)) if text.len() > QUOTED_BYTES => Some(format!("gains a `{keyword}`")),
            (Some(a), Some(b)) if a.len().max(b.len()) > QUOTED_BYTES => Some(format!("changes its `{keyword}`")),
            _ => difference(keyword, before.map(quoted), after.map(quoted)),
        }
    };
    if let Some(what) = changed("pattern", old.pattern(), new.pattern()) {
        walk.keyword(&rules::PATTERN_NARROWED, new, Keyword::Pattern, path, &what);
    }
    // The same format can start to count when the type changes.
    let retyped =
        (new.format().is_some() && old.json_type() != new.json_type()).then(|| "keeps its `format`".to_owned());
    let Some(what) = changed("format", old.format(), new.format()).or(retyped) else { return };
    let conclusion = walk.prove(|question, place| question.keyword(place, new, Keyword::Format));
    if conclusion != Conclusion::Holds {
        // No value is known to fail a format, but a format that refused nothing would be pointless.
        let conclusion = if new.is(JsonType::String) {
            Conclusion::Fails(Some("a string of another form".into()))
        } else {
            conclusion
        };
        return walk.changes.demand(&rules::FORMAT_NARROWED, &path.child("format"), &what, conclusion);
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

fn fails_format_on(walk: &Comparison<'_, '_>, new: Schema<'_>, version: KubeVersion) -> bool {
    let demand = |question: &mut Question<'_, '_>, place| {
        Formula::is(place, JsonKinds::BLANK) | question.keyword(place, new, Keyword::Format)
    };
    Prover::new(version).prove(&walk.route, demand) != Conclusion::Holds
}

fn unions(walk: &mut Comparison<'_, '_>, old: Schema<'_>, new: Schema<'_>, path: &SchemaPath) {
    let known: HashSet<&Value> = old.all_of().map(|part| part.value).collect();
    // A list of values on its own is `choices`' business.
    let is_judged = |part: Schema<'_>| {
        let has_one_keyword = part.value.as_object().is_some_and(|keywords| keywords.len() == 1);
        has_one_keyword && !part.choices().is_empty() && part.choices() == listed(new)
    };
    let mut conclusions: Vec<(SchemaPath, Conclusion)> = Vec::new();
    for (index, part) in new.all_of().enumerate().filter(|(_, part)| !known.contains(part.value) && !is_judged(*part)) {
        conclusions
            .push((path.child("allOf").index(index), walk.prove(|question, place| question.branch(place, part))));
    }
    for keyword in [Keyword::AnyOf, Keyword::OneOf, Keyword::Not] {
        if keyword.argument(new).is_some() && keyword.argument(old) != keyword.argument(new) {
            let conclusion = walk.prove(|question, place| question.keyword(place, new, keyword));
            conclusions.push((path.child(keyword.name()), conclusion));
        }
    }
    // What a new variant adds is told by its fields and its tag.
    for (path, conclusion) in conclusions.into_iter().filter(|(_, conclusion)| *conclusion != Conclusion::Holds) {
        walk.changes.demand(&rules::UNION_NARROWED, &path, "changes what its variants demand", conclusion);
    }
}
