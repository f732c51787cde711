//! The CRDs that resources are judged by, and which of them an object belongs to.

use std::collections::BTreeMap;

use crdgen_core::crd::{Crd, FieldPath, KubeVersion};
use crdgen_core::server::{Admission, suggest};
use serde_json::Value;

use super::identity::{self, Identity};
use super::problem::Problem;
use super::rules::UNKNOWN_KIND;
use crate::finding::Level;

/// Some CRDs, each compiled once.
pub struct Catalog<'a> {
    /// By group, and then by kind.
    groups: BTreeMap<&'a str, BTreeMap<&'a str, Admission<'a>>>,
}

/// What an object is to a [`Catalog`].
pub(super) enum Lookup<'c, 'a> {
    /// A resource of a version that this CRD serves.
    Served(&'c Admission<'a>),
    /// It was meant for one of the CRDs, and names none of them.
    Mistaken(Problem),
    /// It is of another group, or is no Kubernetes object.
    Foreign,
}

impl<'a> Catalog<'a> {
    pub fn new(crds: impl IntoIterator<Item = Crd<'a>>, kube_version: KubeVersion) -> Self {
        let mut groups: BTreeMap<&str, BTreeMap<&str, Admission<'a>>> = BTreeMap::new();
        for crd in crds {
            groups.entry(crd.group()).or_default().insert(crd.kind(), Admission::new(crd, kube_version));
        }
        Self { groups }
    }

    /// The API groups of the CRDs.
    pub fn groups(&self) -> impl Iterator<Item = &'a str> {
        self.groups.keys().copied()
    }

    /// The identity of `object`, if it is of one of these kinds.
    pub fn identity_of(&self, object: &Value) -> Option<Identity> {
        let admission = self.groups.get(identity::group_and_version(object).0)?.get(identity::kind(object))?;
        Some(Identity::of(object, admission.crd()))
    }

    pub(super) fn look_up(&self, object: &Value) -> Lookup<'_, 'a> {
        let ((group, version), kind) = (identity::group_and_version(object), identity::kind(object));
        let Some(kinds) = self.groups.get(group) else {
            return self.mistaken_group(group, version, kind).map_or(Lookup::Foreign, Lookup::Mistaken);
        };
        let Some(admission) = kinds.get(kind) else {
            let message = match kind {
                "" => "the resource has no `kind`".to_owned(),
                kind => format!("the group {group} has no kind `{kind}`"),
            };
            let help = suggest::one_of(kind, &Vec::from_iter(kinds.keys().copied()));
            return Lookup::Mistaken(Problem::new(&UNKNOWN_KIND, FieldPath::root().field("kind"), message).help(help));
        };
        let message = match admission.crd().version(version) {
            Some(known) if known.is_served() => return Lookup::Served(admission),
            Some(_) => format!("the version `{version}` of {kind} is not served"),
            None => format!("{kind} has no version `{version}`"),
        };
        Lookup::Mistaken(wrong_api_version(message, admission.crd()))
    }

    /// Another project may have a kind of the same name, so only a group that is missing, or is nearly ours, is a mistake.
    fn mistaken_group(&self, group: &str, version: &str, kind: &str) -> Option<Problem> {
        let mut namesakes = self.groups.values().filter_map(|kinds| kinds.get(kind)).map(Admission::crd);
        if group.is_empty() {
            // A bare version is that of Kubernetes' own kinds, such as `Service`.
            let crd = namesakes.find(|crd| version.is_empty() || version == crd.group())?;
            return Some(wrong_api_version("`apiVersion` must give the group and the version".to_owned(), crd));
        }
        let crd = namesakes.find(|crd| suggest::nearest(group, [crd.group()]).is_some())?;
        let message = format!("this {kind} was not checked: its group is {group}, and not {}", crd.group());
        Some(Problem { level: Level::Warning, ..wrong_api_version(message, crd) })
    }
}

fn wrong_api_version(message: String, crd: Crd<'_>) -> Problem {
    let served = crd.versions().filter(|version| version.is_served());
    let spelled: Vec<String> = served.map(|version| format!("`{}/{}`", crd.group(), version.name())).collect();
    let help = match &spelled[..] {
        [] => "serve a version of the CRD".to_owned(),
        spelled => format!("use {}", spelled.join(" or ")),
    };
    Problem::new(&UNKNOWN_KIND, FieldPath::root().field("apiVersion"), message).help(help)
}
