//! `x-kubernetes-validations` as kube-apiserver treats them.
//!
//! An expression goes through `syntax`, `types` and `literals` to become a `Program`. When a CRD is created, `rules` does
//! that for every rule of a schema, and `cost` holds the programs to the budgets. `run` takes a value through the rules,
//! with `eval` for each one; it serves the CRD's `defaults` and the `resources` that are written.
//!
//! ```
//! use crdgen_core::server::cel::{Fault, check};
//! use crdgen_core::crd::{KubeVersion, Located, SchemaNodes};
//!
//! let schema = serde_json::json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self == 'a'"}]});
//! let problems = check(&SchemaNodes::new([Located::root(&schema)]), KubeVersion::default());
//! assert_eq!(problems[0].fault, Fault::Type);
//! assert_eq!(problems[0].message, "`==` does not apply to int and string");
//! ```

mod allowance;
mod cost;
mod defaults;
mod eval;
mod field_path;
mod literals;
mod resources;
mod rules;
mod run;
pub mod syntax;
mod template;
mod types;

pub use allowance::Allowance;
pub use field_path::check_field_path;
pub use rules::{Problem, check, check_within, costs};
pub(super) use run::Rules;

use std::sync::Arc;

use crate::crd::{KubeVersion, ValidationRule};
use crate::server::Feature;
use crate::server::suggest::nearest;
use types::Type;
use types::decl::DeclType;

/// What building and costing one node of a tree counts as, against an [`Allowance`].
const STEPS_FOR_A_NODE: usize = 20;

/// The kinds of problem that the server finds in compiling, costing and running rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The expression does not parse.
    Syntax,
    /// It is too long, deep or intricate.
    Limit,
    /// It does not fit the schema's types, or has a literal that cannot be right.
    Type,
    /// Only a later server compiles it.
    TooNew,
    /// It uses `oldSelf` where there is none, or `optionalOldSelf` without `oldSelf`.
    OldSelf,
    /// Its estimated cost is over a budget.
    Cost,
    /// A default breaks it.
    Default,
    /// It could not be run on a default within crdgen's limits. The server may well accept it.
    Unchecked,
}

/// What an expression is compiled against.
#[derive(Clone, Copy)]
struct Scope<'a> {
    /// The type of `self`.
    decl: DeclType<'a>,
    optional_old_self: bool,
    version: KubeVersion,
}

impl<'a> Scope<'a> {
    fn new(decl: DeclType<'a>, rule: ValidationRule<'_>, version: KubeVersion) -> Self {
        // Older servers discard the option.
        let optional_old_self = rule.has_optional_old_self() && Feature::CelOptionalOldSelf.is_in(version);
        Self { decl, optional_old_self, version }
    }
}

/// An expression that the server compiles.
struct Program<'a> {
    tree: Arc<syntax::Tree>,
    checked: types::Checked<'a>,
    decl: DeclType<'a>,
}

/// The first fault in an expression.
#[derive(Debug)]
pub struct Error {
    fault: Fault,
    /// A byte offset in the expression.
    at: usize,
    message: String,
    help: Option<String>,
    /// A name that may have been meant, worded as help.
    guess: Option<String>,
    is_unknown_function: bool,
}

impl Error {
    fn syntax(at: usize, message: impl Into<String>) -> Self {
        Self { fault: Fault::Syntax, at, message: message.into(), help: None, guess: None, is_unknown_function: false }
    }

    fn limit(at: usize, message: impl Into<String>) -> Self {
        Self { fault: Fault::Limit, ..Self::syntax(at, message) }.help("split it into several rules")
    }

    fn mistyped(at: usize, message: impl Into<String>) -> Self {
        Self { fault: Fault::Type, ..Self::syntax(at, message) }
    }

    fn unknown_function(at: usize, name: &str) -> Self {
        Self { is_unknown_function: true, ..Self::mistyped(at, format!("there is no function `{name}`")) }
    }

    /// Suggests the candidate that is nearest to `word`, if one is near.
    fn guess<'c>(self, word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Self {
        Self { guess: nearest(word, candidates).map(|name| format!("did you mean `{name}`?")), ..self }
    }

    fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help))
    }

    fn maybe_help(self, help: Option<impl Into<String>>) -> Self {
        Self { help: help.map(Into::into), ..self }
    }
}

/// Compiles an expression that must give a value of type `result`.
fn compile<'a>(text: &str, result: &Type<'a>, scope: Scope<'a>, allowance: &Allowance) -> Result<Program<'a>, Error> {
    let parsed = syntax::parse(text, scope.version);
    let nodes = match &parsed {
        Ok(tree) => tree.nodes.len(),
        Err(error) if error.fault == Fault::Limit => syntax::SPARE_NODES,
        Err(_) => 0,
    };
    allowance.spend_steps(nodes * STEPS_FOR_A_NODE, text);
    let tree = parsed?;
    let checked = types::check(&tree, text, scope, allowance)?;
    let program = Program { tree, checked, decl: scope.decl };
    literals::check(&program, scope.version)?;
    match &program.checked.types[program.tree.root()] {
        found if found == result => Ok(program),
        found => {
            let help = match (found, result) {
                (Type::Dyn, _) | (Type::Int | Type::Double, Type::String) => {
                    Some(format!("convert it with `{result}(…)`"))
                }
                (Type::Optional(_), _) => Some("end it with `.orValue(…)`".to_owned()),
                _ => None,
            };
            Err(Error::mistyped(0, format!("the expression must give a {result}, and its type is {found}"))
                .maybe_help(help))
        }
    }
}

/// The versions after `version` that crdgen knows.
fn later_versions(version: KubeVersion) -> impl Iterator<Item = KubeVersion> {
    (version.0..KubeVersion::NEWEST.0).map(|minor| KubeVersion(minor + 1))
}
