//! Runs a program on a value, with the server's results and at the server's cost.
//!
//! `plan` turns a checked tree into operations, and `interpret` runs them. A resource is read in place: as on the server,
//! only the fields that a rule touches become values, so only those can be of the wrong type.

mod arithmetic;
mod compare;
mod context;
mod convert;
mod format;
mod functions;
mod interpret;
mod kubernetes;
mod lists;
mod network;
mod plan;
mod quantity;
mod semver;
mod tariff;
mod text;
mod time;
mod url;
mod value;

use std::rc::Rc;

use super::Program;
use super::syntax::Id;
use crate::crd::KubeVersion;
pub(super) use context::Context;
use context::STEP;
pub(super) use convert::CONVERSIONS;
use interpret::Interpreter;
use plan::Op;
pub(super) use value::Val;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// It reads a field or key that is not there.
    NoSuchKey(Rc<str>),
    Error(Rc<str>),
    /// It passes the server's limit on the cost of running.
    TooCostly,
    /// It uses something that is not implemented here.
    Unsupported,
    /// The evaluator has done as much work as it may.
    GaveUp,
}

impl Failure {
    /// Whether it ends the run. `||`, `&&` and the macros can absorb the others.
    fn is_fatal(&self) -> bool {
        !matches!(self, Self::NoSuchKey(_) | Self::Error(_))
    }
}

pub(super) type Outcome<'v> = Result<Val<'v>, Failure>;

/// A function's result, or `None` if it is not defined for those arguments.
type Maybe<'v> = Result<Option<Val<'v>>, Failure>;

/// A program in the form that runs.
#[derive(Debug)]
pub(super) struct Plan(Op);

impl Plan {
    pub fn new(program: &Program<'_>, version: KubeVersion) -> Self {
        Self(plan::plan(program, version))
    }

    /// The value for that `self` and `oldSelf`. Afterwards, `context` has the cost of this run.
    pub fn run<'v>(&'v self, this: Outcome<'v>, old: Outcome<'v>, context: &mut Context) -> Outcome<'v> {
        context.start_run();
        Interpreter::new(context, this, old).evaluate(&self.0)
    }
}

/// Why a constant cannot be worked out, if it cannot.
pub(super) fn constant_error(program: &Program<'_>, id: Id, version: KubeVersion) -> Option<String> {
    let plan = Plan(plan::plan_constant(program, id, version));
    match plan.run(Ok(Val::Null), Ok(Val::Null), &mut Context::new(version, u64::MAX)) {
        Err(Failure::Error(reason)) => Some(reason.to_string()),
        _ => None,
    }
}

pub(super) fn error(message: impl AsRef<str>) -> Failure {
    Failure::Error(message.as_ref().into())
}

/// The error for a text that does not parse as `what`.
fn unreadable(text: &str, what: &str) -> Failure {
    error(format!("{:?} is not {what}", &text[..text.floor_char_boundary(60)]))
}

fn no_overload(name: &str, args: &[&Val<'_>]) -> Failure {
    let types: Vec<&str> = args.iter().map(|arg| arg.type_name()).collect();
    error(format!("`{}` does not apply to {}", name.trim_matches(['_', '@']), types.join(" and ")))
}
