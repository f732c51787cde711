//! A Markdown API reference: an index, and a page for each CRD with a table for each object in it.

mod conditions;
mod example;
mod json_types;
mod kubernetes_types;
mod outline;
mod page;
mod phrases;

use crdgen_core::crd::{Crd, Version};

use super::input::Crds;
use super::{File, Marker};
use crate::markdown::{code, inline, prose};

pub(super) fn reference(crds: &Crds, marker: Marker<'_>) -> Vec<File> {
    let mut index = String::from("# API reference\n\n| Kind | Group | Versions | Description |\n|---|---|---|---|\n");
    let mut files = Vec::new();
    for crd in crds.values().map(Crd::new) {
        let (path, versions) = (format!("{}.md", crd.name()), served_versions(crd));
        let names: Vec<String> = versions.iter().map(|version| code(version.name())).collect();
        let about = versions.first().and_then(|version| version.schema().description()).unwrap_or_default();
        index += &format!(
            "| [{}]({path}) | {} | {} | {} |\n",
            inline(crd.kind()),
            code(crd.group()),
            names.join(", "),
            prose(about.trim().split("\n\n").next().unwrap_or_default()),
        );
        files.push(marker.markdown(path, &page::render(crd, &versions)));
    }
    files.push(marker.markdown("index.md".to_owned(), &index));
    files
}

/// The storage version first and deprecated ones last, as that is the order in which a reader should pick one.
fn served_versions(crd: Crd<'_>) -> Vec<Version<'_>> {
    let mut versions: Vec<Version<'_>> = crd.versions().filter(|version| version.is_served()).collect();
    versions.sort_by_key(|version| (version.is_deprecated(), !version.is_storage()));
    versions
}
