//! Finds the item that a path names. It follows `use`, and where a glob or a re-export hides the way it takes the
//! nearest item of that name.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use quote::ToTokens;

use super::files::{self, Scope, SourceFile};
use super::items::{self, Item, ItemKind};
use crate::parse::Input;

/// The words after which a file may declare a name.
const DECLARING: [&str; 12] =
    ["struct", "enum", "type", "fn", "static", "ref", "const", "as", "for", "impl", "kind", "root"];

/// Imports of imports are followed this far.
const MAX_IMPORTS: usize = 8;

/// The files of a package, each split into items when one of its names is first wanted.
pub struct Index {
    pub package: PathBuf,
    files: Vec<SourceFile>,
    /// The files that may declare each name.
    declaring: HashMap<String, Vec<usize>>,
    crates: HashSet<String>,
    modules: HashSet<String>,
    is_split: HashSet<usize>,
    items: HashMap<String, Vec<Item>>,
}

/// What a path leads to.
pub struct Resolved {
    /// The path, with its first name replaced by what that imports.
    pub path: Vec<String>,
    /// The project's items that it may name. There are none if it leads into another crate.
    pub items: Vec<Item>,
}

impl Index {
    pub fn new(package: PathBuf) -> Self {
        let files = files::of_package(&package);
        let mut declaring: HashMap<String, Vec<usize>> = HashMap::new();
        let mut modules: HashSet<String> = files.iter().flat_map(|file| file.scope.iter().skip(1).cloned()).collect();
        for (number, file) in files.iter().enumerate() {
            let mut previous = "";
            for word in file.text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
                if DECLARING.contains(&previous) {
                    declaring.entry(word.to_owned()).or_default().push(number);
                } else if previous == "mod" {
                    modules.insert(word.to_owned());
                }
                previous = word;
            }
        }
        let crates = files.iter().map(|file| file.scope[0].clone()).collect();
        Self { package, files, declaring, crates, modules, is_split: HashSet::new(), items: HashMap::new() }
    }

    /// The scope of the derive's own item, which is in `file`. A macro may have made the item, so it is added as given.
    pub fn enter(&mut self, file: Option<&Path>, input: &Input) -> Scope {
        let path = file.and_then(|file| file.canonicalize().ok());
        let number = self.files.iter().position(|file| Some(&file.path) == path.as_ref());
        let mut scope = number.map_or_else(|| vec![String::new()], |number| self.files[number].scope.clone());
        number.into_iter().for_each(|number| self.split(number));

        // The versions of a CRD are often namesakes in the modules of one file.
        let name = items::word(&input.item.ident);
        let marks = [&input.kube.version, &input.kube.kind].map(|mark| mark.to_token_stream().to_string());
        let is_own = |item: &Item| item.scope.starts_with(&scope) && marks.iter().all(|mark| item.text.contains(mark));
        let namesakes = self.items.entry(name.clone()).or_default();
        if let Some(own) = namesakes.iter().filter(|item| is_own(item)).min_by_key(|item| item.scope.len()) {
            scope = own.scope.clone();
        }
        namesakes.retain(|item| item.scope != scope);
        let text = input.item.to_token_stream().to_string();
        namesakes.push(Item { name, scope: scope.clone(), kind: ItemKind::Type, text });
        scope
    }

    /// The type, or the function or constant outside any `impl`, that `path` names in `scope`.
    pub fn resolve(&mut self, path: &[String], scope: &Scope) -> Resolved {
        let (mut path, mut scope) = (path.to_vec(), scope.clone());
        for _ in 0..MAX_IMPORTS {
            path = self.with_import(path, &scope);
            let items = self.nearest(&path, &scope);
            match &items[..] {
                [Item { kind: ItemKind::Import(target), scope: there, .. }] => {
                    (path, scope) = (target.clone(), there.clone());
                }
                _ => return Resolved { path, items },
            }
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

    /// Whether `scope` itself declares or imports `name`.
    pub fn is_in_scope(&self, name: &str, scope: &Scope) -> bool {
        self.named(name).iter().any(|item| item.scope == *scope)
    }

    fn with_import(&self, path: Vec<String>, scope: &Scope) -> Vec<String> {
        let Some((first, rest)) = path.split_first() else { return path };
        let visible = self.named(first).iter().filter(|item| scope.starts_with(&item.scope) && is_free(item));
        match visible.max_by_key(|item| item.scope.len()).map(|item| &item.kind) {
            Some(ItemKind::Import(target)) => [target, rest].concat(),
            _ => path,
        }
    }

    fn nearest(&mut self, path: &[String], scope: &Scope) -> Vec<Item> {
        let Some((name, modules)) = path.split_last() else { return Vec::new() };
        let mut wanted = scope.clone();
        for (position, module) in modules.iter().enumerate() {
            match module.as_str() {
                "crate" => wanted.truncate(1),
                "super" => wanted.truncate(wanted.len().saturating_sub(1)),
                "self" => {}
                _ if position == 0 && self.crates.contains(module) => wanted = vec![module.clone()],
                _ if position == 0 && !self.modules.contains(module) => return Vec::new(),
                _ => wanted.push(module.clone()),
            }
        }
        self.split_declaring(name);
        let is_declaration = |item: &&Item| match &item.kind {
            ItemKind::Import(target) => target.last() != Some(name),
            _ => is_free(item),
        };
        let closeness = |item: &Item| {
            let is_in_module = modules.last().is_some_and(|module| item.scope.contains(module));
            let shared = item.scope.iter().zip(&wanted).take_while(|(own, wanted)| own == wanted).count();
            (item.scope == wanted, is_in_module, shared, wanted.starts_with(&item.scope))
        };
        let candidates = self.named(name).iter().filter(is_declaration);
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
