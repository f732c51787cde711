//! Finds the `macro_rules!` that a call means, and expands it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Sources;
use super::calls::Call;
use super::imports::GLOB;
use super::module::{ItemInModule, Module};
use super::site::Definition;
use super::tokens::{Text, Token};
use crate::project::workspace::Gate;
use crate::project::workspace::build::BuiltCrate;
use crate::project::workspace::package::sources_in;
use crate::project::workspace::select::CORE;

/// The macros of every crate in a build.
pub struct Macros {
    /// The source with no macro expanded. A module that is being expanded cannot be searched.
    written: Sources,
    /// For each crate, the files that define each macro. Only those are worth reading as tokens.
    files: Vec<OnceLock<HashMap<String, Vec<PathBuf>>>>,
}

/// One `macro_rules!`.
pub struct Macro {
    pub definition: Definition,
    pub rules: Vec<Token>,
}

/// What one definition of a macro makes of a call.
pub struct Expansion {
    /// Its gate says when it is the one that the call means.
    pub definition: Definition,
    /// The arguments keep their lines, and the rest is on that of the call.
    pub tokens: Vec<Token>,
}

impl Macros {
    pub fn new(written: Sources) -> Self {
        Self { files: written.crates().map(|_| OnceLock::new()).collect(), written }
    }

    /// Whether one of the user's own crates defines a macro of that name.
    pub fn is_local(&self, name: &str) -> bool {
        self.own_crates().any(|built| self.files(built).contains_key(name))
    }

    /// A project may have crdgen-core by path, and has no use for its macros.
    fn own_crates(&self) -> impl Iterator<Item = &Arc<BuiltCrate>> {
        self.written.crates().filter(|built| built.is_local && built.package.name != CORE)
    }

    /// What `call`, which is in `module` behind `gate`, expands to with each definition among which `cfg` chooses.
    pub fn expand(&self, call: &Call<'_>, module: &Module, gate: &Gate) -> Vec<Expansion> {
        let is_own = |one: &Macro| one.definition.in_crate.index == module.in_crate.index;
        let is_certain = |one: &Macro| !one.definition.gate.beyond(gate).has_conditions();
        let mut found = if call.path.len() == 1 { module.macros_before(call.name()) } else { Vec::new() };
        if !found.iter().any(is_certain) {
            let mut others = self.shared(call, module);
            others.retain(|other| found.iter().all(|one| !one.definition.is_at(&other.definition)));
            found.extend(others);
        }
        for one in found.iter_mut().filter(|one| is_own(one)) {
            one.definition.gate = one.definition.gate.beyond(gate);
        }
        if let Some(last) = found.iter().position(|one| !one.definition.gate.has_conditions()) {
            found.truncate(last + 1);
        }
        Gate::take_turns(found.iter_mut().map(|one| &mut one.definition.gate));

        let expansion = |one: Macro| {
            let home = if is_own(&one) { "crate" } else { &one.definition.in_crate.name };
            let mut text = Text::default();
            let (rules, input) = (text.stream(&one.rules, Some(call.line))?, text.stream(call.arguments, None)?);
            let tokens = text.tokens(crdgen_macro_rules::expand(rules, input, home)?);
            Some(Expansion { definition: one.definition, tokens })
        };
        found.into_iter().filter_map(expansion).collect()
    }

    /// The definitions that other modules share, from the likeliest crate that has any.
    fn shared(&self, call: &Call<'_>, module: &Module) -> Vec<Macro> {
        let user = &module.in_crate;
        let mut path = call.path.clone();
        if let Some(import) = module.imports().find(|import| import.name == path[0]) {
            path.splice(..1, import.path.iter().map(String::as_str));
        }
        let Some((name, modules)) = path.split_last() else { return Vec::new() };
        let dependency = |name: &str| self.written.dependency_of(user, name);
        let globs = module.imports().filter(|import| import.name == GLOB).filter_map(|glob| glob.path.first());
        let root = || self.written.root(user.index).items();
        let externs = std::iter::once_with(root).flatten().filter_map(|item| dependency(item.fragment.extern_crate()?));
        let mut crates = (modules.first().and_then(|first| dependency(first)).into_iter())
            .chain([user])
            .chain(self.own_crates().filter(|built| built.is_dependency))
            .chain(globs.filter_map(|first| dependency(first)))
            .chain(externs);
        let in_crate = |built: &Arc<BuiltCrate>| {
            let files = self.files(built).get(*name)?;
            let mut found = Vec::new();
            add_shared(&self.written.root(built.index), name, files, false, &mut found);
            (!found.is_empty()).then_some(found)
        };
        crates.find_map(in_crate).unwrap_or_default()
    }

    fn files(&self, built: &BuiltCrate) -> &HashMap<String, Vec<PathBuf>> {
        self.files[built.index].get_or_init(|| {
            let mut files: HashMap<String, Vec<PathBuf>> = HashMap::new();
            for (file, text) in sources_in(&built.root_file.with_file_name("")) {
                for after_keyword in text.split("macro_rules!").skip(1) {
                    let name = after_keyword.trim_start().split(|c: char| !is_in_name(c)).next().unwrap_or_default();
                    files.entry(name.to_owned()).or_default().push(file.clone());
                }
            }
            files
        })
    }
}

/// The names before each `!` in `text`.
pub fn called_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('!').filter_map(|before| before.rsplit(|c: char| !is_in_name(c)).next()).filter(|name| !name.is_empty())
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Adds the macros called `name` that can be used outside their module. `files` are those that define one.
fn add_shared(module: &Arc<Module>, name: &str, files: &[PathBuf], has_macro_use: bool, found: &mut Vec<Macro>) {
    for item in module.items() {
        let has = |attribute: &str| item.fragment.attributes_named(attribute).next().is_some();
        let has_macro_use = has_macro_use || has("macro_use");
        let is_imported = || module.imports().any(|import| import.path == [name]);
        if let Some(defined) = item.as_macro(name, &module.in_crate) {
            found.extend((has_macro_use || has("macro_export") || is_imported()).then_some(defined));
        } else if let Some(inner) = Some(&item).filter(|item| item.may_lead_to(files)).and_then(ItemInModule::enter) {
            add_shared(&inner, name, files, has_macro_use, found);
        }
    }
}
