//! Walks the old and new schemas of one version together, and compares what is stored at each place.
//!
//! If the same request gives the same value after pruning and defaulting, what remains is whether that value is still
//! valid (`constraints`) and still merges in the same way (`merging`).

use crdgen_core::crd::{Child, Declaration, EMBEDDED, SchemaPath, Slot, Version};

use super::change::Changes;
use super::proof::{Filling, JsonKinds, Prover, children, stored_child, takes_null};
use super::rules::{DEFAULT_CHANGED, FIELD_REMOVED, NULL_CHANGED, TYPE_NARROWED};
use super::wording::show;
use super::{constraints, merging, validations};

/// Compares the schemas of one version.
pub fn compare(old: Version<'_>, new: Version<'_>, prover: &Prover, changes: &mut Changes) {
    let mut walk = Comparison { prover, changes, route: vec![(Child::Other, Some(old.slot()))] };
    let pair = Pair { old: old.slot(), new: new.slot(), path: new.schema_path(), in_atomic: false };
    if constraints::types(&mut walk, &pair) {
        walk.value(&pair);
    }
}

/// One place that both schemas keep.
pub struct Pair<'a> {
    pub old: Slot<'a>,
    pub new: Slot<'a>,
    /// Where the new schema is.
    pub path: SchemaPath,
    /// Whether server-side apply replaces something around it whole, and so never merges it.
    pub in_atomic: bool,
}

/// A comparison in progress.
pub struct Comparison<'a, 'w> {
    pub prover: &'w Prover,
    pub changes: &'w mut Changes,
    /// The old schemas down to the place that is being compared.
    pub route: Vec<(Child<'a>, Option<Slot<'a>>)>,
}

impl<'a> Comparison<'a, '_> {
    /// Whether some valid resource has a value of one of these kinds here.
    pub fn may_be(&self, kinds: JsonKinds) -> bool {
        self.prover.may_be(&self.route, kinds)
    }

    fn value(&mut self, pair: &Pair<'a>) {
        let Pair { old, new, path, .. } = pair;
        if old.is_like(*new) {
            return;
        }
        if old.is_resource() != new.is_resource() && self.may_be(JsonKinds::OBJECT) {
            let effect = match new.is_resource() {
                true => {
                    "is now an embedded resource, so values without a valid `apiVersion`, `kind` and `metadata` are refused"
                }
                false => "is no longer an embedded resource, so its `metadata` is stored and merged differently",
            };
            self.changes.add(&TYPE_NARROWED, &path.child(EMBEDDED), effect);
            return;
        }
        constraints::compare(self, pair);
        validations::compare(self, pair);
        merging::compare(self, pair);

        let kinds = JsonKinds::typed(old.schema) & JsonKinds::typed(new.schema);
        for key in children(&[*old, *new]) {
            if kinds.meets(JsonKinds::holding(key)) {
                self.route.push((key, stored_child(*old, key)));
                self.child(pair, key);
                self.route.pop();
            }
        }
    }

    fn child(&mut self, parent: &Pair<'a>, key: Child<'a>) {
        let path = key.schema_path(&parent.path);
        match (stored_child(parent.old, key), stored_child(parent.new, key)) {
            (None, None) => {}
            (None, Some(new)) => self.added(key, new, &path),
            (Some(_), None) if !self.may_be(!JsonKinds::ABSENT) => {}
            (Some(_), None) => {
                let effect = match key {
                    Child::Field(_) => {
                        "is gone, so manifests that set it are refused or lose it, and stored objects lose it"
                    }
                    _ => "no longer keeps undeclared fields, so manifests that set any are refused or lose them",
                };
                self.changes.add(&FIELD_REMOVED, &path, effect);
            }
            (Some(old), Some(new)) => {
                if new.declaration == Declaration::Property
                    && !matches!(old.declaration, Declaration::Property | Declaration::BuiltIn)
                {
                    self.changes.compatible(&path, "is now declared");
                }
                let in_atomic = parent.in_atomic || merging::is_atomic(parent, key);
                let pair = Pair { old, new, path, in_atomic };
                if constraints::types(self, &pair) {
                    self.blanks(&pair, key);
                    self.value(&pair);
                }
            }
        }
    }

    /// No valid request has the field, so only a default can make a difference.
    fn added(&mut self, key: Child<'a>, new: Slot<'a>, path: &SchemaPath) {
        match Filling::when_left_out(new) {
            Filling::Default(value) if self.may_be(JsonKinds::ABSENT) => {
                let effect =
                    format!("is new with the default {}, so every object that has its parent gains it", show(&value));
                self.changes.add(&DEFAULT_CHANGED, &path.child("default"), effect);
            }
            _ if key == Child::Other => self.changes.compatible(path, "now keeps undeclared fields"),
            _ => self.changes.compatible(path, "is new"),
        }
    }

    /// Compares what becomes of a value that a request leaves out, or gives as null.
    fn blanks(&mut self, Pair { old, new, path, .. }: &Pair<'a>, key: Child<'a>) {
        let worked = |walk: &Self, filling: &Filling| match filling {
            Filling::Absent => walk.may_be(JsonKinds::ABSENT),
            Filling::Null => walk.may_be(JsonKinds::NULL),
            Filling::Default(_) => walk.may_be(!JsonKinds::BLANK),
        };
        let (before, after) = (Filling::when_left_out(*old), Filling::when_left_out(*new));
        if before != after && worked(self, &before) {
            let effect = format!(
                "when left out {}, and now {}, so such manifests store something else",
                was(&before),
                is(&after)
            );
            self.changes.add(&DEFAULT_CHANGED, &path.child("default"), effect);
            return;
        }
        let (before, after) = (Filling::when_null(*old, key), Filling::when_null(*new, key));
        let is_refused = after == Filling::Null && !takes_null(new.schema);
        let was_refused = before == Filling::Null && !takes_null(old.schema);
        if (before != after || is_refused) && !was_refused && worked(self, &before) {
            let (now, harm) =
                if is_refused { ("is refused".to_owned(), "fail") } else { (is(&after), "store something else") };
            let effect = format!("given as null {}, and now {now}, so such manifests {harm}", was(&before));
            self.changes.add(&NULL_CHANGED, &path.child("nullable"), effect);
        }
    }
}

fn was(filling: &Filling) -> String {
    match filling {
        Filling::Absent => "was not stored".to_owned(),
        Filling::Null => "was stored as null".to_owned(),
        Filling::Default(value) => format!("became {}", show(value)),
    }
}

fn is(filling: &Filling) -> String {
    match filling {
        Filling::Absent => "is not stored".to_owned(),
        Filling::Null => "is stored as null".to_owned(),
        Filling::Default(value) => format!("becomes {}", show(value)),
    }
}
