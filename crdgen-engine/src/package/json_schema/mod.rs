//! A JSON Schema for each served version, for editors and offline validators.
//!
//! It takes what the server takes when a resource is created. As far as JSON Schema can say so, it also refuses what
//! the server refuses under strict validation, CEL aside.

mod nulls;
mod pattern;
mod translate;

use crdgen_core::crd::{Crd, Version};
use serde_json::Value;

use super::input::{Crds, file_name};
use super::{Error, File, PackageKind};

/// Draft 7 is the newest that the YAML language server reads in full.
const DIALECT: &str = "http://json-schema.org/draft-07/schema#";

/// A deeper schema is written on one line, since its indentation would grow with the square of its depth.
const DEEPEST_INDENTED: usize = 128;

pub(super) fn schemas(crds: &Crds) -> Result<Vec<File>, Error> {
    let mut files = Vec::new();
    for crd in crds.values().map(Crd::new) {
        for version in crd.versions().filter(|version| version.is_served()) {
            files.push(file(crd, version)?);
        }
    }
    Ok(files)
}

fn file(crd: Crd<'_>, version: Version<'_>) -> Result<File, Error> {
    let path = format!(
        "{}/{}_{}.json",
        file_name("group", crd.group())?,
        file_name("kind", &crd.kind().to_lowercase())?,
        file_name("version", version.name())?
    );
    let mut schema = Value::from(translate::resource(version));
    schema["properties"]["apiVersion"]["const"] = format!("{}/{}", crd.group(), version.name()).into();
    schema["properties"]["kind"]["const"] = crd.kind().into();
    schema["$schema"] = DIALECT.into();
    schema["$comment"] = PackageKind::JsonSchema.mark(&path).into();
    schema.sort_all_objects();
    let text = if depth(&schema) <= DEEPEST_INDENTED { format!("{schema:#}\n") } else { format!("{schema}\n") };
    Ok(File { path, contents: text.into_bytes() })
}

fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(members) => members.values().map(depth).max(),
        _ => None,
    };
    1 + deepest.unwrap_or_default()
}
