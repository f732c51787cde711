//! What the author's functions do, as far as the names in them tell.

use std::collections::HashSet;

use quote::ToTokens;
use syn::{Data, DeriveInput, Expr};

use super::attributes::Attributes;
use super::builds;
use super::files::Scope;
use super::index::Index;
use super::items::{Item, ItemKind, word};
use super::mentions::{Mention, mentions};
use super::names::Resolved;
use super::wrappers::POINTERS;

/// Functions of the standard library, each with a method of the author's that it may call.
const RELAYED: [(&str, &str); 5] =
    [("from", "into"), ("into", "from"), ("parse", "from_str"), ("to_string", "fmt"), ("try_into", "try_from")];

/// All that a function may call that only hands a text to a parser.
const FORWARDING: [&str; 17] = [
    "deserialize",
    "parse",
    "from_str",
    "decode",
    "parse_duration",
    "parse_str",
    "map",
    "map_err",
    "transpose",
    "custom",
    "format",
    "as_str",
    "as_bytes",
    "as_ref",
    "as_deref",
    "into",
    "to_string",
];

/// Whether `function` reads exactly what the parser that it calls does: it has no branch, no arithmetic and no index,
/// and calls nothing that could change the text.
pub fn only_forwards(index: &mut Index, function: &Item) -> bool {
    let is_plain = |mention: &Mention| {
        let name = mention.name();
        if ["if", "else", "match", "for", "while", "loop"].contains(&name) {
            return false;
        }
        let is_function = mention.arguments.is_some()
            || mention.is_member
            || mention.path.len() > 1
            || index.is_in_scope(name, &function.scope);
        if !is_function || name.starts_with(char::is_uppercase) {
            return true;
        }
        // The author may have a `parse` of their own, alone or on a type.
        let mut own = [&mention.path[..], &mention.path[..mention.path.len() - 1]].into_iter();
        let is_own = !mention.is_member
            && own.any(|path| {
                let items = index.resolve(path, &function.scope).items;
                items.iter().any(|item| index.has_same_author(&item.scope, &function.scope))
            });
        FORWARDING.contains(&name) && !is_own
    };
    !function.text.contains(['[', '*', '+', '-', '/', '%']) && mentions(&function.text).iter().all(is_plain)
}

/// Whether `function` itself has something in it that panics.
pub fn panics_itself(function: &Item) -> bool {
    mentions(&function.text).iter().any(Mention::panics)
}

/// A search through some code and all the code that it uses.
pub struct Search<'a> {
    index: &'a mut Index,
    wanted: Wanted,
    seen: HashSet<Item>,
    /// The types that the code names, and the methods that it calls on a value or a type parameter. Which belongs to
    /// which is not written, so each method is looked for on each type.
    types: Vec<Item>,
    calls: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Ambient,
    Panics,
}

impl<'a> Search<'a> {
    /// For what depends on the clock, the machine, chance, or which build it is.
    pub fn for_ambient(index: &'a mut Index) -> Self {
        Self::new(index, Wanted::Ambient)
    }

    /// For what may panic. A library is trusted to give an error, though nearly each has an `unwrap` somewhere.
    pub fn for_panics(index: &'a mut Index) -> Self {
        Self::new(index, Wanted::Panics)
    }

    fn new(index: &'a mut Index, wanted: Wanted) -> Self {
        Self { index, wanted, seen: HashSet::new(), types: Vec::new(), calls: Vec::new() }
    }

    /// Whether a mention of something in another crate, with its whole `path`, is what is looked for.
    fn is_hit(&self, mention: &Mention, path: &[String]) -> bool {
        match self.wanted {
            Wanted::Ambient => mention.is_ambient(path),
            Wanted::Panics => mention.panics(),
        }
    }

    /// Searches `text`, in which `Self` is `owner`.
    pub fn in_code(&mut self, text: &str, scope: &Scope, owner: Option<&str>) -> bool {
        self.minds_the_build(scope) && builds::has_condition(text.parse().unwrap_or_default())
            || mentions(text).iter().any(|mention| self.in_mention(mention, scope, owner))
    }

    pub fn in_item(&mut self, item: &Item) -> bool {
        match &item.kind {
            ItemKind::Macro if self.seen.insert(item.clone()) => self.in_code(&item.text, &item.scope, None),
            ItemKind::Code { owner } if self.seen.insert(item.clone()) => {
                self.in_code(&item.text, &self.index.scope_inside(item), owner.as_deref())
            }
            _ => false,
        }
    }

    /// Searches the `Default` of the type written as `text`.
    pub fn in_default(&mut self, text: &str, scope: &Scope) -> bool {
        let paths = mentions(text).into_iter().map(|mention| mention.path);
        let mut held = paths.filter(|path| !path.last().is_some_and(|name| POINTERS.contains(&name.as_str())));
        let types = held.next().map(|path| self.index.resolve(&path, scope).items).unwrap_or_default();
        types.iter().any(|item| self.in_default_of(item))
    }

    /// Searches the part of the function `maker` that gives a struct's `field` its value.
    pub fn in_field(&mut self, maker: &Item, field: &str, field_type: &str) -> bool {
        let ItemKind::Code { owner } = &maker.kind else { return false };
        if let Ok(Expr::Struct(literal)) = syn::parse_str::<Expr>(&maker.text)
            && let Some(given) = literal.fields.iter().find(|given| word(&given.member.to_token_stream()) == field)
        {
            let value = given.expr.to_token_stream().to_string();
            return self.in_code(&value, &maker.scope, owner.as_deref())
                || value.contains("default") && self.in_default(field_type, &maker.scope);
        }
        self.in_item(maker)
    }

    /// Whether `cfg` chooses among the `handwritten` defaults of a type in `scope`, and one that `is_derived`.
    pub fn is_chosen_by_cfg(&self, handwritten: &[Item], is_derived: bool, scope: &Scope) -> bool {
        let replaces_derived = is_derived && handwritten.iter().any(|method| method.is_gated);
        self.minds_the_build(scope) && (replaces_derived || builds::are_twins(handwritten))
    }

    fn in_default_of(&mut self, item: &Item) -> bool {
        if !self.seen.insert(item.clone()) {
            return false;
        }
        if item.kind == ItemKind::TypeAlias {
            return self.in_default(&item.text, &item.scope);
        }
        let handwritten = self.index.methods(item, "default");
        let Ok(input) = syn::parse_str::<DeriveInput>(&item.text) else { return false };
        let is_derived = Attributes::of(&input.attrs).has("derive", "Default");
        if self.is_chosen_by_cfg(&handwritten, is_derived, &item.scope) {
            return true;
        }
        let Data::Struct(data) = input.data else {
            return handwritten.iter().any(|method| self.in_item(method));
        };
        data.fields.iter().any(|field| {
            let field_type = field.ty.to_token_stream().to_string();
            let name = field.ident.as_ref().map(word).unwrap_or_default();
            // Another derive may make the default, from the field's attributes or its type.
            handwritten.is_empty()
                && (self.in_default(&field_type, &item.scope)
                    || self.in_code(&Attributes::of(&field.attrs).code_for_macros(), &item.scope, Some(&item.name)))
                || handwritten.iter().any(|method| self.in_field(method, &name, &field_type))
        })
    }

    fn in_mention(&mut self, mention: &Mention, scope: &Scope, owner: Option<&str>) -> bool {
        let name = mention.name();
        let is_type_or_constant = name.len() > 1 && name.starts_with(char::is_uppercase);
        let is_call = mention.arguments.is_some();
        let may_be_item =
            mention.path.len() > 1 || is_call || is_type_or_constant || self.index.is_in_scope(name, scope);
        let is_relayed = |(called, _): &&(&str, &str)| *called == name && is_call;
        if RELAYED.iter().filter(is_relayed).any(|(_, method)| self.in_call(method)) {
            return true;
        }
        if mention.is_member || !may_be_item {
            return self.is_hit(mention, &mention.path) || is_call && self.in_call(name);
        }
        if let [.., qualifier, _] = &mention.path[..]
            && qualifier.starts_with(char::is_uppercase)
        {
            let type_path = match owner.filter(|_| qualifier == "Self") {
                Some(owner) => vec![owner.to_owned()],
                None => mention.path[..mention.path.len() - 1].to_vec(),
            };
            let resolved = self.index.resolve(&type_path, scope);
            let is_parameter = resolved.items.is_empty() && qualifier.len() <= 2;
            if self.is_foreign(&resolved) && self.is_hit(mention, &[resolved.path, vec![name.to_owned()]].concat()) {
                return true;
            }
            let types = self.searched(resolved.items, scope);
            return is_parameter && self.in_call(name)
                || types.iter().any(|item| self.in_method(item, name) || self.in_type(item));
        }
        let resolved = self.index.resolve(&mention.path, scope);
        resolved.has_twins && self.minds_the_build(scope)
            || self.is_foreign(&resolved) && self.is_hit(mention, &resolved.path)
            || self.searched(resolved.items, scope).iter().any(|item| self.in_item(item) || self.in_type(item))
    }

    fn in_method(&mut self, owner: &Item, name: &str) -> bool {
        if name == "default" {
            return self.in_default_of(owner);
        }
        let mut methods = self.index.methods(owner, name);
        if methods.is_empty() {
            methods = self.index.provided_methods(owner, name);
        }
        methods.iter().any(|method| self.in_item(method))
    }

    /// Searches the method `name` of each type that has been named so far.
    fn in_call(&mut self, name: &str) -> bool {
        if self.calls.iter().any(|known| known == name) {
            return false;
        }
        self.calls.push(name.to_owned());
        self.types.clone().iter().any(|owner| self.in_method(owner, name))
    }

    /// Searches each method of `item` that has been called so far, if it is one of the author's types.
    fn in_type(&mut self, item: &Item) -> bool {
        if item.kind != ItemKind::Type || !self.index.is_in_project(&item.scope) || self.types.contains(item) {
            return false;
        }
        self.types.push(item.clone());
        self.calls.clone().iter().any(|name| self.in_method(item, name))
    }

    /// Those of `items`, which code in `scope` uses, that the search goes into.
    fn searched(&self, mut items: Vec<Item>, scope: &Scope) -> Vec<Item> {
        items.retain(|item| self.wanted == Wanted::Ambient || self.index.has_same_author(&item.scope, scope));
        items
    }

    /// A library chooses among equivalent definitions all the time, as between `std` and `alloc`.
    fn minds_the_build(&self, scope: &Scope) -> bool {
        self.wanted == Wanted::Ambient && self.index.is_in_project(scope)
    }

    fn is_foreign(&self, resolved: &Resolved) -> bool {
        resolved.items.iter().all(|item| !self.index.is_in_project(&item.scope))
    }
}
