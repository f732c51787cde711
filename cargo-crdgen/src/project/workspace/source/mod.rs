//! Reads the user's source for what a derive cannot see: the `cfg` around a type, and where each field is written.
//!
//! This is a reading of tokens and no compiler. It expands `macro_rules!`. What a procedural macro writes is not seen, and
//! each caller has an answer for that.

mod attributes;
mod calls;
mod code;
mod derives;
mod fields;
mod fragments;
mod imports;
mod macros;
mod module;
mod names;
mod record;
mod site;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::{Arc, OnceLock};

pub use self::attributes::Attribute;
pub use self::code::Code;
pub use self::derives::DeriveSite;
pub use self::fields::{RustField, kube_option, status_records};
pub use self::fragments::Fragment;
use self::macros::Macros;
pub use self::module::ItemInModule;
use self::module::Module;
pub use self::names::Resolver;
pub use self::record::{Member, Record};
pub use self::site::Definition;
use super::build::BuiltCrate;
use super::package::sources_in;

/// The source of every crate in a build. Only the files that are asked about are read, each once.
pub struct Sources {
    crates: Vec<(Arc<BuiltCrate>, OnceLock<Arc<Module>>)>,
    /// For each crate, the modules that may have a handwritten schema.
    with_schemas: Vec<OnceLock<Vec<Arc<Module>>>>,
    /// Absent if the source is read as it is written.
    macros: Option<Arc<Macros>>,
}

impl Sources {
    pub fn new(crates: &[Arc<BuiltCrate>]) -> Self {
        let written = || Self {
            crates: crates.iter().map(|built| (built.clone(), OnceLock::new())).collect(),
            with_schemas: crates.iter().map(|_| OnceLock::new()).collect(),
            macros: None,
        };
        Self { macros: Some(Arc::new(Macros::new(written()))), ..written() }
    }

    fn crates(&self) -> impl Iterator<Item = &Arc<BuiltCrate>> {
        self.crates.iter().map(|(built, _)| built)
    }

    fn root(&self, index: usize) -> Arc<Module> {
        let (built, root) = &self.crates[index];
        root.get_or_init(|| Module::root(built.clone(), self.macros.clone(), &built.root_file, &built.gate())).clone()
    }

    /// The modules of `built` whose files mention `json_schema`, and those on the way to them.
    fn modules_with_schemas(&self, built: &BuiltCrate) -> &[Arc<Module>] {
        self.with_schemas[built.index].get_or_init(|| {
            let sources = sources_in(&built.root_file.with_file_name(""));
            let files = Vec::from_iter(sources.filter(|(_, text)| text.contains("json_schema")).map(|(file, _)| file));
            let (mut pending, mut found) = (vec![self.root(built.index)], Vec::new());
            while let Some(module) = pending.pop() {
                pending.extend(module.items().filter(|item| item.may_lead_to(&files)).filter_map(|item| item.enter()));
                found.push(module);
            }
            found
        })
    }

    /// The library that `user` calls `name`.
    fn dependency_of(&self, user: &BuiltCrate, name: &str) -> Option<&Arc<BuiltCrate>> {
        // Its types have no conditions on their fields, and it is large.
        if name == "k8s_openapi" {
            return None;
        }
        let libraries = || self.crates().filter(|built| built.is_dependency);
        let by_folder = user.path_dependencies.get(name).and_then(|folder| libraries().find(|it| it.folder == *folder));
        // Several releases of a library can have the name. The user's own is the likeliest.
        let by_name =
            || libraries().filter(|it| it.name == name).max_by_key(|it| (it.folder == user.folder, it.is_local));
        by_folder.or_else(by_name)
    }
}
