//! What a run checks against.

use crdgen_core::crd::KubeVersion;

use crate::finding::{Profile, Rule};

/// What to check against.
#[derive(Clone, Debug)]
pub struct Options {
    /// The programs. The apiserver is checked whether it is listed or not.
    pub profiles: Vec<Profile>,
    /// Whether the user chose the profiles. Faults of a client that every conventional CRD meets are notes otherwise.
    pub profiles_are_named: bool,
    /// The server's version.
    pub kube_version: KubeVersion,
    /// Whether the CRD comes from Rust types, so that help speaks of those.
    pub is_generated: bool,
    /// Whether notes get a position. Most findings on real CRDs are notes, which a run may only count.
    pub places_notes: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            profiles: Profile::DEFAULT.to_vec(),
            profiles_are_named: false,
            kube_version: KubeVersion::default(),
            is_generated: false,
            places_notes: true,
        }
    }
}

impl Options {
    /// Checks only what a server of that version does.
    pub fn for_server(kube_version: KubeVersion) -> Self {
        Self { profiles: Vec::new(), kube_version, ..Self::default() }
    }

    /// These options, for a CRD that comes from Rust types.
    pub fn for_generated(&self) -> Self {
        Self { is_generated: true, ..self.clone() }
    }

    /// Checks against the profiles that the user has chosen.
    pub fn name_profiles(&mut self, profiles: Vec<Profile>) {
        self.profiles = profiles;
        self.profiles_are_named = true;
    }

    /// Whether this run checks against `profile`.
    pub fn checks(&self, profile: Profile) -> bool {
        profile == Profile::Apiserver || self.profiles.contains(&profile)
    }

    /// Whether the user asked for `profile` by name.
    pub fn names(&self, profile: Profile) -> bool {
        self.profiles_are_named && self.profiles.contains(&profile)
    }

    /// Whether this run includes `rule`.
    pub fn runs(&self, rule: &Rule) -> bool {
        rule.profiles.is_empty() || rule.profiles.iter().any(|profile| self.checks(*profile))
    }
}
