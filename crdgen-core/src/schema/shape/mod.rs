//! The set of JSON values that a Rust type reads, in a form that can be intersected and joined.
//!
//! A [`TypeShape`] keeps each JSON kind apart, so a union of different kinds loses nothing, and keeps an object's variants
//! as a list of choices, so flattening many enums adds their sizes and does not multiply them.

mod about;
mod aliases;
mod kind;
mod limits;
mod object;

use std::rc::Rc;

use serde_json::Value;

pub use about::About;
pub use aliases::Aliases;
pub use kind::JsonKind;
pub use limits::{Limits, RangeEnd};
pub use object::{Choice, Junction, Keys, Object, OtherMembers};

use super::rule::CelRule;

/// A set of JSON values. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TypeShape {
    pub null: bool,
    /// The alternatives for each of [`JsonKind::SCALARS`]. A kind without any is refused.
    pub scalars: [Vec<Limits>; 3],
    /// The alternatives for a list.
    pub lists: Vec<List>,
    pub object: Option<Rc<Object>>,
    pub rules: Vec<CelRule>,
    pub default: Option<Value>,
    /// Whether serde may have a default that the schema is not to show.
    pub hides_default: bool,
    /// Whether this is a field that serde may leave out when it writes.
    pub is_skippable: bool,
    pub aliases: Aliases,
    /// Whether the author asked for the typeless spelling.
    pub wants_typeless: bool,
    pub hint: SpellingHint,
    pub about: About,
}

/// What decides between two spellings of the same values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpellingHint {
    #[default]
    None,
    /// The type asks for `x-kubernetes-int-or-string`.
    IntOrString,
    /// Its kinds come from different places, such as the same field of two variants.
    Blended,
    /// A `Quantity`, which is int-or-string too. Its type may read fractions as well, which only the typeless spelling
    /// admits.
    Quantity { reads_fractions: bool },
    /// The `fieldsV1` of an object's metadata, which no client writes.
    ManagedFields,
}

impl SpellingHint {
    /// Whether the type is known as an int-or-string.
    pub fn is_int_or_string(self) -> bool {
        matches!(self, Self::IntOrString | Self::Quantity { .. })
    }
}

/// One kind of list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct List {
    pub limits: Limits,
    /// What every item is. `None` is anything.
    pub items: Option<Rc<TypeShape>>,
    /// What the first items are, for a tuple whose items differ.
    pub positions: Vec<TypeShape>,
    pub merge: Option<ListMerge>,
    /// Whether the author chose `merge`, so that it may ask things of the items.
    pub declared: bool,
    /// Whether the Rust type is a set, whose order means nothing.
    pub unordered: bool,
}

/// A value of `x-kubernetes-list-type`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListMerge {
    Atomic,
    Set,
    Keyed(Vec<String>),
}

impl TypeShape {
    /// Every value of these kinds. An object's fields are not kept, as for a struct without any.
    pub fn of(kinds: &[JsonKind], null: bool) -> Self {
        Self {
            null,
            scalars: JsonKind::SCALARS
                .map(|kind| if kinds.contains(&kind) { vec![Limits::default()] } else { Vec::new() }),
            lists: if kinds.contains(&JsonKind::List) { vec![List::default()] } else { Vec::new() },
            object: kinds.contains(&JsonKind::Object).then(Rc::default),
            ..Self::default()
        }
    }

    /// Every value of these kinds, kept whole.
    pub fn opaque(kinds: &[JsonKind], null: bool) -> Self {
        let mut shape = Self::of(kinds, null);
        shape.keep_unknown_fields();
        shape
    }

    /// Every value.
    pub fn any() -> Self {
        Self::opaque(&JsonKind::ALL, true)
    }

    /// These objects.
    pub fn of_object(object: Object) -> Self {
        Self { object: Some(Rc::new(object)), ..Self::default() }
    }

    /// The kinds that it has values of.
    pub fn kinds(&self) -> Vec<JsonKind> {
        JsonKind::ALL.into_iter().filter(|kind| !self.limits(*kind).is_empty()).collect()
    }

    /// Its kind, if it has exactly one.
    pub fn kind(&self) -> Option<JsonKind> {
        match self.kinds()[..] {
            [kind] => Some(kind),
            _ => None,
        }
    }

    /// The limits of each alternative of `kind`.
    pub fn limits(&self, kind: JsonKind) -> Vec<&Limits> {
        match kind {
            JsonKind::List => self.lists.iter().map(|list| &list.limits).collect(),
            JsonKind::Object => self.object.iter().map(|object| &object.limits).collect(),
            scalar => self.scalars[scalar as usize].iter().collect(),
        }
    }

    /// Changes the limits of each alternative of `kind`.
    pub fn limit(&mut self, kind: JsonKind, mut change: impl FnMut(&mut Limits)) {
        match kind {
            JsonKind::List => self.lists.iter_mut().for_each(|list| change(&mut list.limits)),
            JsonKind::Object => self.object_mut().into_iter().for_each(|object| change(&mut object.limits)),
            scalar => self.scalars[scalar as usize].iter_mut().for_each(change),
        }
    }

    /// The limits that every value of `kind` keeps.
    pub fn hull(&self, kind: JsonKind) -> Limits {
        Limits::hull(&self.limits(kind))
    }

    /// The only values that it has, if it is an enum of strings.
    pub fn words(&self) -> Option<Vec<Value>> {
        (self.kind() == Some(JsonKind::String) && !self.null).then(|| self.hull(JsonKind::String).values).flatten()
    }

    /// Whether it has just integers and strings.
    pub fn is_int_or_string(&self) -> bool {
        self.kinds() == [JsonKind::Number, JsonKind::String] && self.hull(JsonKind::Number).whole
    }

    /// Whether it has every kind and says nothing about any.
    pub fn is_unconstrained(&self) -> bool {
        let any = Self::any();
        self.scalars == any.scalars && self.lists == any.lists && self.object == any.object
    }

    /// Its objects, to change.
    pub fn object_mut(&mut self) -> Option<&mut Object> {
        self.object.as_mut().map(Rc::make_mut)
    }

    /// Calls `change` on it, and then on the shape of everything inside its values.
    pub fn change_all(&mut self, change: fn(&mut TypeShape)) {
        change(self);
        for list in &mut self.lists {
            let items = list.items.as_mut().map(Rc::make_mut);
            items.into_iter().chain(&mut list.positions).for_each(|item| item.change_all(change));
        }
        if let Some(object) = self.object_mut() {
            object.change_members(change);
        }
    }

    /// Does what `x-kubernetes-preserve-unknown-fields` does, which on a list reaches the items.
    pub fn keep_unknown_fields(&mut self) {
        if let Some(object) = self.object_mut().filter(|object| !matches!(object.rest, OtherMembers::Kept(_))) {
            object.rest = OtherMembers::Kept(None);
        }
        if self.object.is_none() {
            let items = self.lists.iter_mut().filter_map(|list| list.items.as_mut());
            items.for_each(|items| Rc::make_mut(items).keep_unknown_fields());
        }
    }
}

/// Adds the items that `list` lacks.
pub fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// The items without repeats, in their order.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    extend_distinct(&mut list, items);
    list
}

/// The value of the items, if there are some and they are all equal.
pub fn agreed<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
