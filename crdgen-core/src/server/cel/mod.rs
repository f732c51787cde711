//! `x-kubernetes-validations` as kube-apiserver treats them when a CRD is created.
//!
//! An expression goes through `syntax`, `types` and `literals` to become a `Program`. `rules` does that for every rule
//! of a schema, `cost` holds the programs to the budgets, and `defaults` runs them on the schema's defaults with `eval`.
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

mod cost;
mod defaults;
mod eval;
mod field_path;
mod literals;
mod place;
mod rules;
pub mod syntax;
mod template;
mod types;

pub use field_path::check_field_path;
pub use rules::{Problem, check, costs};

use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::suggest::nearest;
use types::Type;
use types::shape::Shape;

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
    shape: Shape<'a>,
    optional_old_self: bool,
    version: KubeVersion,
}

/// An expression that the server compiles.
struct Program<'a> {
    tree: syntax::Tree,
    checked: types::Checked<'a>,
    shape: Shape<'a>,
}

/// The first fault in an expression.
#[derive(Debug)]
pub struct Error {
    fault: Fault,
    /// A byte offset in the expression.
    at: usize,
    message: String,
    help: Option<String>,
}

impl Error {
    fn syntax(at: usize, message: impl Into<String>) -> Self {
        Self { fault: Fault::Syntax, at, message: message.into(), help: None }
    }

    fn limit(at: usize, message: impl Into<String>) -> Self {
        Self { fault: Fault::Limit, ..Self::syntax(at, message) }.help("split it into several rules")
    }

    fn mistyped(at: usize, message: impl Into<String>) -> Self {
        Self { fault: Fault::Type, ..Self::syntax(at, message) }
    }

    fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help))
    }

    fn maybe_help(self, help: Option<impl Into<String>>) -> Self {
        Self { help: help.map(Into::into), ..self }
    }
}

/// Compiles an expression that must give a value of type `result`.
fn compile<'a>(text: &str, result: &Type<'a>, scope: Scope<'a>) -> Result<Program<'a>, Error> {
    let tree = syntax::parse(text, scope.version)?;
    let checked = types::check(&tree, text, scope)?;
    let program = Program { tree, checked, shape: scope.shape };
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

/// The versions after `version`, up to the last that changed what compiles.
fn later_versions(version: KubeVersion) -> impl Iterator<Item = KubeVersion> {
    (version.0..Feature::CelListExtensions.since().0).map(|minor| KubeVersion(minor + 1))
}

/// Suggests the candidate that is nearest to `word`, if one is near.
fn did_you_mean<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    nearest(word, candidates).map(|name| format!("did you mean `{name}`?"))
}
