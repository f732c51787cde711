//! Structs, maps and enums of them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use super::{Limits, TypeShape, agreed};

/// A set of objects: those that have these fields and also suit one variant of each choice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    pub limits: Limits,
    pub fields: BTreeMap<String, Rc<TypeShape>>,
    pub required: BTreeSet<String>,
    pub rest: OtherMembers,
    pub keys: Option<Keys>,
    pub choices: Vec<Choice>,
    /// Groups of fields, in each of which exactly one is set.
    pub exactly_one_of: Vec<Vec<String>>,
    /// Its `x-kubernetes-map-type`.
    pub merge: Option<String>,
    /// Whether it is a whole Kubernetes resource.
    pub embedded: bool,
}

/// What becomes of a member that no field names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum OtherMembers {
    /// serde skips it, so the server may prune it.
    #[default]
    Ignored,
    /// serde fails on it, so the server must prune or refuse it.
    Denied,
    /// serde keeps it. `None` is any value.
    Kept(Option<Rc<TypeShape>>),
}

/// What a map's keys must be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keys {
    /// Strings that match this pattern.
    Matching(String),
    /// These strings.
    Listed(Vec<String>),
    /// Integers, of a Rust type whose schemars format may be known.
    Integers { signed: bool, format: Option<String> },
}

/// The variants of one enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub junction: Junction,
    pub variants: Vec<Rc<Object>>,
}

/// How many variants an object must suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Junction {
    /// Exactly one.
    One,
    /// At least one.
    Any,
    /// Something further out says which, so here the variants only lend their fields.
    Elsewhere,
}

impl Object {
    /// This object, its variants, their variants and so on.
    pub fn parts(&self) -> Vec<&Object> {
        let variants = self.choices.iter().flat_map(|choice| &choice.variants);
        std::iter::once(self).chain(variants.flat_map(|variant| variant.parts())).collect()
    }

    /// The names of the fields of all its [`parts`](Self::parts).
    pub fn names(&self) -> BTreeSet<&String> {
        self.parts().into_iter().flat_map(|part| part.fields.keys()).collect()
    }

    /// See [`TypeShape::change_all`].
    pub(super) fn change_members(&mut self, change: fn(&mut TypeShape)) {
        let others = match &mut self.rest {
            OtherMembers::Kept(values) => values.as_mut(),
            OtherMembers::Ignored | OtherMembers::Denied => None,
        };
        for member in self.fields.values_mut().chain(others) {
            Rc::make_mut(member).change_all(change);
        }
        for variant in self.choices.iter_mut().flat_map(|choice| &mut choice.variants) {
            Rc::make_mut(variant).change_members(change);
        }
    }

    /// Something that the object has itself, or else that all variants of a choice agree on.
    pub fn shared<T: PartialEq>(&self, get: fn(&Object) -> Option<T>) -> Option<T> {
        let of_choice = |choice: &Choice| agreed(choice.variants.iter().map(|variant| variant.shared(get))).flatten();
        get(self).or_else(|| self.choices.iter().find_map(of_choice))
    }

    /// The name of its only field, if that is required: the form of an externally tagged variant.
    pub fn sole_key(&self) -> Option<&String> {
        let name = self.fields.keys().next()?;
        let is_sole = self.fields.len() == 1 && self.choices.is_empty() && !matches!(self.rest, OtherMembers::Kept(_));
        (is_sole && self.required.contains(name)).then_some(name)
    }
}

impl Choice {
    /// The key of each variant, if the enum is externally tagged.
    pub fn keys(&self) -> Option<Vec<&String>> {
        let keys: Vec<&String> = self.variants.iter().map(|variant| variant.sole_key()).collect::<Option<_>>()?;
        let is_external = match &self.variants[..] {
            // Alone, a unit variant with a tag looks like a key. Only a key's object is closed.
            [only] => only.rest == OtherMembers::Denied || only.fields.values().all(|field| field.words().is_none()),
            _ => keys.iter().collect::<BTreeSet<_>>().len() == keys.len(),
        };
        (self.junction == Junction::One && is_external).then_some(keys)
    }

    /// The field that tells the variants apart, and its values in each, if there is one.
    pub fn tag(&self) -> Option<(&String, Vec<Vec<Value>>)> {
        let candidates = self.variants.first()?.required.iter().filter_map(|name| {
            let words =
                |variant: &Rc<Object>| variant.fields.get(name).filter(|_| variant.required.contains(name))?.words();
            let values: Vec<Vec<Value>> = self.variants.iter().map(words).collect::<Option<_>>()?;
            let mut seen = BTreeSet::new();
            values.iter().flatten().all(|value| seen.insert(value.as_str())).then(|| (name, values.clone()))
        });
        candidates.min_by_key(|(_, values)| values.iter().map(Vec::len).sum::<usize>())
    }
}
