//! Where the source derives `SafeCrd`: for an export, and for the types that gave none.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdgen_core::assemble::Export;
use crdgen_engine::finding::{Finding, Origin, Rule};

use super::Sources;
use super::attributes::Attribute;
use super::calls::{Call, Nesting};
use super::fragments::Fragment;
use super::macros;
use super::module::{ItemInModule, Module};
use super::tokens::Token;
use crate::project::files::shown;
use crate::project::workspace::Gate;

const DERIVE: &str = "SafeCrd";

/// What the source says of an exported type.
pub struct Declaration {
    /// The conditions on its target, its modules, itself and its derive.
    pub gate: Gate,
    /// The type, unless a procedural macro wrote it.
    pub item: Option<ItemInModule>,
}

/// A type that derives `SafeCrd` in the source, whether or not a build has it.
pub struct DeriveSite {
    pub type_name: String,
    /// The version that its `#[kube]` attribute gives.
    pub version: Option<String>,
    /// The names that lead to its module from the root of its crate.
    pub module: Vec<String>,
    pub file: PathBuf,
    /// The line of its name.
    pub line: u32,
    pub gate: Gate,
    /// Whether it is inside a function or another block.
    pub is_in_block: bool,
    pub is_external: bool,
}

impl DeriveSite {
    /// Whether it is the type `name` of `version`, for all that the source shows.
    pub fn is(&self, name: &str, version: &str) -> bool {
        self.type_name == name && self.version.as_deref().is_none_or(|own| own == version)
    }

    /// A finding that points at it.
    pub fn finding(&self, rule: &'static Rule, message: String, help: &str) -> Finding {
        let (type_name, file) = (self.type_name.clone(), shown(&self.file));
        Finding {
            file: Some(file.clone()),
            origin: Some(Origin { type_name, file, line: self.line, field: None, declared_in: None }),
            help: Some(help.to_owned()),
            ..Finding::new(rule, message)
        }
    }

    pub fn gave(&self, export: &Export) -> bool {
        self.type_name == export.type_name && self.line == export.line && modules_of(export).eq(&self.module)
    }
}

impl Sources {
    /// Follows the modules of `export`, which is written in `file`, from the root of the crate number `in_crate`.
    pub fn declaration(&self, in_crate: usize, export: &Export, file: &Path) -> Declaration {
        let mut module = self.root(in_crate);
        let mut gate = module.in_crate.gate();
        let mut names = modules_of(export).peekable();
        while let Some((item, inner)) = names.peek().and_then(|name| child(&module, name)) {
            (module, gate) = (inner, item.gate.clone());
            names.next();
        }
        let named = module.named(&export.type_name).into_iter().filter(ItemInModule::is_built);
        if let Some(item) = named.into_iter().find(|item| item.fragment.declares_type().is_some())
            && names.peek().is_none()
        {
            return Declaration { gate: derive_gate(&item), item: Some(item) };
        }
        // A procedural macro made the type or one of its modules. Its own file still shows the nearest conditions.
        let gate = gate.untraced();
        match item_at(&Module::root(module.in_crate.clone(), self.macros.clone(), file, &gate), export.line) {
            Some(item) => Declaration { gate: derive_gate(&item), item: Some(item) },
            None => Declaration { gate, item: None },
        }
    }

    /// Every type of the crate number `in_crate` that is written with the derive.
    pub fn derive_sites(&self, in_crate: usize) -> Vec<DeriveSite> {
        let mut sites = Vec::new();
        add_sites_of_module(&self.root(in_crate), &mut sites);
        sites
    }
}

fn modules_of(export: &Export) -> impl Iterator<Item = &str> {
    export.module.split("::").skip(1).map(|name| name.trim_start_matches("r#"))
}

fn child(module: &Arc<Module>, name: &str) -> Option<(ItemInModule, Arc<Module>)> {
    let mut built = module.named(name).into_iter().filter(ItemInModule::is_built);
    built.find_map(|item| item.enter().map(|inner| (item, inner)))
}

/// The innermost item on `line`, through the modules that are written in braces.
fn item_at(module: &Arc<Module>, line: u32) -> Option<ItemInModule> {
    let item = module.items().find(|item| item.fragment.spans(line) && item.module_file().is_none())?;
    item.enter().and_then(|inner| item_at(&inner, line)).or(Some(item))
}

fn derive_gate(item: &ItemInModule) -> Gate {
    match derive_condition(&item.fragment, &item.module) {
        Some(condition) => item.gate.clone().and(condition),
        // An attribute macro adds the derive, or it has another name.
        None => item.gate.clone().untraced(),
    }
}

/// The conditions on which `fragment` derives `SafeCrd`, under that name or one that `module` imports it as.
fn derive_condition<'a>(fragment: &'a Fragment, module: &Arc<Module>) -> Option<&'a Gate> {
    let stands_for_it = |name: &str| {
        let items = module.named(name);
        let mut imports = items.iter().flat_map(|item| &item.imports);
        name == DERIVE || imports.any(|import| import.name == name && import.path.last().is_some_and(|it| it == DERIVE))
    };
    let lists_it = |derive: &&Attribute| derive.arguments.iter().filter_map(Token::word).any(stands_for_it);
    fragment.attributes_named("derive").find(lists_it).map(|derive| &derive.condition)
}

fn add_sites_of_module(module: &Arc<Module>, sites: &mut Vec<DeriveSite>) {
    for item in module.items() {
        if item.fragment.declares("mod").is_none() {
            add_sites(&item.fragment, &item, &item.gate, None, sites);
        } else if item.module_file().is_none_or(|file| may_lead_to_derive(&file, module))
            && let Some(inner) = item.enter()
        {
            add_sites_of_module(&inner, sites);
        }
    }
}

/// Saves reading as tokens the many files that have neither the derive, nor a macro of the user's, nor further files.
fn may_lead_to_derive(file: &Path, parent: &Module) -> bool {
    let text = fs::read_to_string(file).unwrap_or_default();
    let declares_file = |line: &str| line.contains("mod ") && line.contains(';');
    text.contains(DERIVE)
        || text.contains("include!")
        || text.lines().any(declares_file)
        || macros::called_in(&text).any(|name| is_local_macro(name, parent))
}

fn is_local_macro(name: &str, module: &Module) -> bool {
    module.macros.as_ref().is_some_and(|macros| macros.is_local(name))
}

/// `fragment` is `item`, or is in a `block` of it.
fn add_sites(
    fragment: &Fragment,
    item: &ItemInModule,
    gate: &Gate,
    block: Option<&Nesting>,
    sites: &mut Vec<DeriveSite>,
) {
    if let (Some(name), Some(condition)) = (fragment.declares_type(), derive_condition(fragment, &item.module)) {
        let option = |attribute: &str, name: &str| {
            fragment.attributes_named(attribute).flat_map(Attribute::options).find(|option| option.name == name)
        };
        sites.push(DeriveSite {
            version: option("kube", "version").and_then(|version| version.strings().next().map(str::to_owned)),
            type_name: name.word().unwrap_or_default().to_owned(),
            module: item.module.path.clone(),
            file: item.file().to_owned(),
            line: name.line(),
            gate: gate.clone().and(condition),
            is_in_block: block.is_some(),
            is_external: option("crd", "external").is_some(),
        });
    }
    let mut add_block = |code: &[Token], gate: &Gate, nesting: &Nesting| {
        for inner in Fragment::statements(code) {
            add_sites(&inner, item, &gate.clone().and(&inner.gate()), Some(nesting), sites);
        }
    };
    // The calls among a module's items are expanded already.
    if let (Some(call), Some(nesting)) = (Call::at_start_of(&fragment.tokens), block) {
        let mut made = call.branches().unwrap_or_default();
        if is_local_macro(call.name(), &item.module) {
            let built = item.module.expand(&call, gate).into_iter().filter(|it| it.definition.is_built());
            made.extend(built.map(|expansion| (Gate::default(), expansion.tokens)));
        }
        for (own, code) in made {
            nesting.enter(&code).iter().for_each(|inner| add_block(&code, &own.clone().and(gate), inner));
        }
    }
    // What a macro is given or defines need not become code.
    if fragment.defines_macro().is_none() {
        for pair in fragment.tokens.windows(2).filter(|pair| !pair[0].is('!')) {
            add_block(pair[1].inside().unwrap_or_default(), gate, block.unwrap_or(&Nesting::default()));
        }
    }
}
