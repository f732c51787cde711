//! One resource's way through the server and the type.

use crdgen_core::crd::FieldPath;
use crdgen_core::server::{Verdict, Violation};
use serde_json::Value;

use super::{Reading, Unreadable, compare};

pub(super) struct Trial {
    pub sent: Value,
    /// What the type makes of it as it was sent.
    pub meant: Reading,
    pub created: Verdict,
    /// The verdict under server-side apply, where that may differ.
    pub applied: Option<Verdict>,
    /// What the type makes of the stored object, if that is not what was sent.
    pub reread: Option<Reading>,
}

/// Who made a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writer {
    /// Anyone. A field that the type ignores may be pruned from it.
    Person,
    /// The type itself, so that all of it matters.
    Type,
}

impl Trial {
    /// What the server keeps, by either way of writing.
    pub fn stored(&self) -> Option<&Value> {
        self.created.stored().or_else(|| self.applied.as_ref()?.stored())
    }

    /// Whether the server stores something else than was sent.
    pub fn is_altered(&self) -> bool {
        self.stored().is_some_and(|stored| *stored != self.sent)
    }

    /// What the type makes of the stored object.
    pub fn read_back(&self) -> Option<&Reading> {
        self.stored()?;
        if self.is_altered() { self.reread.as_ref() } else { Some(&self.meant) }
    }

    /// Why the type cannot read what the server stored.
    pub fn unreadable(&self) -> Option<&Unreadable> {
        self.read_back()?.unreadable()
    }

    /// Why the server refuses a resource that the type reads and writes.
    pub fn refusals(&self) -> &[Violation] {
        let verdicts = [Some(&self.created), self.applied.as_ref()];
        let refusal = verdicts.into_iter().flatten().find(|verdict| verdict.is_refused());
        refusal.filter(|_| self.meant.written().is_some()).map_or(&[], Verdict::violations)
    }

    /// The fields that the server dropped, replaced or filled in, where that matters to the type.
    pub fn losses(&self, writer: Writer) -> Vec<FieldPath> {
        let (Some(stored), Some(meant), Some(read)) = (self.created.stored(), self.meant.written(), self.read_back())
        else {
            return Vec::new();
        };
        let mut missing = compare::missing(&self.sent, stored);
        missing.retain(|field| {
            if field.find(&self.sent) == Some(&Value::Null) {
                // To Kubernetes a null is no value, so it only matters to a type that writes it.
                field.find(meant) == Some(&Value::Null) && changes_meaning(field, meant, read)
            } else {
                writer == Writer::Type || changes_meaning(field, meant, read)
            }
        });
        if let (Writer::Person, Some(read)) = (writer, read.written()) {
            // A default may stand in for `None`, but not for another default of serde's.
            let is_defaulted = |field: &FieldPath| field.find(&self.sent).is_none() && field.find(stored).is_some();
            let has_own_default = |field: &FieldPath| field.find(meant) != Some(&Value::Null);
            missing.extend(compare::changed(meant, read).into_iter().filter(is_defaulted).filter(has_own_default));
        }
        missing
    }
}

/// Whether the type reads something else than it `meant`, at or beside the lost `field`.
fn changes_meaning(field: &FieldPath, meant: &Value, read: &Reading) -> bool {
    let holder = field.parent().unwrap_or(field);
    match read {
        Reading::Read(read) => compare::changed(meant, read)
            .iter()
            .any(|changed| changed.starts_with(holder) || holder.starts_with(changed)),
        Reading::Unreadable(unreadable) => field.starts_with(&unreadable.field),
        Reading::Unwritable(_) => false,
    }
}
