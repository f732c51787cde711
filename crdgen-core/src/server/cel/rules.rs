//! Compiles every rule of a CRD, and hands the programs to the checks of cost and defaults.

use std::ops::Range;

use super::place::{Place, Places, has_rules};
use super::types::Type;
use super::types::shape::Shape;
use super::{Error, Fault, Program, Scope, compile, cost, defaults, later_versions};
use crate::crd::VALIDATIONS;
use crate::crd::{KubeVersion, Located, SchemaNode, SchemaNodes, SchemaPath};
use crate::server::Feature;

/// One reason for which the server refuses a CRD's rules.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Its kind.
    pub fault: Fault,
    /// The value at fault.
    pub path: SchemaPath,
    /// The bytes at fault, if that value is an expression.
    pub span: Option<Range<usize>>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    pub(super) fn new(fault: Fault, path: SchemaPath, message: impl Into<String>, help: Option<String>) -> Self {
        Self { fault, path, span: None, message: message.into(), help }
    }

    pub(super) fn within(path: SchemaPath, text: &str, error: Error) -> Self {
        Self { span: Some(word_at(text, error.at)), ..Self::new(error.fault, path, error.message, error.help) }
    }
}

/// The name or number that starts at `at`, or else the one character there.
pub(super) fn word_at(text: &str, at: usize) -> Range<usize> {
    let length = text[at..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    at..at + length.max(1)
}

/// A `rule` or `messageExpression` that compiles.
pub(super) struct Compiled<'s, 'a> {
    pub schema: &'s SchemaNode<'a>,
    pub root: &'s SchemaNode<'a>,
    /// The entry of `x-kubernetes-validations`, and the expression in it.
    pub entry: Located<'a>,
    pub expression: Located<'a>,
    pub is_message: bool,
    pub optional_old_self: bool,
    pub program: Program<'a>,
}

/// What a server of that version finds wrong in compiling, costing and running the rules in `schemas`.
pub fn check(schemas: &SchemaNodes<'_>, version: KubeVersion) -> Vec<Problem> {
    let (compiled, mut problems) = compile_all(schemas, version);
    let mut evaluator = None;
    for in_one_schema in compiled.chunk_by(|a, b| std::ptr::eq(a.root, b.root)) {
        cost::check(in_one_schema, version, &mut problems);
        defaults::check(in_one_schema, version, &mut evaluator, &mut problems);
    }
    problems
}

/// The estimate that the server holds to its budgets, for each `rule` and `messageExpression` that compiles.
pub fn costs(schemas: &SchemaNodes<'_>, version: KubeVersion) -> Vec<(SchemaPath, u64)> {
    let (compiled, mut sizes) = (compile_all(schemas, version).0, cost::Sizes::new(version));
    compiled.iter().map(|each| (each.expression.path.clone(), cost::of(each, &mut sizes))).collect()
}

fn compile_all<'s, 'a>(schemas: &'s SchemaNodes<'a>, version: KubeVersion) -> (Vec<Compiled<'s, 'a>>, Vec<Problem>) {
    let mut compiler = Compiler { version, compiled: Vec::new(), problems: Vec::new() };
    let mut places = Places::default();
    for schema in schemas.with(VALIDATIONS).filter(|schema| !schema.in_junctor && has_rules(&schema.located())) {
        let place = places.of(schema);
        match place.shape {
            Ok(shape) => schema.list(VALIDATIONS).for_each(|entry| compiler.entry(schema, place, shape, entry)),
            Err(untyped) => compiler.problems.push(no_type(schema, untyped)),
        }
    }
    (compiler.compiled, compiler.problems)
}

fn no_type(schema: &SchemaNode, untyped: &SchemaNode) -> Problem {
    let (message, help) = if std::ptr::eq(schema, untyped) {
        let message = "a rule needs a type for `self`, and this schema or its elements have none";
        (message.to_owned(), "add `type`, or remove the rule")
    } else {
        let field = untyped.path.field().to_string();
        let message = format!("these rules get no type, because `{field}` has none and there are rules above it");
        (message, "add `type` there, or remove either set of rules")
    };
    Problem::new(Fault::Type, schema.path.child(VALIDATIONS), message, Some(help.to_owned()))
}

struct Compiler<'s, 'a> {
    version: KubeVersion,
    compiled: Vec<Compiled<'s, 'a>>,
    problems: Vec<Problem>,
}

impl<'s, 'a> Compiler<'s, 'a> {
    fn entry(&mut self, schema: &'s SchemaNode<'a>, place: Place<'s, 'a>, shape: Shape<'a>, entry: Located<'a>) {
        // Older servers discard the option.
        let scope = |version| {
            let optional_old_self = entry.flag("optionalOldSelf") && Feature::CelOptionalOldSelf.is_in(version);
            Scope { shape, optional_old_self, version }
        };
        for (key, result) in [("rule", Type::Bool), ("messageExpression", Type::String)] {
            let Some((expression, text)) = entry.get(key).zip(entry.text(key)) else { continue };
            if text.trim().is_empty() {
                continue;
            }
            match compile(text, &result, scope(self.version)) {
                Ok(program) => {
                    let (is_message, optional_old_self) =
                        (result == Type::String, scope(self.version).optional_old_self);
                    if !is_message {
                        self.old_self(&entry, place, text, &program);
                    }
                    let (root, entry) = (place.root, entry.clone());
                    self.compiled.push(Compiled {
                        schema,
                        root,
                        entry,
                        expression,
                        is_message,
                        optional_old_self,
                        program,
                    });
                }
                Err(mut error) => {
                    if let Some(first) =
                        first_version(&error, self.version, |version| compile(text, &result, scope(version)))
                    {
                        error = too_new(error, self.version, first);
                    }
                    self.problems.push(Problem::within(expression.path, text, error));
                }
            }
        }
    }

    fn old_self(&mut self, entry: &Located, place: Place, text: &str, program: &Program) {
        let option = entry.get("optionalOldSelf").filter(|_| Feature::CelOptionalOldSelf.is_in(self.version));
        match (program.checked.old_self, place.unkeyed_list, option) {
            (Some(at), Some(list), _) => {
                let list = list.path.field().to_string();
                let message =
                    format!("there is no `oldSelf` inside `{list}`, whose items have no key to match them by");
                let help = "give the list `x-kubernetes-list-type: map` and its keys, or move the rule up to the list";
                let error = Error { fault: Fault::OldSelf, at, message, help: Some(help.to_owned()) };
                self.problems.push(Problem::within(entry.path.child("rule"), text, error));
            }
            (None, _, Some(option)) => {
                let message = "`optionalOldSelf` is set, but the rule does not use `oldSelf`";
                self.problems.push(Problem::new(Fault::OldSelf, option.path, message, Some("remove it".to_owned())));
            }
            _ => {}
        }
    }
}

/// The first version that compiles an expression, or failing that the first that gets past `error`.
fn first_version<'a>(
    error: &Error,
    version: KubeVersion,
    compile: impl Fn(KubeVersion) -> Result<Program<'a>, Error>,
) -> Option<KubeVersion> {
    let mut past_it = None;
    for later in later_versions(version).take_while(|_| error.fault == Fault::Type) {
        match compile(later) {
            Ok(_) => return Some(later),
            Err(other) if other.at != error.at => past_it = past_it.or(Some(later)),
            Err(_) => {}
        }
    }
    past_it.filter(|_| error.message.starts_with("there is no function"))
}

fn too_new(error: Error, version: KubeVersion, first: KubeVersion) -> Error {
    let message = format!("this needs Kubernetes {first}; on {version}, {}", error.message);
    let remedy = format!("pass `--kube-version {first}` if no older cluster has to take this CRD");
    let help = error.help.filter(|help| !help.starts_with("did you mean")).map(|help| format!("{help}; or {remedy}"));
    Error { fault: Fault::TooNew, at: error.at, message, help: help.or(Some(remedy)) }
}
