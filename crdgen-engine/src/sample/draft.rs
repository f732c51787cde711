//! Builds a value from a schema's keywords. It knows nothing of CEL, except in choosing the keys of a map.

use std::cell::{Cell, LazyCell};
use std::collections::{BTreeSet, HashSet};

use crdgen_core::crd::{JsonType, KubeVersion, ListType, Schema, Slot};
use crdgen_core::server::Validator;
use serde_json::{Map, Value, json};

use super::demand::{Want, Wishes};
use super::mentions::Mentions;
use super::{scalars, texts};

/// The most values that one draft may build, those of abandoned branches included.
const MAX_STEPS: usize = 20_000;
/// The most items or members that are made to meet a least count.
const MAX_FILLED: i64 = 256;

/// Whether `value` meets the keywords of `schema`. Its CEL rules are not run.
pub fn fits(schema: Schema<'_>, value: &Value) -> bool {
    fit_test(schema)(value)
}

/// [`fits`], for many values and one schema.
pub fn fit_test(schema: Schema<'_>) -> impl Fn(&Value) -> bool {
    let validator = LazyCell::new(move || Validator::new(schema, KubeVersion::default()));
    move |value| validator.validate(value).is_stored()
}

/// Different values that [fit](fits) `schema`: the plainest first, then each choice, branch and edge.
pub fn candidates(schema: Schema<'_>) -> Vec<Value> {
    let (no_wishes, parts) = (Wishes::default(), conjuncts([schema]));
    let task = Task::new(Slot::value(schema), &no_wishes);
    let mut values: Vec<Value> = scalars::given(&parts).into_iter().cloned().collect();
    let is_closed = parts.iter().any(|part| !part.choices().is_empty());
    for kind in types(&task, &parts).into_iter().filter(|_| !is_closed) {
        if kind.is_scalar() {
            values.extend(scalars::of_type(kind, &parts));
            continue;
        }
        let drafter = Drafter::new();
        let branches = parts.iter().flat_map(|part| part.any_of().chain(part.one_of()));
        for chosen in [Schema::EMPTY].into_iter().chain(branches) {
            let parts = conjuncts([schema, chosen]);
            values.extend((0..3).filter_map(|variation| drafter.container(kind, &Task { variation, ..task }, &parts)));
        }
        if kind == JsonType::Array {
            values.extend((0..=2).map(|length| drafter.list_of(length, &task, &parts)));
        } else if let Some((entry, key)) = schema.values().and_then(|entry| Some((entry, keys(schema).next()?))) {
            values.push(json!({key: nth_value(Slot::value(entry), 0)}));
        }
    }
    if schema.is_nullable() {
        values.push(Value::Null);
    }
    let (mut seen, is_fit) = (HashSet::new(), fit_test(schema));
    values.retain(|value| seen.insert(value.clone()) && is_fit(value));
    values
}

/// A small value for `slot`. Each `variation` gives another, as far as its required parts allow.
pub fn nth_value(slot: Slot<'_>, variation: usize) -> Value {
    Drafter::new().build(&Task { variation, ..Task::new(slot, &Wishes::default()) }, Vec::new())
}

/// Keys for the entries of a map, which its CEL rules accept. If they accept none, the plainest key.
pub fn keys(map: Schema<'_>) -> impl Iterator<Item = String> {
    let mentioned = Mentions::of(map.rules()).texts;
    let usual = [texts::PLAIN].iter().chain(texts::COMMON).map(|key| (*key).to_owned());
    let judge = (map.rules().len() > 0).then(|| {
        let entry = nth_value(Slot::value(map.values().unwrap_or(Schema::EMPTY)), 0);
        (Validator::new(map, KubeVersion::default()), entry)
    });
    let is_accepted = move |key: &String| {
        let has_room = map.property(key).is_none();
        has_room && judge.as_ref().is_none_or(|(validator, entry)| validator.admit(&json!({key: entry})).is_stored())
    };
    let mut accepted =
        usual.clone().take(1).chain(mentioned).chain(usual.clone().skip(1)).filter(is_accepted).peekable();
    let fallback = if accepted.peek().is_none() { usize::MAX } else { 0 };
    accepted.chain(usual.take(fallback))
}

/// One value to build.
#[derive(Clone, Copy)]
struct Task<'t> {
    slot: Slot<'t>,
    wishes: &'t Wishes<'t>,
    /// A value to stay close to, or null.
    like: &'t Value,
    /// Whether to keep the optional members of `like`.
    keeps_members: bool,
    /// How many fitting scalars to pass over, so that the items of a list differ.
    variation: usize,
}

impl<'t> Task<'t> {
    fn new(slot: Slot<'t>, wishes: &'t Wishes<'t>) -> Self {
        Self { slot, wishes, like: &Value::Null, keeps_members: true, variation: 0 }
    }
}

/// An `anyOf` or a `oneOf`, by the position of its schema among the parts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Junctor {
    AnyOf(usize),
    OneOf(usize),
}

pub(super) struct Drafter {
    steps: Cell<usize>,
    no_wishes: Wishes<'static>,
}

impl Drafter {
    pub fn new() -> Self {
        Self { steps: Cell::new(0), no_wishes: Wishes::default() }
    }

    /// A value that grants `wishes`, fits `slot` if it can, and is otherwise like `like`.
    pub fn value(&self, slot: Slot<'_>, wishes: &Wishes<'_>, like: &Value) -> Value {
        self.build(&Task { like, ..Task::new(slot, wishes) }, Vec::new())
    }

    /// `checks` are what the chosen branches of the value's ancestors say of it.
    fn build<'t>(&self, task: &Task<'t>, checks: Vec<Schema<'t>>) -> Value {
        self.steps.set(self.steps.get() + 1);
        let mut task = *task;
        if let Some(Want::Value(value)) = task.wishes.want {
            task.like = value;
            if !task.wishes.reaches_inside() {
                return value.clone();
            }
        }
        let is_free = !task.wishes.reaches_inside();
        if is_free && !task.like.is_null() && checks.iter().all(|check| fits(*check, task.like)) {
            return task.like.clone();
        }
        if self.steps.get() > MAX_STEPS {
            return Value::Null;
        }

        let parts = conjuncts([task.slot.schema].into_iter().chain(checks));
        let tests: Vec<_> = parts.iter().map(|part| fit_test(*part)).collect();
        let is_fit = |value: &Value| tests.iter().all(|is_fit| is_fit(value));
        let types = types(&task, &parts);
        if is_free {
            let given = scalars::given(&parts).into_iter().cloned();
            // A default that is a list or an object is often empty, and an example of one is seldom small.
            let is_closed = parts.iter().any(|part| !part.choices().is_empty());
            let given = given.filter(|value| is_closed || !(value.is_object() || value.is_array()));
            let leading = types.iter().take_while(|kind| kind.is_scalar() && !is_closed);
            let scalars = given.chain(leading.flat_map(|kind| scalars::of_type(*kind, &parts)));
            let mut seen = HashSet::new();
            let fitting = scalars.filter(|value| seen.insert(value.clone()) && is_fit(value));
            if let Some(scalar) = fitting.take(task.variation + 1).last() {
                return scalar;
            }
        }
        let of_type = |kind: &JsonType| match kind {
            JsonType::Array | JsonType::Object => self.container(*kind, &task, &parts),
            _ => scalars::of_type(*kind, &parts).find(is_fit),
        };
        types.iter().find_map(of_type).unwrap_or_else(|| match types[0] {
            kind @ (JsonType::Array | JsonType::Object) => self.assemble(kind, &task, &parts),
            _ if task.slot.schema.is_nullable() => Value::Null,
            kind => scalars::of_type(kind, &parts).next().unwrap_or_default(),
        })
    }

    /// A list or an object that meets the junctors of `parts`.
    fn container<'t>(&self, kind: JsonType, task: &Task<'t>, parts: &[Schema<'t>]) -> Option<Value> {
        let kept = self.choose_branches(kind, task, parts, &[]);
        if kept.is_none() && task.like.is_object() {
            return self.choose_branches(kind, &Task { keeps_members: false, ..*task }, parts, &[]);
        }
        kept
    }

    /// Builds the value, and then tries each branch of the first junctor that it does not meet.
    fn choose_branches<'t>(
        &self,
        kind: JsonType,
        task: &Task<'t>,
        parts: &[Schema<'t>],
        decided: &[Junctor],
    ) -> Option<Value> {
        let value = self.assemble(kind, task, parts);
        let Some((junctor, branches)) = unmet_junctor(parts, &value) else {
            let is_negated = parts.iter().filter_map(|part| part.negated()).any(|negated| fits(negated, &value));
            return (!is_negated).then_some(value);
        };
        self.steps.set(self.steps.get() + branches.len());
        if decided.contains(&junctor) || self.steps.get() > MAX_STEPS {
            return None;
        }
        let decided = [decided, &[junctor]].concat();
        let with = |branch: Schema<'t>| [parts, &conjuncts([branch])].concat();
        branches.into_iter().find_map(|branch| self.choose_branches(kind, task, &with(branch), &decided))
    }

    fn assemble<'t>(&self, kind: JsonType, task: &Task<'t>, parts: &[Schema<'t>]) -> Value {
        if kind == JsonType::Object {
            return self.object(task, parts);
        }
        let least = parts.iter().filter_map(|part| part.item_count().min).max().unwrap_or(0).clamp(0, MAX_FILLED);
        let mut length = task.like.as_array().map_or(0, Vec::len).max(least as usize);
        for (index, wishes) in &task.wishes.items {
            length = if wishes.is_absent() { length.min(*index) } else { length.max(index + 1) };
        }
        self.list_of(length, task, parts)
    }

    fn list_of<'t>(&self, length: usize, task: &Task<'t>, parts: &[Schema<'t>]) -> Value {
        let list = task.slot.schema;
        let keyed = json!({"required": list.list_keys().collect::<Vec<&str>>()});
        let item = |index: usize| {
            let mut checks: Vec<Schema> = parts[1..].iter().filter_map(|part| part.items()).collect();
            if list.list_type() == ListType::Map && index > 0 {
                checks.push(Schema::new(&keyed));
            }
            let wishes = task.wishes.items.get(&index).unwrap_or(&self.no_wishes);
            let variation = task.variation + index;
            self.build(&Task { like: &task.like[index], variation, ..Task::new(task.slot.item(), wishes) }, checks)
        };
        (0..length).map(item).collect()
    }

    fn object<'t>(&self, task: &Task<'t>, parts: &[Schema<'t>]) -> Value {
        let type_meta =
            if task.slot.is_resource() { json!({"apiVersion": "v1", "kind": "Example"}) } else { json!({}) };
        let mut members = Map::new();
        for name in member_names(task, parts) {
            let slot = task.slot.field(&name).unwrap_or(Slot::value(Schema::EMPTY));
            let wishes = task.wishes.members.get(name.as_str()).unwrap_or(&self.no_wishes);
            let usual = type_meta.get(&name).filter(|usual| fits(slot.schema, usual));
            let like = task.like.get(&name).or(usual).unwrap_or(&Value::Null);
            let value =
                if task.like.get(&name) == Some(&Value::Null) && wishes.want.is_none() && !wishes.reaches_inside() {
                    Value::Null
                } else {
                    let checks = parts[1..].iter().filter_map(|part| part.member(&name)).collect();
                    self.build(&Task { like, variation: task.variation, ..Task::new(slot, wishes) }, checks)
                };
            members.insert(name, value);
        }
        members.into()
    }
}

/// The members that an object is given: those that are required, wished for or kept, and enough others.
fn member_names(task: &Task<'_>, parts: &[Schema<'_>]) -> BTreeSet<String> {
    let mut names: BTreeSet<String> = parts.iter().flat_map(|part| part.required()).map(str::to_owned).collect();
    if task.slot.is_resource() {
        names.extend(["apiVersion", "kind"].map(str::to_owned));
    }
    if let Some(like) = task.like.as_object().filter(|_| task.keeps_members) {
        names.extend(like.keys().cloned());
    }
    names.extend(task.wishes.members.keys().map(|name| (*name).to_owned()));
    let is_allowed = |name: &String| !task.wishes.members.get(name.as_str()).is_some_and(Wishes::is_absent);
    names.retain(is_allowed);

    let least = parts.iter().filter_map(|part| part.member_count().min).max().unwrap_or(0).clamp(0, MAX_FILLED);
    if names.len() < least as usize {
        let schema = task.slot.schema;
        let is_open = schema.values().is_some() || task.slot.preserves_unknown_fields();
        let entries = is_open.then(|| keys(schema)).into_iter().flatten();
        let mut spare = schema.properties().map(|(name, _)| name.to_owned()).chain(entries).filter(is_allowed);
        while names.len() < least as usize
            && let Some(name) = spare.next()
        {
            names.insert(name);
        }
    }
    names
}

/// `schemas`, and the branches of their `allOf`s.
fn conjuncts<'s>(schemas: impl IntoIterator<Item = Schema<'s>>) -> Vec<Schema<'s>> {
    let mut parts = Vec::new();
    for schema in schemas {
        parts.push(schema);
        parts.extend(conjuncts(schema.all_of().collect::<Vec<Schema>>()));
    }
    parts
}

/// The first junctor that `value` does not meet, with its branches.
fn unmet_junctor<'s>(parts: &[Schema<'s>], value: &Value) -> Option<(Junctor, Vec<Schema<'s>>)> {
    for (position, part) in parts.iter().enumerate() {
        if part.any_of().len() > 0 && !part.any_of().any(|branch| fits(branch, value)) {
            return Some((Junctor::AnyOf(position), part.any_of().collect()));
        }
        if part.one_of().len() > 0 && part.one_of().filter(|branch| fits(*branch, value)).count() != 1 {
            return Some((Junctor::OneOf(position), part.one_of().collect()));
        }
    }
    None
}

/// The types that the value may have, the likeliest first. There is at least one.
fn types(task: &Task<'_>, parts: &[Schema<'_>]) -> Vec<JsonType> {
    use JsonType::{Array, Boolean, Integer, Number, Object, String};

    let schema = task.slot.schema;
    if !task.wishes.members.is_empty() {
        vec![Object]
    } else if !task.wishes.items.is_empty() {
        vec![Array]
    } else if schema.is_int_or_string() {
        vec![Integer, String]
    } else if let Some(declared) = schema.json_type() {
        vec![declared]
    } else if schema.has_properties() || schema.values().is_some() {
        vec![Object, String, Integer, Number, Boolean, Array]
    } else if parts.iter().any(|part| part.items().is_some()) {
        vec![Array, String, Integer, Number, Boolean, Object]
    } else {
        vec![String, Integer, Number, Boolean, Object, Array]
    }
}
