//! Compiles every rule of a CRD, and hands the programs to the checks of cost and defaults.

use std::collections::HashSet;
use std::ops::Range;

use super::types::Type;
use super::types::decl::DeclType;
use super::{Allowance, Error, Fault, Program, Scope, compile, cost, defaults, later_versions};
use crate::crd::cel_names::escape;
use crate::crd::{KubeVersion, ListType, SchemaNodes, SchemaPath, Slot, VALIDATIONS, ValidationRule};
use crate::server::Feature;
use crate::values::CompiledSchema;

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
    /// The same for the author of a Rust type, if that differs.
    pub help_in_rust: Option<String>,
}

impl Problem {
    pub(super) fn new(fault: Fault, path: SchemaPath, message: impl Into<String>, help: Option<String>) -> Self {
        Self { fault, path, span: None, message: message.into(), help, help_in_rust: None }
    }

    pub(super) fn within(path: SchemaPath, text: &str, error: Error) -> Self {
        let help = error.help.or(error.guess);
        Self { span: Some(word_at(text, error.at)), ..Self::new(error.fault, path, error.message, help) }
    }
}

/// The name or number that starts at `at`, or else the one character there.
pub(super) fn word_at(text: &str, at: usize) -> Range<usize> {
    let length = text[at..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    at..at + length.max(1)
}

/// A `rule` or `messageExpression` that compiles.
pub(super) struct Expression<'a> {
    pub schema: &'a CompiledSchema<'a>,
    /// The lists and maps around that schema, innermost first.
    pub containers: Vec<&'a CompiledSchema<'a>>,
    pub path: SchemaPath,
    pub text: &'a str,
    pub is_message: bool,
    pub program: Program<'a>,
}

/// What a server of that version finds wrong in compiling, costing and running the rules in `schemas`.
pub fn check(schemas: &SchemaNodes<'_>, version: KubeVersion) -> Vec<Problem> {
    check_within(schemas, version, &Allowance::default())
}

/// Like [`check`], for one of several CRDs that share an allowance.
pub fn check_within(schemas: &SchemaNodes<'_>, version: KubeVersion, allowance: &Allowance) -> Vec<Problem> {
    let mut problems = Vec::new();
    for root in roots_with_rules(schemas) {
        let compiler = Compiler::run(&root, version, allowance);
        problems.extend(compiler.problems);
        if compiler.has_given_up {
            break;
        }
        cost::check(&compiler.expressions, version, allowance, &mut problems);
        defaults::check(&root, version, allowance, &mut problems);
    }
    problems
}

/// The estimate that the server holds to its budgets, for each `rule` and `messageExpression` that compiles.
pub fn costs(schemas: &SchemaNodes<'_>, version: KubeVersion) -> Vec<(SchemaPath, u64)> {
    let (mut costs, allowance) = (Vec::new(), Allowance::default());
    for root in roots_with_rules(schemas) {
        let (expressions, mut sizes) =
            (Compiler::run(&root, version, &allowance).expressions, cost::Sizes::new(version));
        costs.extend(expressions.iter().map(|each| (each.path.clone(), cost::of(each, &mut sizes))));
    }
    costs
}

fn roots_with_rules<'a>(schemas: &SchemaNodes<'a>) -> impl Iterator<Item = CompiledSchema<'a>> {
    let mut ways = HashSet::new();
    for schema in schemas.with(VALIDATIONS) {
        for holder in schema.lineage() {
            if !ways.insert(&holder.path) {
                break;
            }
        }
    }
    let roots = Vec::from_iter(schemas.roots().filter(|root| ways.contains(&root.path)));
    roots.into_iter().map(move |root| CompiledSchema::for_rules(Slot::resource(root.schema), root.path.clone(), &ways))
}

/// What the surroundings of a schema mean for its rules.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    /// The type that the parent gives it, which counts from the first schema with rules down; or the schema whose lack
    /// of a type leaves all below it without one.
    inherited: Result<Option<DeclType<'a>>, &'a CompiledSchema<'a>>,
    is_under_rules: bool,
    /// The outermost list above whose items the server cannot match with their old values.
    unkeyed_list: Option<&'a CompiledSchema<'a>>,
}

struct Compiler<'a> {
    version: KubeVersion,
    allowance: &'a Allowance,
    /// The lists and maps around the schema that is being visited, outermost first.
    containers: Vec<&'a CompiledSchema<'a>>,
    expressions: Vec<Expression<'a>>,
    problems: Vec<Problem>,
    has_given_up: bool,
}

impl<'a> Compiler<'a> {
    fn run(root: &'a CompiledSchema<'a>, version: KubeVersion, allowance: &'a Allowance) -> Self {
        let (containers, expressions, problems) = Default::default();
        let mut compiler = Self { version, allowance, containers, expressions, problems, has_given_up: false };
        compiler.visit(root, Surroundings { inherited: Ok(None), is_under_rules: false, unkeyed_list: None });
        compiler
    }

    fn visit(&mut self, schema: &'a CompiledSchema<'a>, around: Surroundings<'a>) {
        if !schema.holds.rules {
            return;
        }
        let decl = around.inherited.and_then(|inherited| inherited.or_else(|| DeclType::of(schema)).ok_or(schema));
        match decl {
            _ if !schema.has_rules => {}
            Ok(decl) => {
                for (index, rule) in schema.schema.rules().enumerate() {
                    self.entry(schema, decl, rule, &schema.path.child(VALIDATIONS).index(index), around.unkeyed_list);
                }
            }
            Err(untyped) => self.problems.push(no_type(schema, untyped)),
        }

        let is_under_rules = around.is_under_rules || schema.has_rules;
        let inside = |child_type: &dyn Fn(DeclType<'a>) -> Option<DeclType<'a>>| Surroundings {
            inherited: if is_under_rules { decl.map(child_type) } else { Ok(None) },
            is_under_rules,
            unkeyed_list: around.unkeyed_list,
        };
        let mut properties: Vec<_> = schema.properties.iter().filter(|(_, property)| property.holds.rules).collect();
        properties.sort_unstable_by_key(|(name, _)| *name);
        let outside = self.containers.len();
        self.containers.extend(cost::SizeKeyword::of_container(schema).map(|_| schema));
        for (name, property) in properties {
            self.visit(property, inside(&|decl| escape(name).and_then(|_| decl.property(name))));
        }
        if let Some(values) = &schema.values {
            self.visit(values, inside(&DeclType::element));
        }
        if let Some(items) = &schema.items {
            let unkeyed_list = around.unkeyed_list.or((schema.list_type != ListType::Map).then_some(schema));
            self.visit(items, Surroundings { unkeyed_list, ..inside(&DeclType::element) });
        }
        self.containers.truncate(outside);
    }

    fn entry(
        &mut self,
        schema: &'a CompiledSchema<'a>,
        decl: DeclType<'a>,
        rule: ValidationRule<'a>,
        entry: &SchemaPath,
        unkeyed_list: Option<&CompiledSchema<'_>>,
    ) {
        let texts = [
            ("rule", Some(rule.expression()), Type::Bool),
            ("messageExpression", rule.message_expression(), Type::String),
        ];
        for (key, text, result) in texts {
            let Some(text) = text.filter(|text| !text.trim().is_empty() && !self.has_given_up) else { continue };
            let (path, is_message, allowance) = (entry.child(key), result == Type::String, self.allowance);
            if !allowance.may_compile() {
                self.has_given_up = true;
                let error =
                    Error::limit(0, "the rules of this file take too much work to check, so crdgen stopped here");
                return self.problems.push(Problem::within(
                    path,
                    text,
                    error.help("simplify the rules, or split the file"),
                ));
            }
            let compile_for = |version| compile(text, &result, Scope::new(decl, rule, version), allowance);
            match compile_for(self.version) {
                Ok(program) => {
                    if !is_message {
                        self.old_self(rule, entry, unkeyed_list, &program);
                    }
                    let containers = self.containers.iter().rev().copied().collect();
                    self.expressions.push(Expression { schema, containers, path, text, is_message, program });
                }
                Err(mut error) => {
                    if let Some(first) = first_version(&error, self.version, compile_for) {
                        error = too_new(error, self.version, first);
                    }
                    self.problems.push(Problem::within(path, text, error));
                }
            }
        }
    }

    fn old_self(
        &mut self,
        rule: ValidationRule<'_>,
        entry: &SchemaPath,
        unkeyed_list: Option<&CompiledSchema<'_>>,
        program: &Program<'_>,
    ) {
        // Even `optionalOldSelf: false` needs an `oldSelf`.
        let has_option = !rule.value["optionalOldSelf"].is_null() && Feature::CelOptionalOldSelf.is_in(self.version);
        match (program.checked.old_self, unkeyed_list) {
            (Some(at), Some(list)) => {
                let list = list.path.field();
                let message =
                    format!("there is no `oldSelf` inside `{list}`, whose items have no key to match them by");
                let help = "give the list `x-kubernetes-list-type: map` and its keys, or move the rule up to the list";
                let error = Error { fault: Fault::OldSelf, ..Error::syntax(at, message).help(help) };
                self.problems.push(Problem::within(entry.child("rule"), rule.expression(), error));
            }
            (None, _) if has_option => {
                let message = "`optionalOldSelf` is set, but the rule does not use `oldSelf`";
                let help = Some("remove it".to_owned());
                self.problems.push(Problem::new(Fault::OldSelf, entry.child("optionalOldSelf"), message, help));
            }
            _ => {}
        }
    }
}

fn no_type(schema: &CompiledSchema<'_>, untyped: &CompiledSchema<'_>) -> Problem {
    let (message, help) = if schema.id == untyped.id {
        let message = "a rule needs a type for `self`, and this schema or its elements have none";
        (message.to_owned(), "add `type`, or remove the rule")
    } else {
        let field = untyped.path.field();
        let message = format!("these rules get no type, because `{field}` has none and there are rules above it");
        (message, "add `type` there, or remove either set of rules")
    };
    Problem::new(Fault::Type, schema.path.child(VALIDATIONS), message, Some(help.to_owned()))
}

/// The first version that compiles an expression, or failing that the first that has the function which `error` misses.
fn first_version<'a>(
    error: &Error,
    version: KubeVersion,
    compile: impl Fn(KubeVersion) -> Result<Program<'a>, Error>,
) -> Option<KubeVersion> {
    if error.fault != Fault::Type {
        return None;
    }
    let mut past_it = None;
    for later in later_versions(version) {
        match compile(later) {
            Ok(_) => return Some(later),
            Err(other) if other.at != error.at => past_it = past_it.or(Some(later)),
            Err(_) => {}
        }
    }
    if error.is_unknown_function { past_it } else { None }
}

fn too_new(error: Error, version: KubeVersion, first: KubeVersion) -> Error {
    let message = format!("this needs Kubernetes {first}; on {version}, {}", error.message);
    let remedy = format!("pass `--kube-version {first}` if no older cluster has to take this CRD");
    let help = error.help.map(|help| format!("{help}; or {remedy}")).unwrap_or(remedy);
    Error { fault: Fault::TooNew, ..Error::syntax(error.at, message).help(help) }
}
