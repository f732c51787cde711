//! What a caller asks of a resource.

use std::collections::BTreeMap;

use crdgen_core::crd::{FieldPath, FieldStep};
use serde_json::Value;

/// What one field must be. A step through every item or value stands for the first item, or for some entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demand {
    pub(super) field: FieldPath,
    pub(super) want: Want,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Want {
    Present,
    Absent,
    Value(Value),
}

impl Demand {
    /// The field is there, and is not null.
    pub fn present(field: FieldPath) -> Self {
        Self { field, want: Want::Present }
    }

    /// The field is not there, and its parent is.
    pub fn absent(field: FieldPath) -> Self {
        Self { field, want: Want::Absent }
    }

    /// The field has this value.
    pub fn value(field: FieldPath, value: Value) -> Self {
        Self { field, want: Want::Value(value) }
    }

    pub(super) fn is_met_by(&self, resource: &Value) -> bool {
        let found = self.field.find(resource);
        match &self.want {
            Want::Present => found.is_some(),
            Want::Absent => found.is_none(),
            Want::Value(value) => found == Some(value),
        }
    }
}

/// Demands on concrete fields, as a tree that follows the resource.
#[derive(Debug, Default)]
pub(super) struct Wishes<'d> {
    /// What is asked of this value itself. With `None` it only has to hold what is asked below it.
    pub want: Option<&'d Want>,
    pub members: BTreeMap<&'d str, Wishes<'d>>,
    pub items: BTreeMap<usize, Wishes<'d>>,
}

impl<'d> Wishes<'d> {
    /// Of two demands on one field, the later wins, unless it only asks that the field be present.
    pub fn new(demands: &'d [Demand]) -> Self {
        let mut root = Self::default();
        for demand in demands {
            let mut wishes = &mut root;
            for step in demand.field.steps() {
                wishes = match step {
                    FieldStep::Index(index) => wishes.items.entry(*index).or_default(),
                    step => wishes.members.entry(step.name().unwrap_or_default()).or_default(),
                };
            }
            if !matches!((wishes.want, &demand.want), (Some(Want::Value(_)), Want::Present)) {
                wishes.want = Some(&demand.want);
            }
        }
        root
    }

    /// Whether the value must not be there.
    pub fn is_absent(&self) -> bool {
        self.want == Some(&Want::Absent) && !self.reaches_inside()
    }

    /// Whether anything is asked of a member or an item.
    pub fn reaches_inside(&self) -> bool {
        !self.members.is_empty() || !self.items.is_empty()
    }
}
