//! A Markdown API reference: an index, and a page for each CRD with a table for each object in it.

mod example;
mod kinds;
mod page;
mod phrases;

use super::input::Crds;
use super::{File, Kind};
use crate::markdown::{code, inline, prose};
use crdgen_core::crd::Located;

pub(super) fn reference(crds: &Crds) -> Vec<File> {
    let mut index = String::from("# API reference\n\n| Kind | Group | Versions | Description |\n|---|---|---|---|\n");
    let mut files = Vec::new();
    for (name, crd) in crds {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let versions = served_versions(&Located::root(crd));
        let names: Vec<String> =
            versions.iter().map(|version| code(version.text("name").unwrap_or_default())).collect();
        let about = versions.first().map(|version| text(&version.value["schema"]["openAPIV3Schema"]["description"]));
        index += &format!(
            "| [{}]({name}.md) | {} | {} | {} |\n",
            inline(&text(&crd["spec"]["names"]["kind"])),
            code(&text(&crd["spec"]["group"])),
            names.join(", "),
            prose(about.unwrap_or_default().trim().split("\n\n").next().unwrap_or_default()),
        );
        files.push(file(format!("{name}.md"), &page::render(crd, &versions)));
    }
    files.push(file("index.md".to_owned(), &index));
    files
}

/// The storage version first and deprecated ones last, as that is the order in which a reader should pick one.
fn served_versions<'a>(crd: &Located<'a>) -> Vec<Located<'a>> {
    let mut versions: Vec<Located<'a>> = crdgen_core::crd::Crd::new(crd.value)
        .versions()
        .map(crdgen_core::crd::Version::located)
        .filter(|version| version.flag("served"))
        .collect();
    versions.sort_by_key(|version| (version.flag("deprecated"), !version.flag("storage")));
    versions
}

fn file(path: String, body: &str) -> File {
    File { contents: format!("<!-- {} -->\n\n{body}", Kind::Docs.mark(&path)).into_bytes(), path }
}
