//! Where two schemas of one field differ. It is worked out in one pass, so that no comparison above reads them again.

use std::collections::BTreeMap;

use crdgen_core::crd::{Child, JsonType, KubeVersion, ListType, Schema, Slot, StringFormat};
use crdgen_core::server::Validator;
use serde_json::Value;

use super::cel::cel_format;
use super::{Filling, JsonKinds, children, stored_child};

/// The keywords whose schemas are compared as children.
const NESTING: [&str; 3] = ["properties", "items", "additionalProperties"];

/// A field that the old and the new schema treat differently, going by their text.
pub struct Difference<'a> {
    /// `None` if the old schema pruned it.
    pub old: Option<Slot<'a>>,
    /// `None` if the new schema prunes it.
    pub new: Option<Slot<'a>>,
    /// What it became and now becomes when a request leaves it out, if that has changed.
    pub refilling: Option<(Filling, Filling)>,
    /// Whether some default is new or different under it.
    pub fills_inside: bool,
    /// Whether that changes a field that the old schema had, at or under it.
    pub changes_default: bool,
    /// Whether CEL sees the same value as another type, at or under it.
    pub retypes: bool,
    fields: BTreeMap<&'a str, Difference<'a>>,
    others: Option<Box<Difference<'a>>>,
    items: Option<Box<Difference<'a>>>,
}

impl<'a> Difference<'a> {
    /// `None` if the two treat every value alike.
    pub fn between(old: Option<Slot<'a>>, new: Option<Slot<'a>>) -> Option<Self> {
        let mut difference = Self {
            old,
            new,
            refilling: None,
            fills_inside: false,
            changes_default: false,
            retypes: false,
            fields: BTreeMap::new(),
            others: None,
            items: None,
        };
        match (old, new) {
            (None, None) => return None,
            (Some(old), Some(new)) if !old.is_described() && old.declaration == new.declaration => return None,
            (Some(old), Some(new)) => {
                difference.add_children(old, new);
                if difference.children().next().is_none() && have_same_keywords(old, new) {
                    return None;
                }
                difference.retypes |= old.is_described() && new.is_described() && CelType::of(old) != CelType::of(new);
            }
            _ => {}
        }
        if let Some(new) = new {
            let (before, after) = (old.map_or(Filling::Absent, Filling::when_left_out), Filling::when_left_out(new));
            difference.changes_default |= old.is_some_and(|old| after.as_known_to(old) != before);
            difference.refilling = Some((before, after)).filter(|(before, after)| before != after);
        }
        Some(difference)
    }

    fn add_children(&mut self, old: Slot<'a>, new: Slot<'a>) {
        let kinds = JsonKinds::typed(old.schema) & JsonKinds::typed(new.schema);
        for child in children(&[old, new]).filter(|child| kinds.meets(JsonKinds::holding(*child))) {
            let Some(inner) = Self::between(stored_child(old, child), stored_child(new, child)) else { continue };
            self.fills_inside |= inner.fills_inside || inner.refilling.is_some();
            self.changes_default |= inner.changes_default;
            self.retypes |= inner.retypes;
            match child {
                Child::Field(name) => _ = self.fields.insert(name, inner),
                Child::Other => self.others = Some(Box::new(inner)),
                Child::Item => self.items = Some(Box::new(inner)),
            }
        }
    }

    /// The children that differ.
    pub fn children(&self) -> impl Iterator<Item = (Child<'a>, &Difference<'a>)> {
        let fields = self.fields.iter().map(|(name, field)| (Child::Field(name), field));
        let others = self.others.as_deref().map(|others| (Child::Other, others));
        fields.chain(others).chain(self.items.as_deref().map(|items| (Child::Item, items)))
    }

    /// How `child` differs, if it does.
    pub fn child(&self, child: Child<'_>) -> Option<&Difference<'a>> {
        let is_named = |name: &str| {
            let names =
                |slot: Slot<'_>| slot.schema.property(name).is_some() || slot.built_in().property(name).is_some();
            self.old.is_some_and(names) || self.new.is_some_and(names)
        };
        match child {
            Child::Field(name) if is_named(name) => self.fields.get(name),
            Child::Field(_) | Child::Other => self.others.as_deref(),
            Child::Item => self.items.as_deref(),
        }
    }

    /// The value that it always has, if it is a new field with a default.
    pub fn new_default(&self) -> Option<&Value> {
        match &self.refilling {
            Some((_, Filling::Default(value))) if self.old.is_none() => Some(value),
            _ => None,
        }
    }
}

impl Filling {
    /// The same, without the fields that are new since `old`. A default that only gains those has not changed.
    pub fn as_known_to(&self, old: Slot<'_>) -> Filling {
        let mut filling = self.clone();
        if let Filling::Default(value @ (Value::Object(_) | Value::Array(_))) = &mut filling
            && old.is_described()
        {
            Validator::new(old.schema, KubeVersion::default()).prune(value);
        }
        filling
    }
}

fn have_same_keywords(old: Slot<'_>, new: Slot<'_>) -> bool {
    fn own_keywords(schema: Schema<'_>) -> impl Iterator<Item = (&String, &Value)> {
        let keywords = schema.value.as_object().into_iter().flatten();
        keywords.filter(|(keyword, argument)| !(argument.is_object() && NESTING.contains(&keyword.as_str())))
    }
    let is_within = |these, those: Schema<'_>| own_keywords(these).all(|(name, it)| those.value.get(name) == Some(it));
    let role = |slot: Slot<'_>| (slot.declaration, slot.is_resource(), slot.preserves_unknown_fields());
    role(old) == role(new) && is_within(old.schema, new.schema) && is_within(new.schema, old.schema)
}

/// What decides how CEL sees a value, beyond its kind of JSON.
#[derive(PartialEq)]
struct CelType {
    format: Option<StringFormat>,
    is_double: bool,
    is_map: bool,
    /// Sets and keyed lists are equal in any order.
    is_unordered: bool,
}

impl CelType {
    fn of(Slot { schema, .. }: Slot<'_>) -> Self {
        Self {
            format: cel_format(schema),
            is_double: schema.is(JsonType::Number),
            is_map: schema.values().is_some(),
            is_unordered: schema.list_type() != ListType::Atomic,
        }
    }
}
