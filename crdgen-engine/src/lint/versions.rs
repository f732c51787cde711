//! What the rules on versions share.

use crdgen_core::crd::{Crd, Version};

/// Each way that an object can go between two versions when the server changes only its `apiVersion`: from a served
/// version into storage, and back. Versions with the same schema are left out.
pub fn unconverted_trips(crd: Crd<'_>) -> Vec<(Version<'_>, Version<'_>)> {
    let has_schema = |version: &Version<'_>| version.located_schema().is_some();
    let Some(stored) = crd.storage_version().filter(has_schema) else { return Vec::new() };
    if crd.has_conversion_webhook() {
        return Vec::new();
    }
    let others = crd.versions().filter(|version| version.is_served() && !version.is_storage()).filter(has_schema);
    let differing = others.filter(|version| version.schema() != stored.schema());
    differing.flat_map(|served| [(served, stored), (stored, served)]).collect()
}

/// The other way out of a difference between versions.
pub const WEBHOOK_IN_RUST: &str = "convert between them with `#[crd(conversion_webhook(…))]`";
