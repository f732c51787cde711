//! Finds the item that a path names. It follows `use`, and where a macro or a `#[path]` hides the way it takes the
//! nearest item of that name.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::files::{self, Scope, SourceFile};
use super::items::{self, GLOB, Item, ItemKind};

/// The words after which a file may declare a name.
const DECLARING: [&str; 11] = ["struct", "enum", "type", "fn", "static", "ref", "const", "for", "impl", "kind", "root"];

/// Imports of imports are followed this far.
const MAX_IMPORTS: usize = 12;

/// The files of a package, each split into items when one of its names is first wanted.
pub struct Index {
    pub package: PathBuf,
    files: Vec<SourceFile>,
    /// The files that may declare each name.
    declaring: HashMap<String, Vec<usize>>,
    crates: HashSet<String>,
    /// The name of each module, after that of its crate.
    modules: HashSet<(String, String)>,
    is_split: HashSet<usize>,
    items: HashMap<String, Vec<Item>>,
}

/// The item that a derive is on.
pub struct Spec {
    pub name: String,
    pub text: String,
    pub file: Option<PathBuf>,
    /// Texts in its attributes that tell it from a namesake, as the versions of a CRD often are.
    pub marks: [String; 2],
}

/// What a path leads to.
pub struct Resolved {
    /// The path, once its imports have been followed.
    pub path: Vec<String>,
    /// The project's items that it may name. There are none if it leads into another crate.
    pub items: Vec<Item>,
}

impl Index {
    pub fn new(package: PathBuf) -> Self {
        let files = files::of_package(&package);
        let mut declaring: HashMap<String, Vec<usize>> = HashMap::new();
        let mut modules = HashSet::new();
        for (number, file) in files.iter().enumerate() {
            let in_crate = |module: &str| (file.scope[0].clone(), module.to_owned());
            modules.extend(file.scope[1..].iter().map(|module| in_crate(module)));
            let mut previous = "";
            for word in file.text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
                if DECLARING.contains(&previous) {
                    declaring.entry(word.to_owned()).or_default().push(number);
                } else if previous == "mod" {
                    modules.insert(in_crate(word));
                }
                previous = word;
            }
        }
        let crates = files.iter().map(|file| file.scope[0].clone()).collect();
        Self { package, files, declaring, crates, modules, is_split: HashSet::new(), items: HashMap::new() }
    }

    /// The scope of the derive's own item. A macro may have made the item, so it is added as the derive got it.
    pub fn enter(&mut self, spec: Spec) -> Scope {
        let path = spec.file.and_then(|file| file.canonicalize().ok());
        let mut scope = vec![String::new()];
        if let Some(number) = self.files.iter().position(|file| Some(&file.path) == path.as_ref()) {
            scope.clone_from(&self.files[number].scope);
            self.split(number);
        }
        let is_own =
            |item: &&Item| item.scope.starts_with(&scope) && spec.marks.iter().all(|mark| item.text.contains(mark));
        let namesakes = self.items.entry(spec.name.clone()).or_default();
        if let Some(own) = namesakes.iter().filter(is_own).min_by_key(|item| item.scope.len()) {
            scope = own.scope.clone();
        }
        namesakes.retain(|item| item.scope != scope);
        namesakes.push(Item { name: spec.name, scope: scope.clone(), kind: ItemKind::Type, text: spec.text });
        scope
    }

    /// The type, or the function or constant outside any `impl`, that `path` names in `scope`.
    pub fn resolve(&mut self, path: &[String], scope: &Scope) -> Resolved {
        let (mut path, mut scope) = (path.to_vec(), scope.clone());
        let mut followed = Vec::new();
        while let Some((first, rest)) = path.split_first().filter(|_| followed.len() < MAX_IMPORTS) {
            let mut bound = self.bound(first, &scope, &mut Vec::new());
            // `use url::url` does not import itself.
            bound.retain(|item| !followed.contains(item));
            if let Some(import @ Item { kind: ItemKind::Import(target), .. }) = bound.first() {
                (path, scope) = ([target, rest].concat(), import.scope.clone());
                followed.push(import.clone());
                continue;
            }
            if rest.is_empty() && !bound.is_empty() {
                return Resolved { path, items: bound };
            }
            let (name, modules) = (&path[rest.len()], &path[..rest.len()]);
            let Some(module) = self.module(modules, &scope) else { break };
            if modules.is_empty() || self.bound(name, &module, &mut Vec::new()).is_empty() {
                let items = self.nearest(name, &module, modules.last());
                return Resolved { path, items };
            }
            (path, scope) = (vec![name.clone()], module);
        }
        Resolved { path, items: Vec::new() }
    }

    /// The function or constant `name` in an `impl` of the type `owner`.
    pub fn methods(&mut self, owner: &Item, name: &str) -> Vec<Item> {
        self.split_declaring(&owner.name);
        let kind = ItemKind::Code { owner: Some(owner.name.clone()) };
        let mut methods = self.named(name).iter().filter(|item| item.kind == kind).cloned().collect::<Vec<_>>();
        // An `impl` beside a namesake belongs to the namesake.
        let namesakes = self.named(&owner.name).iter().filter(|item| item.kind == ItemKind::Type);
        for namesake in namesakes.filter(|namesake| namesake.scope != owner.scope) {
            methods.retain(|method| method.scope != namesake.scope);
        }
        methods
    }

    /// Whether `scope` is the body of a function that declares or imports something.
    pub fn is_function_with_items(&self, scope: &Scope) -> bool {
        self.named(GLOB).iter().any(|glob| glob.scope == *scope && glob.text == items::IMPLIED)
    }

    /// Whether `scope` itself declares or imports `name`.
    pub fn is_in_scope(&self, name: &str, scope: &Scope) -> bool {
        self.named(name).iter().any(|item| item.scope == *scope)
    }

    /// What `scope` declares or imports as `name`, by itself or through a glob.
    fn bound(&mut self, name: &str, scope: &Scope, searched: &mut Vec<Scope>) -> Vec<Item> {
        searched.push(scope.clone());
        let holders = self.files.iter().enumerate().filter(|(_, file)| scope.starts_with(&file.scope));
        let deepest = holders.clone().map(|(_, file)| file.scope.len()).max();
        let holders = holders.filter(|(_, file)| Some(file.scope.len()) == deepest).map(|(number, _)| number);
        for number in holders.collect::<Vec<_>>() {
            self.split(number);
        }
        let in_scope = |name: &str| -> Vec<Item> {
            self.named(name).iter().filter(|item| item.scope == *scope && is_free(item)).cloned().collect()
        };
        let (mut bound, globs) = (in_scope(name), in_scope(GLOB));
        for glob in globs {
            if let ItemKind::Import(path) = &glob.kind
                && let Some(module) = self.module(path, scope)
                && bound.is_empty()
                && !searched.contains(&module)
            {
                bound = self.bound(name, &module, searched);
            }
        }
        bound
    }

    /// The module that `path` names in `scope`, unless it is in a crate whose source is not at hand.
    fn module(&self, path: &[String], scope: &Scope) -> Option<Scope> {
        let mut module = scope.clone();
        for (position, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.truncate(1),
                "super" => module.truncate(module.len().saturating_sub(1)),
                "self" => {}
                _ if position == 0 && self.crates.contains(name) => module = vec![name.clone()],
                _ if position == 0 && !self.modules.contains(&(scope.first()?.clone(), name.clone())) => return None,
                _ => module.push(name.clone()),
            }
        }
        Some(module)
    }

    /// The declarations of `name` in the crate of `wanted` that are nearest to it, those in a module called `qualifier` first.
    fn nearest(&mut self, name: &str, wanted: &Scope, qualifier: Option<&String>) -> Vec<Item> {
        self.split_declaring(name);
        let is_declaration = |item: &&Item| is_free(item) && !matches!(item.kind, ItemKind::Import(_));
        let closeness = |item: &Item| {
            let is_in_module = qualifier.is_some_and(|module| item.scope.contains(module));
            let shared = item.scope.iter().zip(wanted).take_while(|(own, wanted)| own == wanted).count();
            (is_in_module, shared, wanted.starts_with(&item.scope))
        };
        let in_crate = self.named(name).iter().filter(|item| item.scope.first() == wanted.first());
        let candidates = in_crate.filter(is_declaration);
        let best = candidates.clone().map(closeness).max();
        candidates.filter(|item| Some(closeness(item)) == best).cloned().collect()
    }

    fn named(&self, name: &str) -> &[Item] {
        self.items.get(name).map_or(&[], Vec::as_slice)
    }

    fn split_declaring(&mut self, name: &str) {
        for number in self.declaring.get(name).cloned().unwrap_or_default() {
            self.split(number);
        }
    }

    fn split(&mut self, number: usize) {
        if self.is_split.insert(number) {
            let file = &self.files[number];
            for item in items::of_file(&file.text, &file.scope) {
                self.items.entry(item.name.clone()).or_default().push(item);
            }
        }
    }
}

/// Whether `item` is outside any `impl`.
fn is_free(item: &Item) -> bool {
    !matches!(item.kind, ItemKind::Code { owner: Some(_) })
}
