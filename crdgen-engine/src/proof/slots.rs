//! What comparing two schemas needs to know of a [`Slot`], beyond what the model says of one.

use std::collections::{BTreeSet, HashSet};

use crdgen_core::crd::{Child, Declaration, KubeVersion, Slot};
use crdgen_core::server::Validator;
use serde_json::Value;

use super::values::stored;

/// What becomes of a value that a request leaves out or gives as null.
#[derive(Clone, Debug, PartialEq)]
pub enum Filling {
    Absent,
    Null,
    Default(Value),
}

impl Filling {
    pub fn when_left_out(slot: Slot<'_>) -> Self {
        if slot.declaration == Declaration::Property { Self::by_default(slot) } else { Self::Absent }
    }

    /// `slot` is that of `child`.
    pub fn when_null(slot: Slot<'_>, child: Child<'_>) -> Self {
        if slot.keeps_null(child) { Self::Null } else { Self::by_default(slot) }
    }

    /// The default, if that is what it is.
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Default(value) => Some(value),
            Self::Absent | Self::Null => None,
        }
    }

    /// The default, with the defaults inside it filled in.
    fn by_default(slot: Slot<'_>) -> Self {
        let Some(mut value) = slot.schema.default().cloned() else { return Self::Absent };
        if value.is_object() || value.is_array() {
            Validator::new(slot.schema, KubeVersion::default()).apply_defaults(&mut value);
        }
        Self::Default(stored(&value))
    }
}

/// The slot of `child`, if a stored resource can have a value there.
pub fn stored_child<'a>(parent: Slot<'a>, child: Child<'_>) -> Option<Slot<'a>> {
    parent.child(child).filter(|slot| slot.declaration != Declaration::Forbidden)
}

/// Every child that must be compared to compare `slots`.
pub fn children<'a>(slots: &[Slot<'a>]) -> impl Iterator<Item = Child<'a>> + use<'a> {
    let names: BTreeSet<&str> = slots.iter().flat_map(|slot| slot.names()).collect();
    // Where no schema is written, the items are like their list, and so on without end.
    let items = slots.iter().any(|slot| slot.is_described()).then_some(Child::Item);
    names.into_iter().map(Child::Field).chain([Child::Other]).chain(items)
}

/// The fields that every stored object in `slot` has. Asking the slot of each would be quadratic in a wide object.
pub fn sure_fields(slot: Slot<'_>) -> HashSet<&str> {
    let mut sure: HashSet<&str> = slot.schema.required().collect();
    sure.extend(slot.schema.properties().filter(|(_, field)| field.default().is_some()).map(|(name, _)| name));
    sure.extend(slot.built_in().properties().map(|(name, _)| name).filter(|name| slot.always_has(name)));
    sure
}
