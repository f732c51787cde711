//! The items of a project and of its dependencies. A file is read, and a macro expanded, only when a name leads there.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use crdgen_macro_rules::MAX_DEPTH;

use super::attributes::strings_in;
use super::dependencies::Dependencies;
use super::files::{self, Scope, SourceFile};
use super::items::{self, INVOCATION, Item, ItemKind};

/// The words after which a file may declare a name.
const DECLARING: [&str; 12] =
    ["struct", "enum", "type", "fn", "static", "ref", "const", "for", "impl", "kind", "root", "macro_rules"];

/// Macros are expanded until they have read and made this many bytes. One that is never compiled may not end.
const MAX_EXPANDED: usize = 8_000_000;

/// So many of the strings that one macro is given count as possible aliases. A table may have thousands.
const MAX_NAMES: usize = 100;

#[derive(Default)]
pub struct Index {
    pub package: PathBuf,
    /// What may be an alias in a type that a procedural macro makes: each one in the files that have been read, and each
    /// name in quotes that a macro is given.
    pub aliases: BTreeSet<String>,
    /// The package and those that it depends on by path.
    project: HashSet<String>,
    dependencies: Dependencies,
    /// The names that have been looked for among the dependencies, each with the crate that uses it.
    looked_for: HashSet<(String, String)>,
    files: Vec<SourceFile>,
    texts: HashMap<usize, String>,
    /// The files that may declare each name, of those that have been read.
    declaring: HashMap<String, Vec<usize>>,
    crates: HashSet<String>,
    /// The name of each module, after that of its crate.
    modules: HashSet<(String, String)>,
    is_split: HashSet<usize>,
    expanded: usize,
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

impl Index {
    pub fn new(package: PathBuf, generated: Option<PathBuf>, dependencies: Dependencies) -> Self {
        let files = files::of_package(&package, generated.as_deref());
        let mut index = Self { package, dependencies, ..Self::default() };
        files.into_iter().for_each(|file| index.add(file));
        index.project.clone_from(&index.crates);
        (0..index.files.len()).for_each(|number| index.read(number));
        index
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
        namesakes.push(Item {
            name: spec.name,
            scope: scope.clone(),
            kind: ItemKind::Type,
            text: spec.text,
            is_gated: false,
        });
        scope
    }

    /// Whether `scope` is in the author's own packages.
    pub fn is_in_project(&self, scope: &Scope) -> bool {
        scope.first().is_some_and(|name| self.project.contains(name))
    }

    /// Whether code in `user` can count the item in `scope` as its own, and not as a library's.
    pub fn has_same_author(&self, scope: &Scope, user: &Scope) -> bool {
        self.is_in_project(scope) || scope.first() == user.first()
    }

    /// Whether `name`, at the start of a path in the crate `user`, is a crate whose source is at hand.
    pub fn is_crate(&mut self, name: &str, user: &str) -> bool {
        let may_be_crate = self.crates.contains(name) || !self.is_module(name, user);
        if may_be_crate && self.looked_for.insert((name.to_owned(), user.to_owned())) {
            let known: HashSet<PathBuf> = self.files.iter().map(|file| file.path.clone()).collect();
            // Of a path dependency, only what its build script wrote is new.
            let all = files::of_crate(name, self.dependencies.files(name, user));
            all.into_iter().filter(|file| !known.contains(&file.path)).for_each(|file| self.add(file));
        }
        self.project.contains(name) || self.crates.contains(name) && !self.is_module(name, user)
    }

    pub fn is_module(&self, name: &str, in_crate: &str) -> bool {
        self.modules.contains(&(in_crate.to_owned(), name.to_owned()))
    }

    /// The items called `name`, of those that have been loaded.
    pub fn named(&self, name: &str) -> &[Item] {
        self.items.get(name).map_or(&[], Vec::as_slice)
    }

    /// Loads the items of `scope`, and those that its macros make.
    pub fn load_scope(&mut self, scope: &Scope) {
        let holders = self.files.iter().enumerate().filter(|(_, file)| scope.starts_with(&file.scope));
        let deepest = holders.clone().map(|(_, file)| file.scope.len()).max();
        let holders = holders.filter(|(_, file)| Some(file.scope.len()) == deepest).map(|(number, _)| number);
        for number in holders.collect::<Vec<_>>() {
            self.split(number);
        }
        // A macro may make a module, so those further out come first.
        while let Some(pending) = self.items.get_mut(INVOCATION)
            && let Some(position) = pending.iter().position(|invocation| scope.starts_with(&invocation.scope))
        {
            let invocation = pending.remove(position);
            self.expand(&invocation, 0);
        }
    }

    /// Loads the files of the crate of `scope` that may declare `name`.
    pub fn load_declaring(&mut self, name: &str, scope: &Scope) {
        for number in 0..self.files.len() {
            if self.files[number].scope.first() == scope.first() {
                self.read(number);
            }
        }
        for number in self.declaring.get(name).cloned().unwrap_or_default() {
            if self.files[number].scope.first() == scope.first() {
                self.split(number);
            }
        }
    }

    fn add(&mut self, file: SourceFile) {
        let home = &file.scope[0];
        self.modules.extend(file.scope[1..].iter().map(|module| (home.clone(), module.clone())));
        self.crates.insert(home.clone());
        self.files.push(file);
    }

    /// A file that cannot be read declares nothing.
    fn read(&mut self, number: usize) {
        if self.texts.contains_key(&number) {
            return;
        }
        let file = &self.files[number];
        let text = fs::read_to_string(&file.path).unwrap_or_default();
        let mut previous = "";
        for word in text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
            if DECLARING.contains(&previous) {
                self.declaring.entry(word.to_owned()).or_default().push(number);
            } else if previous == "mod" {
                self.modules.insert((file.scope[0].clone(), word.to_owned()));
            }
            previous = word;
        }
        self.aliases.extend(files::values(&text, "alias").filter(|alias| is_name(alias)).map(str::to_owned));
        self.texts.insert(number, text);
    }

    fn split(&mut self, number: usize) {
        if self.is_split.insert(number) {
            self.read(number);
            for item in items::of_file(&self.texts[&number], &self.files[number].scope) {
                self.items.entry(item.name.clone()).or_default().push(item);
            }
        }
    }

    /// What the macro makes takes the place of what its arguments or its rules seemed to declare.
    fn expand(&mut self, invocation: &Item, depth: usize) {
        if depth == MAX_DEPTH || self.expanded > MAX_EXPANDED {
            return;
        }
        let ItemKind::Invocation(path) = &invocation.kind else { return };
        let given = strings_in(invocation.text.parse().unwrap_or_default());
        self.aliases.extend(given.into_iter().filter(|text| is_name(text)).take(MAX_NAMES));
        let definitions = self.resolve(path, &invocation.scope).items;
        let expand = |rules: Item| {
            let (home, input) = (rules.scope.first()?, invocation.text.parse().ok()?);
            Some((crdgen_macro_rules::expand(rules.text.parse().ok()?, input, home)?.to_string(), rules))
        };
        let Some((made, rules)) = definitions.into_iter().filter(|item| item.kind == ItemKind::Macro).find_map(expand)
        else {
            return;
        };
        self.expanded += rules.text.len() + made.len();
        for seeming in [invocation, &rules].into_iter().flat_map(|text| items::of_file(&text.text, &text.scope)) {
            let namesakes = self.items.entry(seeming.name.clone()).or_default();
            if let Some(position) = namesakes.iter().position(|item| item.is_like(&seeming)) {
                namesakes.remove(position);
            }
        }
        let (calls, made): (Vec<Item>, Vec<Item>) = items::of_file(&made, &invocation.scope)
            .into_iter()
            .map(|item| Item { is_gated: item.is_gated || invocation.is_gated, ..item })
            .partition(|item| item.name == INVOCATION);
        for item in made {
            self.modules.extend(item.scope[1..].iter().map(|module| (item.scope[0].clone(), module.clone())));
            self.items.entry(item.name.clone()).or_default().push(item);
        }
        calls.iter().for_each(|call| self.expand(call, depth + 1));
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.len() < 64 && !text.contains(char::is_whitespace)
}
