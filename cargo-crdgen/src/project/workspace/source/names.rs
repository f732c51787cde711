//! From a path in the source to the item that it names, through `use`, globs and other crates.

use std::collections::HashMap;
use std::sync::Arc;

use super::Sources;
use super::calls::{Call, Nesting};
use super::imports::GLOB;
use super::module::{ItemInModule, Module};
use super::site::Definition;
use super::tokens::Token;
use crate::project::workspace::Gate;

/// The commonest names in the types of fields. Looking for them through every glob would only take time.
const PRELUDE: [&str; 15] =
    ["Option", "Vec", "Box", "String", "bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64"];

/// What a name stands for.
#[derive(Clone)]
enum Binding {
    Module(Arc<Module>),
    Item(ItemInModule),
}

/// Looks names up as the test build has them.
pub struct Resolver<'a> {
    pub(super) sources: &'a Sources,
    /// What a name would have stood for, had its conditions held.
    pub passed_over: Vec<Definition>,
    /// What each name means in a module, by its crate and path. One that is being looked up means nothing yet.
    known: HashMap<(usize, Vec<String>, String), Option<Binding>>,
}

impl<'a> Resolver<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, passed_over: Vec::new(), known: HashMap::new() }
    }

    /// The items that `code` names in `module`, outermost first: `Wrapper` and `Inner` for `Vec<Wrapper<Inner>>`.
    pub fn items_in(&mut self, module: &Arc<Module>, code: &[Token]) -> Vec<ItemInModule> {
        paths_in(&self.with_macros_expanded(module, code)).iter().filter_map(|path| self.item(module, path)).collect()
    }

    /// The item that `path` names in `module`.
    pub fn item(&mut self, module: &Arc<Module>, path: &[String]) -> Option<ItemInModule> {
        if matches!(path, [name] if PRELUDE.contains(&name.as_str())) {
            return None;
        }
        // What was cut short by a circle of globs holds for that one search only.
        self.known.clear();
        match self.path(module, path)? {
            Binding::Item(item) => Some(item),
            Binding::Module(_) => None,
        }
    }

    /// `code`, and after it what its macros make.
    pub fn with_macros_expanded(&mut self, module: &Module, code: &[Token]) -> Vec<Token> {
        [code, &self.made_by_macros(module, code, &Nesting::default())].concat()
    }

    /// What the macros that `code` calls make of their arguments.
    fn made_by_macros(&mut self, module: &Module, code: &[Token], nesting: &Nesting) -> Vec<Token> {
        let calls = Call::all_in(code);
        let mut made = Vec::new();
        for expansion in calls.iter().flat_map(|call| module.expand(call, &Gate::default())) {
            if !expansion.definition.is_built() {
                self.passed_over.push(expansion.definition);
            } else if let Some(inner) = nesting.enter(&expansion.tokens) {
                made.extend(self.made_by_macros(module, &expansion.tokens, &inner));
                made.extend(expansion.tokens);
            }
        }
        made
    }

    fn path(&mut self, module: &Arc<Module>, path: &[String]) -> Option<Binding> {
        let (first, rest) = path.split_first()?;
        let mut found = match self.name(module, first) {
            Some(found) => found,
            None => Binding::Module(self.sources.root(self.sources.dependency_of(&module.in_crate, first)?.index)),
        };
        for name in rest {
            let Binding::Module(inner) = found else { return None };
            found = self.name(&inner, name)?;
        }
        Some(found)
    }

    fn name(&mut self, module: &Arc<Module>, name: &str) -> Option<Binding> {
        match name {
            "crate" => return Some(Binding::Module(self.sources.root(module.in_crate.index))),
            "self" => return Some(Binding::Module(module.clone())),
            "super" => return module.parent().map(Binding::Module),
            _ => {}
        }
        let key = (module.in_crate.index, module.path.clone(), name.to_owned());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.known.insert(key.clone(), None);
        let found = self.declared(module, name).or_else(|| self.through_globs(module, name));
        self.known.insert(key, found.clone());
        found
    }

    fn declared(&mut self, module: &Arc<Module>, name: &str) -> Option<Binding> {
        let (built, passed_over): (Vec<ItemInModule>, Vec<ItemInModule>) =
            module.named(name).into_iter().partition(ItemInModule::is_built);
        self.passed_over.extend(passed_over.iter().map(ItemInModule::definition));
        self.passed_over.extend(built.iter().flat_map(ItemInModule::other_makers).cloned());
        built.into_iter().find_map(|item| match item.imports.iter().find(|import| import.name == name) {
            Some(import) => self.path(module, &import.path),
            None if item.fragment.declares("mod").is_some() => item.enter().map(Binding::Module),
            None => Some(Binding::Item(item.clone())),
        })
    }

    fn through_globs(&mut self, module: &Arc<Module>, name: &str) -> Option<Binding> {
        for item in module.named(GLOB).into_iter().filter(ItemInModule::is_built) {
            for glob in item.imports.iter().filter(|import| import.name == GLOB) {
                if let Some(Binding::Module(source)) = self.path(module, &glob.path)
                    && let Some(found) = self.name(&source, name)
                {
                    return Some(found);
                }
            }
        }
        None
    }
}

/// Each path in `code`, as the names between its `::`. A field or method after a `.` is none.
pub fn paths_in(code: &[Token]) -> Vec<Vec<String>> {
    let mut paths: Vec<Vec<String>> = Vec::new();
    for (index, token) in code.iter().enumerate() {
        paths.extend(paths_in(token.inside().unwrap_or_default()));
        let Some(word) = token.word() else { continue };
        if matches!(&code[..index], [.., before, dot] if dot.is('.') && !before.is('.')) {
            continue;
        }
        let goes_on = matches!(&code[..index], [.., before, a, b] if before.word().is_some() && a.is(':') && b.is(':'));
        match paths.last_mut() {
            Some(path) if goes_on => path.push(word.to_owned()),
            _ => paths.push(vec![word.to_owned()]),
        }
    }
    paths
}
