//! Finds the item that a path names. It follows `use`, and where a macro or a `#[path]` hides the way it takes the
//! nearest item of that name.

use super::builds;
use super::files::Scope;
use super::index::Index;
use super::items::{self, GLOB, Item, ItemKind};
use super::mentions::mentions;

/// Imports of imports are followed this far.
const MAX_IMPORTS: usize = 12;

/// What a path leads to.
pub struct Resolved {
    /// The path, once its imports have been followed.
    pub path: Vec<String>,
    /// The items that it may name. There are none if it leads into a crate whose source is not at hand.
    pub items: Vec<Item>,
    /// Whether a name on the way has several definitions in one module, among which `cfg` chooses.
    pub has_twins: bool,
}

impl Index {
    /// The type, or the function or constant outside any `impl`, that `path` names in `scope`.
    pub fn resolve(&mut self, path: &[String], scope: &Scope) -> Resolved {
        let (mut path, mut scope) = (path.to_vec(), scope.clone());
        let (mut followed, mut has_twins) = (Vec::new(), false);
        while let Some((first, rest)) = path.split_first().filter(|_| followed.len() < MAX_IMPORTS) {
            let mut bound = self.bound(first, &scope, &mut Vec::new());
            // `use url::url` does not import itself.
            bound.retain(|item| !followed.contains(item));
            has_twins |= builds::are_twins(&bound) && self.is_in_project(&scope);
            if let Some(import @ Item { kind: ItemKind::Import(target), .. }) = bound.first() {
                (path, scope) = ([target, rest].concat(), import.scope.clone());
                followed.push(import.clone());
                continue;
            }
            if rest.is_empty() && !bound.is_empty() {
                return Resolved { path, items: bound, has_twins };
            }
            let (name, modules) = (&path[rest.len()], &path[..rest.len()]);
            let Some(module) = self.module(modules, &scope) else { break };
            if modules.is_empty() || self.bound(name, &module, &mut Vec::new()).is_empty() {
                let items = self.nearest(name, &module, modules.last());
                return Resolved { path, items, has_twins };
            }
            (path, scope) = (vec![name.clone()], module);
        }
        Resolved { path, items: Vec::new(), has_twins }
    }

    /// The types that are named in `text`.
    pub fn types_in(&mut self, text: &str, scope: &Scope) -> Vec<Item> {
        let items = mentions(text).into_iter().flat_map(|mention| self.resolve(&mention.path, scope).items);
        items.filter(|item| matches!(item.kind, ItemKind::Type | ItemKind::TypeAlias)).collect()
    }

    /// The function or constant `name` in an `impl` of the type `owner`.
    pub fn methods(&mut self, owner: &Item, name: &str) -> Vec<Item> {
        self.load_declaring(&owner.name, &owner.scope);
        let kind = ItemKind::Code { owner: Some(owner.name.clone()) };
        let is_method = |item: &&Item| item.kind == kind && item.scope.first() == owner.scope.first();
        let mut methods = self.named(name).iter().filter(is_method).cloned().collect::<Vec<_>>();
        // An `impl` beside a namesake belongs to the namesake.
        let namesakes = self.named(&owner.name).iter().filter(|item| item.kind == ItemKind::Type);
        for namesake in namesakes.filter(|namesake| namesake.scope != owner.scope) {
            methods.retain(|method| method.scope != namesake.scope);
        }
        methods
    }

    /// The functions called `name` in the traits of the crate of `owner`, which it may have without writing them.
    pub fn provided_methods(&mut self, owner: &Item, name: &str) -> Vec<Item> {
        self.load_declaring(name, &owner.scope);
        let kind = ItemKind::Code { owner: Some(items::TRAIT.to_owned()) };
        let is_provided = |item: &&Item| item.kind == kind && item.scope.first() == owner.scope.first();
        self.named(name).iter().filter(is_provided).cloned().collect()
    }

    /// Where the names in `code` are looked up. A function that declares or imports something has a scope of its own.
    pub fn scope_inside(&self, code: &Item) -> Scope {
        let body = [&code.scope[..], std::slice::from_ref(&code.name)].concat();
        let has_items = self.named(GLOB).iter().any(|glob| glob.scope == body && glob.text == items::IMPLIED);
        if has_items { body } else { code.scope.clone() }
    }

    /// Whether `scope` itself declares or imports `name`.
    pub fn is_in_scope(&self, name: &str, scope: &Scope) -> bool {
        self.named(name).iter().any(|item| item.scope == *scope)
    }

    /// What `scope` declares or imports as `name`, by itself or through a glob.
    fn bound(&mut self, name: &str, scope: &Scope, searched: &mut Vec<Scope>) -> Vec<Item> {
        searched.push(scope.clone());
        self.load_scope(scope);
        let in_scope = |name: &str| -> Vec<Item> {
            self.named(name).iter().filter(|item| item.scope == *scope && is_free(item)).cloned().collect()
        };
        let (mut bound, globs) = (in_scope(name), in_scope(GLOB));
        for glob in globs {
            if let ItemKind::Import(path) = &glob.kind
                && bound.is_empty()
                && let Some(module) = self.module(path, scope)
                && !searched.contains(&module)
            {
                bound = self.bound(name, &module, searched);
            }
        }
        bound
    }

    /// The module that `path` names in `scope`, unless it is in a crate whose source is not at hand.
    fn module(&mut self, path: &[String], scope: &Scope) -> Option<Scope> {
        let mut module = scope.clone();
        for (position, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => module.truncate(1),
                "super" => module.truncate(module.len().saturating_sub(1)),
                "self" => {}
                _ if position == 0 && self.is_crate(name, scope.first()?) => module = vec![name.clone()],
                _ if position == 0 && !self.is_module(name, scope.first()?) => return None,
                _ => module.push(name.clone()),
            }
        }
        Some(module)
    }

    /// The declarations of `name` in the crate of `wanted` that are nearest to it, those in a module called `qualifier` first.
    fn nearest(&mut self, name: &str, wanted: &Scope, qualifier: Option<&String>) -> Vec<Item> {
        self.load_declaring(name, wanted);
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
}

/// Whether `item` is outside any `impl`.
fn is_free(item: &Item) -> bool {
    !matches!(item.kind, ItemKind::Code { owner: Some(_) })
}
