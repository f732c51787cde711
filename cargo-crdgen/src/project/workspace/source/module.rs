//! The modules of a crate. Each is read when it is first entered.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use super::imports::{self, Import};
use super::tokens::{self, Fragment, Token};
use crate::project::workspace::Gate;
use crate::project::workspace::build::BuiltCrate;

/// How deep modules and `include!` are followed. Only a file that leads back to itself goes deeper.
const DEEPEST: usize = 32;

/// A module, with the items of its macro calls and included files as its own.
pub struct Module {
    pub in_crate: Arc<BuiltCrate>,
    /// The names that lead to it from the root of its crate.
    pub path: Vec<String>,
    parent: Weak<Module>,
    items: Vec<Item>,
    /// The indices of the items that declare or import each name. Those of `use path::*` are under `*`.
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

/// Where some items are written.
struct Site {
    file: PathBuf,
    /// Where a `#[path]` starts.
    path_base: PathBuf,
    /// Where the files of modules without one are.
    module_folder: PathBuf,
}

impl Site {
    /// That of a crate's root, a `mod.rs`, or a file that is named outright.
    fn owning_its_folder(file: &Path) -> Self {
        Self { file: file.to_owned(), path_base: file.with_file_name(""), module_folder: file.with_file_name("") }
    }
}

impl Module {
    /// `file` as the root of a crate, behind `gate`.
    pub fn root(in_crate: Arc<BuiltCrate>, file: &Path, gate: &Gate) -> Arc<Self> {
        let mut root =
            Self { in_crate, path: Vec::new(), parent: Weak::new(), items: Vec::new(), names: HashMap::new() };
        root.add(&tokens::of_file(file).unwrap_or_default(), &Arc::new(Site::owning_its_folder(file)), gate, 0);
        Arc::new(root)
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

    fn add(&mut self, tokens: &[Token], site: &Arc<Site>, around: &Gate, depth: usize) {
        for fragment in Fragment::statements(tokens) {
            let gate = around.clone().and(&fragment.gate());
            if let Some((name, arguments)) = fragment.macro_call()
                && depth < DEEPEST
            {
                self.add_macro_call(name, arguments, site, &gate, depth + 1);
            }
            let imports = imports::of(&fragment);
            let declared = ["mod", "struct", "enum", "type", "fn"].iter().find_map(|it| fragment.declares(it)?.word());
            for name in declared.into_iter().chain(imports.iter().map(|import| import.name.as_str())) {
                self.names.entry(name.to_owned()).or_default().push(self.items.len());
            }
            self.items.push(Item { fragment, gate, imports, site: site.clone(), inner: OnceLock::new() });
        }
    }

    fn add_macro_call(&mut self, name: &str, arguments: &[Token], site: &Arc<Site>, gate: &Gate, depth: usize) {
        match (name, arguments.first().and_then(Token::string)) {
            ("include", Some(path)) => {
                let file = site.file.with_file_name("").join(path);
                let included = tokens::of_file(&file).unwrap_or_default();
                self.add(&included, &Arc::new(Site::owning_its_folder(&file)), gate, depth);
            }
            ("cfg_if", _) => {
                let mut otherwise = gate.clone();
                for branch in Fragment::statements(arguments) {
                    let body = branch.tokens.last().and_then(Token::inside).unwrap_or_default();
                    self.add(body, site, &otherwise.clone().and(&branch.gate()), depth);
                    otherwise = otherwise.and(&branch.gate().negated());
                }
            }
            _ => self.add(arguments, site, &gate.clone().untraced(), depth),
        }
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
        self.module_site().filter(|_| self.module_body().is_none()).map(|site| site.file)
    }

    fn module_body(&self) -> Option<&[Token]> {
        self.fragment.tokens.last()?.inside()
    }

    fn module_site(&self) -> Option<Site> {
        let name = self.fragment.declares("mod")?.word()?;
        let build = &self.module.in_crate.configuration;
        let attribute = self.fragment.attributes_named("path").find(|path| path.condition.may_hold(build));
        let given = attribute.and_then(|path| path.strings().next()).map(|path| self.site.path_base.join(path));
        let folder = self.site.module_folder.join(name);
        if self.module_body().is_some() {
            let folder = given.unwrap_or(folder);
            return Some(Site { file: self.site.file.clone(), path_base: folder.clone(), module_folder: folder });
        }
        let beside = self.site.module_folder.join(format!("{name}.rs"));
        Some(match given {
            Some(file) => Site::owning_its_folder(&file),
            None if beside.is_file() => Site { module_folder: folder, ..Site::owning_its_folder(&beside) },
            None => Site::owning_its_folder(&folder.join("mod.rs")),
        })
    }

    fn read_module(&self) -> Option<Arc<Module>> {
        let site = self.module_site().filter(|_| self.module.path.len() < DEEPEST)?;
        let tokens = self.module_body().map(<[Token]>::to_vec).or_else(|| tokens::of_file(&site.file))?;
        let name = self.fragment.declares("mod")?.word()?.to_owned();
        let mut module = Module {
            in_crate: self.module.in_crate.clone(),
            path: [&self.module.path[..], &[name]].concat(),
            parent: Arc::downgrade(&self.module),
            items: Vec::new(),
            names: HashMap::new(),
        };
        module.add(&tokens, &Arc::new(site), &self.gate, 0);
        Some(Arc::new(module))
    }
}
