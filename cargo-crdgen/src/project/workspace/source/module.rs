//! The modules of a crate. Each is read when it is first entered.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use super::calls::{Call, Nesting};
use super::fragments::Fragment;
use super::imports::{self, Import};
use super::macros::{Expansion, Macro, Macros};
use super::site::{Definition, Site};
use super::tokens::{self, Token};
use crate::project::workspace::Gate;
use crate::project::workspace::build::BuiltCrate;

/// How deep modules are followed. Only a file that leads back to itself goes deeper.
const DEEPEST: usize = 32;

/// A module, with the items of its macro calls and included files as its own.
pub struct Module {
    pub in_crate: Arc<BuiltCrate>,
    /// The names that lead to it from the root of its crate.
    pub path: Vec<String>,
    parent: Weak<Module>,
    /// How many of its parent's items come before it.
    position: usize,
    /// Absent if it is read as it is written.
    pub macros: Option<Arc<Macros>>,
    items: Vec<Item>,
    /// The indices of the items that declare or import each name. Those of `use path::*` are under `*`, macros
    /// under `name!`, and a type's `impl`s under `impl Name`.
    names: HashMap<String, Vec<usize>>,
}

/// An item of a module.
pub struct Item {
    pub fragment: Fragment,
    /// Every condition from the root of its crate down to it.
    pub gate: Gate,
    /// What it brings into scope, if it is a `use`.
    pub imports: Vec<Import>,
    site: Arc<Site>,
    /// The module that it declares, once that has been entered.
    inner: OnceLock<Option<Arc<Module>>>,
}

impl Module {
    /// `file` as the root of a crate, behind `gate`.
    pub fn root(in_crate: Arc<BuiltCrate>, macros: Option<Arc<Macros>>, file: &Path, gate: &Gate) -> Arc<Self> {
        let mut root = Self::empty(in_crate, macros);
        let tokens = tokens::of_file(file).unwrap_or_default();
        root.add(&tokens, &Arc::new(Site::owning_its_folder(file)), gate, &Nesting::default());
        Arc::new(root)
    }

    fn empty(in_crate: Arc<BuiltCrate>, macros: Option<Arc<Macros>>) -> Self {
        Self {
            in_crate,
            path: Vec::new(),
            parent: Weak::new(),
            position: 0,
            macros,
            items: Vec::new(),
            names: HashMap::new(),
        }
    }

    pub fn parent(&self) -> Option<Arc<Self>> {
        self.parent.upgrade()
    }

    pub fn items(self: &Arc<Self>) -> impl Iterator<Item = ItemInModule> + use<> {
        let module = self.clone();
        (0..self.items.len()).map(move |index| ItemInModule { module: module.clone(), index })
    }

    /// The items that declare or import `name`, whatever their conditions.
    pub fn named(self: &Arc<Self>, name: &str) -> Vec<ItemInModule> {
        let indices = self.names.get(name).into_iter().flatten();
        indices.map(|index| ItemInModule { module: self.clone(), index: *index }).collect()
    }

    pub fn impls_of(self: &Arc<Self>, type_name: &str) -> Vec<ItemInModule> {
        self.named(&format!("impl {type_name}"))
    }

    pub fn imports(&self) -> impl Iterator<Item = &Import> {
        self.items.iter().flat_map(|item| &item.imports)
    }

    /// The macros called `name` that it has so far, and those that the modules around it define before it. Each shadows
    /// those after it.
    pub fn macros_before(&self, name: &str) -> Vec<Macro> {
        self.macros_in(self.items.len(), name)
    }

    fn macros_in(&self, first_items: usize, name: &str) -> Vec<Macro> {
        let indices = self.names.get(&format!("{name}!")).into_iter().flatten().filter(|index| **index < first_items);
        let own = indices.rev().filter_map(|index| self.items[*index].as_macro(name, &self.in_crate));
        own.chain(self.parent().into_iter().flat_map(|parent| parent.macros_in(self.position, name))).collect()
    }

    /// What `call` makes here, behind `gate`. There is nothing for a macro that is not found, such as a procedural one.
    pub fn expand(&self, call: &Call<'_>, gate: &Gate) -> Vec<Expansion> {
        self.macros.as_ref().map(|macros| macros.expand(call, self, gate)).unwrap_or_default()
    }

    fn add(&mut self, tokens: &[Token], site: &Arc<Site>, around: &Gate, nesting: &Nesting) {
        for fragment in Fragment::statements(tokens) {
            let gate = around.clone().and(&fragment.gate());
            if let Some(call) = Call::at_start_of(&fragment.tokens) {
                self.add_call(&call, site, &gate, nesting);
            }
            let imports = imports::of(&fragment);
            for name in keys(&fragment, &imports) {
                self.names.entry(name).or_default().push(self.items.len());
            }
            self.items.push(Item { fragment, gate, imports, site: site.clone(), inner: OnceLock::new() });
        }
    }

    fn add_call(&mut self, call: &Call<'_>, site: &Arc<Site>, gate: &Gate, nesting: &Nesting) {
        let Some(inner) = nesting.enter(&[]) else { return };
        if let Some(path) = call.included_path(&self.in_crate) {
            let file = site.file.with_file_name("").join(path);
            let included = tokens::of_file(&file).unwrap_or_default();
            return self.add(&included, &Arc::new(Site::owning_its_folder(&file)), gate, &inner);
        }
        if let Some(branches) = call.branches() {
            return branches.iter().for_each(|(own, body)| self.add(body, site, &gate.clone().and(own), &inner));
        }
        let expansions = self.expand(call, gate);
        if expansions.is_empty() {
            // Most macros pass on the items that they are given.
            self.add(call.arguments, site, &gate.clone().untraced(), &inner);
        }
        for Expansion { definition, tokens } in &expansions {
            let Some(inner) = nesting.enter(tokens) else { continue };
            if definition.in_crate.index == self.in_crate.index {
                self.add(tokens, site, &gate.clone().and(&definition.gate), &inner);
            } else if definition.is_built() {
                // A gate speaks of this crate's features only.
                let gate = if definition.gate.has_conditions() { gate.clone().untraced() } else { gate.clone() };
                let mut site = Site::clone(site);
                site.other_makers.extend(expansions.iter().map(|it| it.definition.clone()).filter(|it| !it.is_built()));
                self.add(tokens, &Arc::new(site), &gate, &inner);
            }
        }
    }
}

/// The keys of an item in [`Module::names`].
fn keys(item: &Fragment, imports: &[Import]) -> Vec<String> {
    let declared = ["mod", "struct", "enum", "type"].iter().find_map(|keyword| item.declares(keyword)?.word());
    let mut keys = Vec::from_iter(declared.or(item.declares_value()).map(str::to_owned));
    keys.extend(imports.iter().map(|import| import.name.clone()));
    keys.extend(item.defines_macro().map(|(name, _)| format!("{name}!")));
    keys.extend(item.implements().map(|name| format!("impl {name}")));
    keys
}

impl Item {
    /// The macro that it is, if that is called `name`.
    pub fn as_macro(&self, name: &str, in_crate: &Arc<BuiltCrate>) -> Option<Macro> {
        let (_, rules) = self.fragment.defines_macro().filter(|(own, _)| *own == name)?;
        Some(Macro { definition: self.definition_in(in_crate), rules: rules.to_vec() })
    }

    fn definition_in(&self, in_crate: &Arc<BuiltCrate>) -> Definition {
        let (file, line) = (self.site.file.clone(), self.fragment.line());
        Definition { in_crate: in_crate.clone(), gate: self.gate.clone(), file, line }
    }
}

/// An item, and the module in which its names are looked up.
#[derive(Clone)]
pub struct ItemInModule {
    pub module: Arc<Module>,
    index: usize,
}

impl Deref for ItemInModule {
    type Target = Item;

    fn deref(&self) -> &Item {
        &self.module.items[self.index]
    }
}

impl ItemInModule {
    pub fn file(&self) -> &Path {
        &self.site.file
    }

    pub fn definition(&self) -> Definition {
        self.definition_in(&self.module.in_crate)
    }

    /// The macros that would have made it in another build of their crate.
    pub fn other_makers(&self) -> &[Definition] {
        &self.site.other_makers
    }

    /// Whether the test build has it, for all that is known.
    pub fn is_built(&self) -> bool {
        self.gate.may_hold(&self.module.in_crate.configuration)
    }

    /// The module that it declares, unless it is no `mod` or its file cannot be read.
    pub fn enter(&self) -> Option<Arc<Module>> {
        self.inner.get_or_init(|| self.read_module()).clone()
    }

    /// The file of the module that it declares, unless that is written in braces.
    pub fn module_file(&self) -> Option<PathBuf> {
        self.module_site().filter(|_| self.fragment.body().is_none()).map(|site| site.file)
    }

    /// Whether it declares a module that may have one of `files` in it.
    pub fn may_lead_to(&self, files: &[PathBuf]) -> bool {
        self.module_site().is_some_and(|site| files.iter().any(|file| site.may_lead_to(file)))
    }

    fn module_site(&self) -> Option<Site> {
        self.site.of_module(&self.fragment, &self.module.in_crate.configuration)
    }

    fn read_module(&self) -> Option<Arc<Module>> {
        let site = self.module_site().filter(|_| self.module.path.len() < DEEPEST)?;
        let tokens = self.fragment.body().map(<[Token]>::to_vec).or_else(|| tokens::of_file(&site.file))?;
        let name = self.fragment.declares("mod")?.word()?.to_owned();
        let mut module = Module {
            path: [&self.module.path[..], &[name]].concat(),
            parent: Arc::downgrade(&self.module),
            position: self.index,
            ..Module::empty(self.module.in_crate.clone(), self.module.macros.clone())
        };
        module.add(&tokens, &Arc::new(site), &self.gate, &Nesting::default());
        Some(Arc::new(module))
    }
}
