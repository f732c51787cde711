//! Runs a program on a value. The `cel` crate evaluates; this module adds the Kubernetes functions and the limits.

mod dispatch;
mod kubernetes;
mod meter;
mod plan;
mod quantity;
mod semver;
mod text;
mod time;
mod url;
mod value;

use std::sync::{Arc, LazyLock};

use cel::common::value::CowVal;
use cel::objects::OptionalValue;
use cel::{Context, Env, ExecutionError, FunctionContext, IdedExpr, Value, extensions};

use super::Program;
use super::syntax::Id;
use super::types::shape::Shape;
use crate::crd::KubeVersion;
use meter::Meter;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    env.set_error_on_duplicate_map_keys(false);
    let libraries = [
        extensions::strings,
        extensions::sets,
        extensions::lists,
        extensions::network,
        extensions::two_var_comprehensions,
    ];
    for library in libraries {
        env.add_extension(library).expect("the crate's own libraries do not clash");
    }
    Arc::new(env)
});

/// What `oldSelf` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Old {
    Same,
    Absent,
}

/// Why a rule does not hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Failure {
    False,
    /// It reads a field or key that is not there.
    Missing(String),
    Error(String),
    /// It passes the server's limit on the cost of running.
    TooCostly,
    /// It uses something that is not implemented here.
    Unsupported,
    /// The evaluator has done as much work as it may.
    GaveUp,
}

/// A program in the form that the crate evaluates.
pub(super) struct Runnable {
    expression: IdedExpr,
    /// If the rule uses `oldSelf`, whether that is an optional.
    old_self: Option<bool>,
}

impl Runnable {
    pub fn new(program: &Program, optional_old_self: bool) -> Self {
        let old_self = program.checked.old_self.map(|_| optional_old_self);
        Self { expression: plan::plan(program, program.tree.root()), old_self }
    }
}

/// Runs rules against one allowance of cost and work.
pub(super) struct Evaluator {
    context: Context<'static, 'static>,
    meter: Arc<Meter>,
    version: KubeVersion,
}

type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;
type Hook = Box<dyn for<'b, 'v> Fn(&mut FunctionContext<'b, 'v>) -> Outcome<'b, 'v> + Send + Sync>;

impl Evaluator {
    pub fn new(version: KubeVersion) -> Self {
        let (mut context, meter) = (Context::with_env(ENV.clone()), Arc::new(Meter::default()));
        let (for_steps, for_calls) = (meter.clone(), meter.clone());
        let hooks: [(_, Hook); 2] = [
            (plan::STEP, Box::new(move |call| dispatch::step(&for_steps, std::mem::take(&mut call.args)))),
            (plan::CALL, Box::new(move |call| dispatch::call(&for_calls, version, std::mem::take(&mut call.args)))),
        ];
        for (name, hook) in hooks {
            context.add_function(name, hook).expect("no library has a function with this name");
        }
        Self { context, meter, version }
    }

    /// Renews the server's budget, which is for one version's schema. The allowance of work is not renewed.
    pub fn start_schema(&self) {
        self.meter.start_schema();
    }

    /// Runs a rule with `json`, which fits `shape`, as `self`.
    pub fn run(&self, rule: &Runnable, shape: Shape, json: &serde_json::Value, old: Old) -> Result<(), Failure> {
        let mut scope = self.context.new_inner_scope();
        self.meter.start_rule();
        self.meter.work(value::weight(json)).map_err(|error| self.failure(error))?;
        // What does not convert stays unbound, and so fails only if the rule looks at it.
        if let Some(value) = value::convert(json, shape, self.version) {
            match rule.old_self {
                Some(true) if old == Old::Absent => scope.add_variable_from_value("oldSelf", optional(None)),
                Some(true) => scope.add_variable_from_value("oldSelf", optional(Some(value.clone()))),
                Some(false) => scope.add_variable_from_value("oldSelf", value.clone()),
                None => {}
            }
            scope.add_variable_from_value("self", value);
        }
        match scope.resolve(&rule.expression).map_err(|error| self.failure(error))? {
            Value::Bool(true) => Ok(()),
            _ => Err(Failure::False),
        }
    }

    fn failure(&self, error: ExecutionError) -> Failure {
        let mut reason = match error {
            ExecutionError::Interrupted => return self.meter.why_stopped(),
            ExecutionError::NoSuchKey(key) => return Failure::Missing(key.to_string()),
            ExecutionError::UndeclaredReference(_) => "the value cannot be read as its type and format".to_owned(),
            ExecutionError::FunctionError { message, .. } => message,
            other => other.to_string(),
        };
        reason.truncate(reason.floor_char_boundary(200));
        Failure::Error(reason)
    }
}

/// Why a constant cannot be worked out, if it cannot.
pub(super) fn constant_error(program: &Program, id: Id, version: KubeVersion) -> Option<String> {
    let evaluator = Evaluator::new(version);
    match evaluator.failure(evaluator.context.resolve(&plan::plan_constant(program, id)).err()?) {
        Failure::Error(reason) => Some(reason),
        _ => None,
    }
}

fn optional(value: Option<Value>) -> Value {
    Value::Opaque(Arc::new(value.map_or_else(OptionalValue::none, OptionalValue::of)))
}

fn error(message: impl ToString) -> ExecutionError {
    ExecutionError::function_error("", message)
}

/// Stops a rule without a verdict. Unlike an error, `||` and `&&` cannot absorb this.
const UNSUPPORTED: ExecutionError = ExecutionError::Interrupted;
