//! Makes resources from a schema. The same schema and demands always give the same resource.
//!
//! `draft` builds a value from the schema's keywords, with `scalars` for its leaves. The model of the server then judges
//! it, and `repair` searches for the changes that its CEL rules ask for.

mod demand;
mod draft;
pub mod edit;
mod mentions;
mod patterns;
mod repair;
mod scalars;
mod shrink;
pub mod strings;
#[cfg(test)]
mod tests;
pub mod texts;

use crdgen_core::crd::{Crd, FieldPath, FieldStep, Slot, Version};
use crdgen_core::server::{Admission, Verdict};
use serde_json::Value;

pub use demand::Demand;
pub use draft::{candidates, fit_test, fits, keys, nth_value};
pub use mentions::mentioned_values;
pub use scalars::with_branches;
pub use shrink::shrink;

use demand::Wishes;
use draft::Drafter;

/// Makes resources of one version of a CRD.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    crd: Crd<'a>,
    version: Version<'a>,
    server: &'a dyn Server,
}

/// An [`Admission`] without its lifetime, which is invariant and would bind every caller's.
trait Server: Sync {
    fn admission_of(&self, created: Option<&Value>, resource: &Value) -> Verdict;
    fn served(&self, stored: &Value) -> Value;
}

impl Server for Admission<'_> {
    /// A create or, given what was created, a write of the status.
    fn admission_of(&self, created: Option<&Value>, resource: &Value) -> Verdict {
        created.map_or_else(|| self.create(resource), |created| self.update_status(created, resource)).verdict
    }

    fn served(&self, stored: &Value) -> Value {
        self.read(stored).0
    }
}

impl<'a> Sampler<'a> {
    /// `admission` is the server that has `crd`, and `version` is one of its versions.
    pub fn new(crd: Crd<'a>, version: Version<'a>, admission: &'a Admission<'_>) -> Self {
        Self { crd, version, server: admission }
    }

    /// A resource that the server accepts, with a `spec` and little more than is required.
    pub fn smallest(&self) -> Option<Value> {
        self.find(&[])
    }

    /// A small resource that the server accepts and that meets every demand.
    pub fn find(&self, demands: &[Demand]) -> Option<Value> {
        self.vary(&Value::Null, demands)
    }

    /// A resource that the server accepts, that meets every demand, and that is otherwise much like `like`.
    pub fn vary(&self, like: &Value, demands: &[Demand]) -> Option<Value> {
        repair::search(self, like, &self.all_demands(demands), &mut |_, verdict| verdict.is_stored())
    }

    /// A small resource that meets every demand and is wanted, whether or not the server accepts it. Until one is
    /// wanted, what the server refuses in it is repaired.
    pub fn find_where(&self, demands: &[Demand], mut is_wanted: impl FnMut(&Value) -> bool) -> Option<Value> {
        repair::search(self, &Value::Null, &self.all_demands(demands), &mut |resource, _| is_wanted(resource))
    }

    /// A resource that meets every demand, and the schema as far as it can. The server has not seen it.
    pub fn draft(&self, demands: &[Demand]) -> Value {
        self.draft_like(&Value::Null, &self.all_demands(demands))
    }

    /// What the server says when `resource` is created and its status, if it has one, is then written.
    pub fn admit(&self, resource: &Value) -> Verdict {
        match self.server.admission_of(None, resource) {
            Verdict::Stored(created) if self.version.has_status_subresource() && resource.get("status").is_some() => {
                self.server.admission_of(Some(&created), resource)
            }
            verdict => verdict,
        }
    }

    /// What the server keeps of `resource`, if it [admits](Self::admit) it.
    pub fn store(&self, resource: &Value) -> Option<Value> {
        self.admit(resource).into_stored()
    }

    /// What a client of this version gets for an object that is already stored, under whatever version and schema.
    pub fn serve(&self, stored: &Value) -> Value {
        self.server.served(&self.relabel(stored))
    }

    /// `resource` with the `apiVersion` of this version.
    pub fn relabel(&self, resource: &Value) -> Value {
        edit::with(resource, &FieldPath::root().field("apiVersion"), self.api_version())
    }

    fn api_version(&self) -> Value {
        format!("{}/{}", self.crd.group(), self.version.name()).into()
    }

    /// `field` as the drafts spell it: with the first item in place of every item, and one key for every value.
    pub fn concrete(&self, field: &FieldPath) -> FieldPath {
        let mut concrete = FieldPath::root();
        for step in field.steps() {
            concrete = match step {
                FieldStep::EveryItem => concrete.index(0),
                FieldStep::EveryValue => {
                    let key = self.slot(&concrete).and_then(|map| keys(map.schema).next());
                    concrete.key(key.as_deref().unwrap_or(texts::PLAIN))
                }
                step => concrete.push(step.clone()),
            };
        }
        concrete
    }

    /// What the server keeps at a concrete field, unless it prunes it.
    pub fn slot(&self, field: &FieldPath) -> Option<Slot<'a>> {
        self.version.slot().at(field)
    }

    fn draft_like(&self, like: &Value, demands: &[Demand]) -> Value {
        Drafter::new().value(self.version.slot(), &Wishes::new(demands), like)
    }

    /// `demands` with concrete fields, after those that make a value a resource of this version.
    fn all_demands(&self, demands: &[Demand]) -> Vec<Demand> {
        let root = FieldPath::root();
        let mut all = vec![
            Demand::value(root.field("apiVersion"), self.api_version()),
            Demand::value(root.field("kind"), self.crd.kind().into()),
            Demand::present(root.field("metadata").field("name")),
        ];
        if self.version.schema().property("spec").is_some() {
            all.push(Demand::present(root.field("spec")));
        }
        all.retain(|usual| demands.iter().all(|demand| demand.field != usual.field));
        all.extend(demands.iter().map(|demand| Demand { field: self.concrete(&demand.field), ..demand.clone() }));
        all
    }
}
