//! Types nested at random while the test runs.
//!
//! Each layer is a real derived type over the slots [`A`] and [`B`], and a slot stands for whichever type is being tried.
//! So both the schema and the verdict on a value come from the real schemars and serde.

mod layers;
mod values;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use fastrand::Rng;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use self::layers::{LEAVES, Layer, NESTING};
use super::subject::{Subject, reads, resource};

/// A layer and what is in its slots.
pub struct Type {
    layer: &'static Layer,
    slots: Vec<Rc<Type>>,
    /// As Rust would spell it.
    pub name: String,
}

thread_local! {
    /// The types whose layers are at work, outermost first.
    static AT_WORK: RefCell<Vec<Rc<Type>>> = const { RefCell::new(Vec::new()) };
    /// Whether a value is being read. A slot answers none of the derive's questions, or it would pass for a `Value`.
    static IS_READING: Cell<bool> = const { Cell::new(false) };
}

impl Type {
    /// A type of at most `depth` nested layers.
    pub fn random(random: &mut Rng, depth: usize) -> Rc<Type> {
        let layers = if depth == 0 || random.u8(..8) == 0 { LEAVES } else { NESTING };
        let layer = &layers[random.usize(..layers.len())];
        let count = layer.name.split(|c: char| !c.is_alphabetic()).filter(|word| ["A", "B"].contains(word)).count();
        let slots: Vec<Rc<Type>> = (0..count).map(|_| Type::random(random, depth.saturating_sub(1))).collect();
        let pieces = layer.name.split_inclusive(['<', ' ', '(', ',', '>', ')', '[', ';']);
        let spell = |piece: &str| match piece.split_at_checked(1) {
            Some((slot @ ("A" | "B"), rest)) if rest.len() == 1 => slots[usize::from(slot == "B")].name.clone() + rest,
            _ => piece.to_owned(),
        };
        Rc::new(Type { layer, name: pieces.map(spell).collect(), slots })
    }

    fn at_work<R>(self: &Rc<Self>, work: impl FnOnce() -> R) -> R {
        AT_WORK.with_borrow_mut(|types| types.push(self.clone()));
        let result = work();
        AT_WORK.with_borrow_mut(Vec::pop);
        result
    }

    /// Runs `work` with this type in the slot [`A`].
    fn in_slot<R>(self: &Rc<Self>, work: impl FnOnce() -> R) -> R {
        Rc::new(Type { layer: self.layer, slots: vec![self.clone()], name: String::new() }).at_work(work)
    }

    pub fn subject(self: &Rc<Self>) -> Subject {
        self.in_slot(Subject::of::<A>)
    }

    pub fn reads(self: &Rc<Self>, resource: &Value) -> bool {
        IS_READING.set(true);
        let is_read = self.in_slot(|| reads::<A>(resource));
        IS_READING.set(false);
        is_read
    }

    /// Resources that are valid under schemars' schema and that serde reads, from `tries` tries.
    pub fn good(self: &Rc<Self>, subject: &Subject, random: &mut Rng, tries: usize) -> Vec<Value> {
        let validator = jsonschema::draft202012::new(&subject.raw).expect("schemars writes valid schemas");
        let tries = (0..tries).map(|_| values::suiting(&subject.raw, &subject.raw, random, 0));
        tries.filter(|resource| validator.is_valid(resource) && self.reads(resource)).collect()
    }
}

/// `good` with one part of its value changed.
pub fn spoiled(good: &Value, random: &mut Rng) -> Value {
    let mut value = good["spec"]["value"].clone();
    values::spoil(&mut value, random);
    resource(&value)
}

pub struct Slot<const N: usize>;
pub type A = Slot<0>;
pub type B = Slot<1>;

impl<const N: usize> Slot<N> {
    fn content() -> Rc<Type> {
        AT_WORK.with_borrow(|types| types.last().expect("a type at work").slots[N].clone())
    }
}

impl<const N: usize> JsonSchema for Slot<N> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Self::content().name.clone().into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let content = Self::content();
        content.at_work(|| (content.layer.schema)(generator))
    }
}

impl<'de, const N: usize> Deserialize<'de> for Slot<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !IS_READING.get() {
            return Err(serde::de::Error::custom("a slot is not being read"));
        }
        let (content, text) = (Self::content(), Value::deserialize(deserializer)?.to_string());
        let is_read = content.at_work(|| (content.layer.reads)(&text));
        is_read.then_some(Slot).ok_or_else(|| serde::de::Error::custom("the slot's type does not read it"))
    }
}
