//! The code that goes into a schema: the values in attributes, and the constants and functions that those use.

use std::path::PathBuf;
use std::sync::Arc;

use super::attributes::Attribute;
use super::calls::Call;
use super::fragments::Fragment;
use super::module::{ItemInModule, Module};
use super::names::{Resolver, paths_in};
use super::site::Definition;
use super::tokens::{self, Token};
use crate::project::workspace::Gate;

/// The attributes whose values may go into a schema.
const EVALUATED: [&str; 5] = ["garde", "kube", "schemars", "validate", "x_kube"];

/// The options of those whose values do. A default is not among them: the derive leaves out one that depends on the build.
const OPTIONS: [&str; 11] = [
    "contains",
    "description",
    "extend",
    "inner",
    "length",
    "pattern",
    "range",
    "regex",
    "schema_with",
    "transform",
    "validation",
];

/// The options that may give their code in quotes.
const QUOTED: [&str; 6] = ["equal", "max", "min", "path", "schema_with", "transform"];

/// An attribute's values, a constant, a static or a function.
pub struct Code {
    pub definition: Definition,
    tokens: Vec<Token>,
    /// Where its names are looked up.
    module: Arc<Module>,
    /// What it calls `Self`.
    owner: Option<ItemInModule>,
}

/// What some code names.
#[derive(Default)]
pub struct Used {
    pub code: Vec<Code>,
    pub types: Vec<ItemInModule>,
}

impl Code {
    /// The values in `attribute`, which is in the type `item`, that go into its schema.
    pub fn of_attribute(attribute: &Attribute, item: &ItemInModule) -> Option<Self> {
        let options = EVALUATED.contains(&attribute.name.as_str()).then(|| attribute.options())?;
        let options = options.into_iter().filter(|option| OPTIONS.contains(&option.name.as_str()));
        let tokens = options.flat_map(|option| values_in(&option)).collect();
        let definition = Definition { line: attribute.line, ..item.definition() };
        Some(Self { definition, tokens, module: item.module.clone(), owner: Some(item.clone()) })
    }

    /// What tells it from all other code. A macro writes all of its own on one line.
    pub fn identity(&self) -> (PathBuf, u32, String) {
        (self.definition.file.clone(), self.definition.line, tokens::to_text(&self.tokens))
    }

    /// The conditions that it asks about.
    pub fn conditions(&self) -> Vec<Gate> {
        conditions_in(&self.tokens)
    }
}

fn values_in(option: &Attribute) -> Vec<Token> {
    if QUOTED.contains(&option.name.as_str()) {
        return option.code();
    }
    let quoted = option.options().into_iter().flat_map(|inner| values_in(&inner));
    option.arguments.iter().cloned().chain(quoted).collect()
}

fn conditions_in(tokens: &[Token]) -> Vec<Gate> {
    let mut found = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        found.extend(conditions_in(token.inside().unwrap_or_default()));
        if token.is_word("cfg") {
            let condition = tokens[position + 1..].iter().find(|next| !next.is('!')).and_then(Token::inside);
            found.extend(condition.map(|condition| Gate::of(&tokens::to_text(condition))));
        } else if let Some(branches) = Call::at_start_of(&tokens[position..]).and_then(|call| call.branches()) {
            found.extend(branches.into_iter().map(|(gate, _)| gate));
        }
    }
    found
}

impl Resolver<'_> {
    /// The constants, functions and types that `code` names.
    pub fn used_by(&mut self, code: &Code) -> Used {
        let (module, mut used) = (&code.module, Used::default());
        for path in paths_in(&self.with_macros_expanded(module, &code.tokens)) {
            let item = self.item(module, &path);
            if let Some(item) = item.clone().filter(|item| item.fragment.declares_value().is_some()) {
                let (definition, tokens) = (item.definition(), item.fragment.tokens.clone());
                used.code.push(Code { definition, tokens, module: item.module, owner: None });
            } else if let (None, [owner @ .., name]) = (&item, &path[..]) {
                let owner = if owner == ["Self"] { code.owner.clone() } else { self.item(module, owner) };
                used.code.extend(owner.iter().flat_map(|owner| self.associated(owner, name, &owner.module)));
                used.types.extend(owner.filter(|_| name == "json_schema"));
            }
            used.types.extend(item);
        }
        used
    }

    /// The `json_schema` function that the user has written for the type `owner`, in whichever module.
    pub fn handwritten_schema(&mut self, owner: &ItemInModule) -> Vec<Code> {
        let built = &owner.module.in_crate;
        let Some(name) = owner.fragment.declares_type().and_then(Token::word).filter(|_| built.is_local) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for module in self.sources.modules_with_schemas(built) {
            let is_other = |named: ItemInModule| !named.definition().is_at(&owner.definition());
            if !module.impls_of(name).is_empty() && !self.item(module, &[name.to_owned()]).is_some_and(is_other) {
                found.extend(self.associated(owner, "json_schema", module));
            }
        }
        found
    }

    /// The constant or function `name` in the `impl`s that `module` has for the type `owner`.
    fn associated(&mut self, owner: &ItemInModule, name: &str, module: &Arc<Module>) -> Vec<Code> {
        let Some(type_name) = owner.fragment.declares_type().and_then(Token::word) else { return Vec::new() };
        let mut found = Vec::new();
        for block in module.impls_of(type_name) {
            let members = Fragment::statements(block.fragment.body().unwrap_or_default());
            for member in members.into_iter().filter(|member| member.declares_value() == Some(name)) {
                let gate = block.gate.clone().and(&member.gate());
                let definition = Definition { gate, line: member.line(), ..block.definition() };
                if definition.is_built() {
                    found.push(Code {
                        definition,
                        tokens: member.tokens,
                        module: module.clone(),
                        owner: Some(owner.clone()),
                    });
                } else {
                    self.passed_over.push(definition);
                }
            }
        }
        found
    }
}
