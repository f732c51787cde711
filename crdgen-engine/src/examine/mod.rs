//! Holds each schema against the Rust type that it is for.
//!
//! `search` walks the schema with a small resource that the server stores and the type reads, which `readable` finds.
//! At each field it tries the values of `probes`. A `trial` passes one resource through the server and the type, and
//! says on what they disagree. `wording` makes a finding of each disagreement.

mod bench;
mod compare;
mod fault;
mod fields;
mod probes;
mod readable;
mod reading;
mod rules;
mod search;
mod trial;
mod variants;
mod wording;

use anyhow::Result;
use crdgen_core::crd::{Crd, KubeVersion, SchemaPath, Version};
use crdgen_core::server::Admission;

pub use reading::{Failure, Reading, RustType, Unreadable};
pub use rules::{LOST_VALUE, PARTLY_EXAMINED, REFUSED_VALUE, RULES, UNREADABLE_VALUE};

use crate::finding::Finding;
use crate::sample::Sampler;
use bench::Bench;
use fault::Disagreement;

/// One version of a generated CRD, and what is known of its type.
pub struct Examinee<'a> {
    /// The whole CRD.
    pub crd: Crd<'a>,
    /// The version that the type is for.
    pub version: Version<'a>,
    /// The type that has the derive, such as `BackupSpec`.
    pub type_name: &'a str,
    /// Where k8s-openapi's types are, from the root of the schema. The author cannot change what is inside them.
    pub built_in: Vec<&'a SchemaPath>,
    /// The server to model.
    pub kube_version: KubeVersion,
}

impl Examinee<'_> {
    /// Searches for resources on which the server and `rust_type` disagree.
    ///
    /// # Errors
    ///
    /// If the type cannot be asked.
    pub fn examine(&self, rust_type: &mut dyn RustType) -> Result<Vec<Finding>> {
        self.search(self.crd, self.version, rust_type, None)
    }

    /// Searches for objects that `version` of the `released` CRD stored and that `rust_type` cannot read. Those that
    /// today's CRD would also store are left to [`examine`](Self::examine).
    ///
    /// # Errors
    ///
    /// If the type cannot be asked.
    pub fn examine_released(
        &self,
        released: Crd<'_>,
        version: Version<'_>,
        rust_type: &mut dyn RustType,
    ) -> Result<Vec<Finding>> {
        let admission = Admission::new(self.crd, self.kube_version).lenient();
        self.search(released, version, rust_type, Some(Sampler::new(self.crd, self.version, &admission)))
    }

    fn search(
        &self,
        crd: Crd<'_>,
        version: Version<'_>,
        rust_type: &mut dyn RustType,
        today: Option<Sampler<'_>>,
    ) -> Result<Vec<Finding>> {
        let is_released = today.is_some();
        let creating = Admission::new(crd, self.kube_version).lenient();
        let applying = Admission::new(crd, self.kube_version).applying();
        let (creator, applier) = (Sampler::new(crd, version, &creating), Sampler::new(crd, version, &applying));
        let outcome = search::run(Bench::new(creator, applier, rust_type, today), version.slot(), &self.built_in)?;

        let is_news = |found: &Disagreement| !(is_released && is_outside_its_format(found, version));
        let mut findings: Vec<Finding> = outcome
            .disagreements
            .into_iter()
            .filter(is_news)
            .map(|found| wording::finding(self, found, is_released))
            .collect();
        if !is_released {
            findings.extend(wording::unreached(self, &outcome.unreached));
        }
        Ok(findings)
    }
}

/// Whether the example has a number that its field's `format` in `version` does not hold. The operator that was released
/// with that version could not read it either.
fn is_outside_its_format(found: &Disagreement, version: Version<'_>) -> bool {
    let Some(format) = version.slot().at(&found.field).and_then(|slot| slot.schema.integer_format()) else {
        return false;
    };
    let number = found.field.find(&found.example).and_then(serde_json::Value::as_f64);
    number.is_some_and(|number| number < format.least as f64 || number > format.most as f64)
}
