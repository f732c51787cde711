//! Splits a file into its named items, without parsing them. Few are ever looked at.

use crdgen_macro_rules::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::UseTree;

use super::attributes::Attributes;
use super::builds;
use super::files::Scope;

/// Something with a name. It holds text, because the compiler's tokens do not outlive one derive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub name: String,
    pub scope: Scope,
    pub kind: ItemKind,
    pub text: String,
    /// Whether it is behind a `cfg` that may differ from build to build.
    pub is_gated: bool,
}

impl Item {
    /// Whether it is `other`, conditions aside.
    pub fn is_like(&self, other: &Item) -> bool {
        (&self.name, &self.scope, &self.kind, &self.text) == (&other.name, &other.scope, &other.kind, &other.text)
    }

    /// Whether it is a struct or an enum with parameters.
    pub fn is_generic(&self) -> bool {
        ["struct", "enum"].iter().any(|keyword| self.text.contains(&format!("{keyword} {} <", self.name)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ItemKind {
    /// A struct or an enum. The text is all of it.
    Type,
    /// A `type`, or the resource that a derive makes. The text has the types that it stands for.
    TypeAlias,
    /// A function, static or constant, and the type in whose `impl` it is. The text is its body or value.
    Code { owner: Option<String> },
    /// A `use` of this path.
    Import(Vec<String>),
    /// A `macro_rules!`. The text is its rules.
    Macro,
    /// A use of the macro at this path, where an item may stand. The text is its arguments.
    Invocation(Vec<String>),
}

/// The name of a `use` that ends in `*`.
pub const GLOB: &str = "*";

/// The name of a macro's invocation.
pub const INVOCATION: &str = "!";

/// The text of the `use super::*` that a function's body is taken to have.
pub const IMPLIED: &str = "implied";

/// The owner of a function in a `trait`.
pub const TRAIT: &str = "trait";

const KEYWORDS: [&str; 10] = ["struct", "enum", "type", "fn", "static", "const", "use", "mod", "impl", "trait"];

/// The items in `text`, at any depth.
pub fn of_file(text: &str, scope: &Scope) -> Vec<Item> {
    let mut items = Vec::new();
    collect(text.parse().unwrap_or_default(), scope, None, &mut items);
    items
}

fn collect(tokens: TokenStream, scope: &Scope, owner: Option<&str>, items: &mut Vec<Item>) {
    let mut statement = Vec::new();
    for token in tokens {
        let ends = match &token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                !matches!(keyword(&statement), Some((_, "static" | "const" | "use")))
            }
            token => is_punct(token, ';'),
        };
        statement.push(token);
        if matches!(&statement[..], [hash, bang, _] if is_punct(hash, '#') && is_punct(bang, '!')) {
            // An attribute of the module, and not of its first item.
            statement.clear();
        }
        if ends {
            let before = items.len();
            add(&statement, scope, owner, items);
            if builds::is_gated(&statement) {
                items[before..].iter_mut().for_each(|item| item.is_gated = true);
            }
            statement.clear();
        }
    }
}

/// The keyword that says what a statement is, and its position.
fn keyword(statement: &[TokenTree]) -> Option<(usize, &'static str)> {
    let mut keywords = statement.iter().enumerate().filter_map(|(position, token)| {
        let keyword = KEYWORDS.into_iter().find(|keyword| is_word(token, keyword))?;
        Some((position, keyword))
    });
    match (keywords.next()?, keywords.next()) {
        ((constant, "const"), Some((function, "fn"))) if function <= constant + 2 => Some((function, "fn")),
        (first, _) => Some(first),
    }
}

fn add(statement: &[TokenTree], scope: &Scope, owner: Option<&str>, items: &mut Vec<Item>) {
    let body = match statement {
        [.., TokenTree::Group(group)] => group.stream(),
        [.., bang, TokenTree::Group(group), _] if is_punct(bang, '!') => group.stream(),
        _ => TokenStream::new(),
    };
    let Some((position, keyword)) = keyword(statement) else {
        let own = macro_item(statement, scope).filter(|_| owner.is_none());
        // A macro that cannot be expanded, such as `lazy_static!`, may still show its items.
        let mut shown = Vec::new();
        collect(body, scope, None, &mut shown);
        if own.as_ref().is_some_and(|own| own.kind == ItemKind::Macro) {
            shown.retain(|item| item.name != INVOCATION);
        }
        return items.extend(own.into_iter().chain(shown));
    };
    let rest = &statement[position + 1..];
    let name = rest.iter().find(|token| !is_word(token, "ref")).map(word).unwrap_or_default();
    let inner_scope = [&scope[..], std::slice::from_ref(&name)].concat();
    let value = || text(rest.iter().skip_while(|token| !is_punct(token, '=')).skip(1));
    let item = |kind, text| Item { name: name.clone(), scope: scope.clone(), kind, text, is_gated: false };
    let code = ItemKind::Code { owner: owner.map(str::to_owned) };
    match keyword {
        "struct" | "enum" => {
            let own = item(ItemKind::Type, text(statement));
            items.extend(resource(&own, &statement[..position]));
            items.push(own);
        }
        "type" if owner.is_none() => items.push(item(ItemKind::TypeAlias, value())),
        "static" | "const" => items.push(item(code, value())),
        "fn" => {
            items.push(item(code, body.to_string()));
            let mut inner = Vec::new();
            collect(body, &inner_scope, None, &mut inner);
            // These are mostly expressions.
            inner.retain(|item| item.name != INVOCATION);
            if !inner.is_empty() {
                items.append(&mut inner);
                // What is declared in a function sees what the function sees.
                let kind = ItemKind::Import(vec!["super".to_owned()]);
                items.push(Item {
                    name: GLOB.to_owned(),
                    scope: inner_scope,
                    kind,
                    text: IMPLIED.to_owned(),
                    is_gated: false,
                });
            }
        }
        "mod" => collect(body, &inner_scope, None, items),
        "impl" => {
            // `impl From<Source>` gives `Source` its `into`.
            if let [from, _, source, ..] = rest
                && is_word(from, "From")
            {
                let kind = ItemKind::Code { owner: Some(word(source)) };
                items.push(Item { name: "into".to_owned(), ..item(kind, body.to_string()) });
            }
            collect(body, scope, implemented_type(rest).as_deref(), items);
        }
        "trait" => collect(body, scope, Some(TRAIT), items),
        "use" => {
            if let Ok(import) = syn::parse2::<syn::ItemUse>(statement[position..].iter().cloned().collect()) {
                add_imports(&import.tree, &[], scope, items);
            }
        }
        _ => {}
    }
}

/// The definition or the invocation of a macro that `statement` is.
fn macro_item(statement: &[TokenTree], scope: &Scope) -> Option<Item> {
    let (before, after) = statement.split_at(statement.iter().position(|token| is_punct(token, '!'))?);
    let (name, kind, body) = match after {
        [_, name @ TokenTree::Ident(_), TokenTree::Group(rules), ..] => (word(name), ItemKind::Macro, rules),
        [_, TokenTree::Group(arguments), ..] => {
            let path = before.iter().filter(|token| matches!(token, TokenTree::Ident(_))).map(word).collect();
            (INVOCATION.to_owned(), ItemKind::Invocation(path), arguments)
        }
        _ => return None,
    };
    Some(Item { name, scope: scope.clone(), kind, text: body.stream().to_string(), is_gated: false })
}

/// The resource that kube's derive, or ours, makes of `spec`.
fn resource(spec: &Item, before_keyword: &[TokenTree]) -> Option<Item> {
    let attributes = Attributes::of_tokens(before_keyword);
    let name = attributes.text("kube", "root").or_else(|| attributes.text("kube", "kind"))?;
    let status = attributes.text("kube", "status").unwrap_or_default();
    Some(Item {
        name,
        scope: spec.scope.clone(),
        kind: ItemKind::TypeAlias,
        text: format!("({}, {status})", spec.name),
        is_gated: false,
    })
}

/// The `Type` of `impl<..> Trait<..> for Type<..> where ..`.
fn implemented_type(header: &[TokenTree]) -> Option<String> {
    let mut depth = 0_usize;
    let mut name = None;
    for token in header.iter().take_while(|token| !is_word(token, "where")) {
        match token {
            TokenTree::Ident(_) if depth == 0 => name = Some(word(token)),
            _ if is_punct(token, '<') => depth += 1,
            _ if is_punct(token, '>') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    name
}

fn add_imports(tree: &UseTree, prefix: &[String], scope: &Scope, items: &mut Vec<Item>) {
    let extended = |ident: &syn::Ident| {
        let mut path = prefix.to_vec();
        if ident != "self" || prefix.is_empty() {
            path.push(ident.to_string());
        }
        path
    };
    let (path, rename) = match tree {
        UseTree::Path(step) => return add_imports(&step.tree, &extended(&step.ident), scope, items),
        UseTree::Group(group) => return group.items.iter().for_each(|tree| add_imports(tree, prefix, scope, items)),
        UseTree::Name(leaf) => (extended(&leaf.ident), None),
        UseTree::Rename(leaf) => (extended(&leaf.ident), Some(leaf.rename.to_string())),
        UseTree::Glob(_) => (prefix.to_vec(), Some(GLOB.to_owned())),
    };
    let name = rename.or_else(|| path.last().cloned()).unwrap_or_default();
    items.push(Item { name, scope: scope.clone(), kind: ItemKind::Import(path), text: String::new(), is_gated: false });
}

fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == wanted)
}

/// An identifier without its `r#`.
pub fn word(token: &impl ToString) -> String {
    token.to_string().trim_start_matches("r#").to_owned()
}

fn text<'a>(tokens: impl IntoIterator<Item = &'a TokenTree>) -> String {
    tokens.into_iter().cloned().collect::<TokenStream>().to_string()
}
