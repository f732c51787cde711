//! Runs the rules of a schema on a value and on all that is inside it, as the server does for each write.

use std::cell::OnceCell;
use std::sync::OnceLock;

use serde_json::Value;

use super::eval::{Context, Failure, Outcome, Plan, Val, error};
use super::types::Type;
use super::types::decl::DeclType;
use super::{Allowance, Scope, compile};
use crate::crd::limits::{CEL_MESSAGE_BYTES, CEL_REQUEST_RUN};
use crate::crd::{FieldPath, KubeVersion, ValidationRule};
use crate::values::{CompiledSchema, FieldTrail, MAX_VIOLATIONS, OldItems, is_unchanged};

/// The rules of one tree of schemas. Those of a schema are compiled when a value first reaches it.
#[derive(Debug)]
pub(in crate::server) struct Rules {
    pub(super) version: KubeVersion,
    /// By the number of the schema.
    compiled: Vec<OnceLock<Vec<CompiledRule>>>,
}

#[derive(Debug)]
struct CompiledRule {
    /// Its position in `x-kubernetes-validations`.
    index: usize,
    /// The plan, or why the rule does not compile.
    plan: Result<Plan, String>,
    uses_old_self: bool,
    has_optional_old_self: bool,
    message: OnceLock<Option<Plan>>,
}

impl Rules {
    pub fn new(root: &CompiledSchema<'_>, version: KubeVersion) -> Self {
        let count = if root.holds.rules { root.count } else { 0 };
        Self { version, compiled: std::iter::repeat_with(OnceLock::new).take(count).collect() }
    }

    fn of<'a>(&self, schema: &CompiledSchema<'a>, decl: DeclType<'a>) -> &[CompiledRule] {
        self.compiled[schema.id].get_or_init(|| {
            let written = schema.schema.rules().enumerate().filter(|(_, rule)| !rule.expression().trim().is_empty());
            written.map(|(index, rule)| CompiledRule::new(index, rule, decl, self.version)).collect()
        })
    }
}

impl CompiledRule {
    fn new(index: usize, rule: ValidationRule<'_>, decl: DeclType<'_>, version: KubeVersion) -> Self {
        let scope = Scope::new(decl, rule, version);
        let program = compile(rule.expression(), &Type::Bool, scope, &Allowance::default());
        Self {
            index,
            uses_old_self: program.as_ref().is_ok_and(|program| program.checked.old_self.is_some()),
            has_optional_old_self: scope.optional_old_self,
            plan: program.map(|program| Plan::new(&program, version)).map_err(|error| error.message),
            message: OnceLock::new(),
        }
    }

    fn message(&self, rule: ValidationRule<'_>, decl: DeclType<'_>, version: KubeVersion) -> Option<&Plan> {
        let plan = self.message.get_or_init(|| {
            let scope = Scope::new(decl, rule, version);
            let program = compile(rule.message_expression()?, &Type::String, scope, &Allowance::default());
            Some(Plan::new(&program.ok()?, version))
        });
        plan.as_ref()
    }
}

/// A rule that does not hold for a value.
pub(super) struct Breach<'v> {
    /// The schema that has the rule.
    pub schema: &'v CompiledSchema<'v>,
    pub index: usize,
    pub rule: ValidationRule<'v>,
    /// Where the value is.
    pub field: FieldPath,
    pub reason: Reason,
    /// Whether the server lets it through, because the update leaves the value as it was.
    pub is_ratcheted: bool,
}

/// How a rule ended.
pub(super) enum Reason {
    /// It is false. Its `messageExpression` may have said why.
    False(Option<String>),
    Failed(Failure),
    DoesNotCompile(String),
}

/// The rules that run on one budget of cost.
pub(super) struct Run<'v> {
    rules: &'v Rules,
    pub context: Context,
    /// What is left of the server's budget.
    pub budget: u64,
    /// Whether no further rule runs.
    pub is_stopped: bool,
    pub breaches: Vec<Breach<'v>>,
    /// How many of those are ratcheted.
    ratcheted: usize,
}

/// A value with its schema and with the value that it replaces.
#[derive(Clone, Copy)]
struct Subject<'v> {
    schema: &'v CompiledSchema<'v>,
    decl: DeclType<'v>,
    value: &'v Value,
    old: Option<&'v Value>,
}

/// What decides whether a failed rule is ratcheted.
#[derive(Clone, Copy)]
enum Ratchet<'r, 'v> {
    Never,
    /// Nothing above has an old value that it could equal, but a value further down may.
    NotYet,
    /// The nearest value at or above the rule that has an old one, and whether the two are the same.
    IfUnchanged(Subject<'v>, &'r OnceCell<bool>),
}

impl Ratchet<'_, '_> {
    fn forgives(self) -> bool {
        let Self::IfUnchanged(Subject { schema, value, old, .. }, known) = self else { return false };
        *known.get_or_init(|| old.is_some_and(|old| is_unchanged(schema, value, old)))
    }
}

impl<'v> Run<'v> {
    /// `work` is crdgen's own bound.
    pub fn new(rules: &'v Rules, work: u64) -> Self {
        let context = Context::new(rules.version, work);
        Self { rules, context, budget: CEL_REQUEST_RUN, is_stopped: false, breaches: Vec::new(), ratcheted: 0 }
    }

    /// Runs the rules at and below `schema`. The server runs none below a schema that has no type.
    pub fn check(&mut self, schema: &'v CompiledSchema<'v>, value: &'v Value, old: Option<&'v Value>, ratchets: bool) {
        let Some(decl) = DeclType::of(schema).filter(|_| schema.holds.rules) else { return };
        let (subject, root) = (Subject { schema, decl, value, old }, FieldTrail::root());
        let ratchet = if ratchets { Ratchet::NotYet } else { Ratchet::Never };
        if !schema.is_resource || value.is_null() {
            return self.visit(subject, ratchet, &root);
        }
        // A whole resource has always changed, and the server cannot see a change of `apiVersion` or `kind`.
        self.rules_of(subject, Ratchet::Never, &root);
        for (name, member) in value.as_object().into_iter().flatten() {
            let ratchet = if matches!(name.as_str(), "apiVersion" | "kind") { Ratchet::Never } else { ratchet };
            self.member(subject, name, member, ratchet, &root);
        }
    }

    fn visit(&mut self, subject: Subject<'v>, ratchet: Ratchet<'_, 'v>, at: &FieldTrail<'_>) {
        if self.is_stopped || subject.value.is_null() {
            return;
        }
        let known = OnceCell::new();
        let is_correlated = subject.old.is_some() && !matches!(ratchet, Ratchet::Never);
        let ratchet = if is_correlated { Ratchet::IfUnchanged(subject, &known) } else { ratchet };
        self.rules_of(subject, ratchet, at);

        match (subject.value, subject.schema.items.as_deref().zip(subject.decl.element())) {
            (Value::Object(members), _) => {
                for (name, member) in members {
                    self.member(subject, name, member, ratchet, at);
                }
            }
            (Value::Array(items), Some((schema, decl))) if schema.holds.rules => {
                let old_items = OldItems::new(subject.schema, subject.old);
                for (index, value) in items.iter().enumerate() {
                    self.visit(Subject { schema, decl, value, old: old_items.get(value) }, ratchet, &at.index(index));
                }
            }
            _ => {}
        }
    }

    fn member(
        &mut self,
        parent: Subject<'v>,
        name: &str,
        value: &'v Value,
        ratchet: Ratchet<'_, 'v>,
        at: &FieldTrail<'_>,
    ) {
        let Some(schema) = parent.schema.member(name).filter(|schema| schema.holds.rules) else { return };
        let (decl, at) = match parent.schema.values {
            Some(_) => (parent.decl.element(), at.key(name)),
            None => (parent.decl.property(name), at.child(name)),
        };
        if let Some(decl) = decl {
            self.visit(Subject { schema, decl, value, old: parent.old.and_then(|old| old.get(name)) }, ratchet, &at);
        }
    }

    /// Runs the rules of one schema.
    fn rules_of(&mut self, subject: Subject<'v>, ratchet: Ratchet<'_, 'v>, at: &FieldTrail<'_>) {
        if !subject.schema.has_rules {
            return;
        }
        let rules = self.rules.of(subject.schema, subject.decl);
        let this = Val::stored(subject.value, subject.decl);
        let old = subject.old.filter(|old| !old.is_null() && rules.iter().any(|rule| rule.uses_old_self));
        let old = old.map(|old| Val::stored(old, subject.decl));
        for compiled in rules {
            if self.is_stopped {
                return;
            }
            let old_self = match (&old, compiled.uses_old_self, compiled.has_optional_old_self) {
                (_, false, _) => Ok(Val::Null),
                (_, true, true) => old.clone().transpose().map(Val::optional),
                (Some(old), true, false) => old.clone(),
                (None, true, false) => continue,
            };
            let outcome = compiled.plan.as_ref().map(|plan| self.evaluate(plan, this.clone(), old_self));
            if matches!(outcome, Ok(Ok(Val::Bool(true)))) {
                continue;
            }
            let Some(rule) = subject.schema.schema.rules().nth(compiled.index) else { continue };
            // Only a false rule is ratcheted, never one that ends in an error or reads `oldSelf`.
            let is_ratcheted = matches!(outcome, Ok(Ok(_))) && !compiled.uses_old_self && ratchet.forgives();
            let reason = match outcome {
                Ok(Ok(_)) => {
                    let plan = compiled.message(rule, subject.decl, self.rules.version);
                    Reason::False(plan.and_then(|plan| self.message(plan, this.clone(), old.clone())))
                }
                Ok(Err(failure)) => Reason::Failed(failure),
                Err(fault) => Reason::DoesNotCompile(fault.clone()),
            };
            let (schema, index, field) = (subject.schema, compiled.index, at.path().clone());
            self.record(Breach { schema, index, rule, field, reason, is_ratcheted });
        }
    }

    fn evaluate(&mut self, plan: &'v Plan, this: Outcome<'v>, old: Outcome<'v>) -> Outcome<'v> {
        let mut outcome = plan.run(this, old, &mut self.context);
        match self.budget.checked_sub(self.context.cost) {
            Some(left) => self.budget = left,
            None => outcome = Err(Failure::TooCostly),
        }
        self.is_stopped = matches!(outcome, Err(Failure::TooCostly | Failure::GaveUp));
        outcome
    }

    /// What a `messageExpression` gives, if the server would use that. Its `oldSelf` is never an optional.
    fn message(&mut self, plan: &'v Plan, this: Outcome<'v>, old: Option<Outcome<'v>>) -> Option<String> {
        let outcome = self.evaluate(plan, this, old.unwrap_or_else(|| Err(error("there is no `oldSelf`"))));
        // The server would go on, so the next rule has to say that crdgen has given up.
        self.is_stopped = outcome.as_ref().is_err_and(|failure| *failure == Failure::TooCostly);
        let Ok(Val::String(text)) = outcome else { return None };
        let text = text.trim();
        (!text.is_empty() && text.len() <= CEL_MESSAGE_BYTES && !text.contains('\n')).then(|| text.to_owned())
    }

    pub fn take_breaches(&mut self) -> Vec<Breach<'v>> {
        self.ratcheted = 0;
        std::mem::take(&mut self.breaches)
    }

    fn record(&mut self, breach: Breach<'v>) {
        let is_refusal = !breach.is_ratcheted;
        if is_refusal || self.ratcheted < MAX_VIOLATIONS {
            self.ratcheted += usize::from(!is_refusal);
            self.breaches.push(breach);
        }
        self.is_stopped |= self.breaches.len() - self.ratcheted >= MAX_VIOLATIONS;
    }
}

/// A rule's expression on one line, short enough for a message.
pub(super) fn excerpt(rule: ValidationRule<'_>) -> String {
    let mut text = rule.expression().split_whitespace().take(60).collect::<Vec<_>>().join(" ");
    if text.len() > 100 {
        text.replace_range(text.floor_char_boundary(100).., "…");
    }
    text
}
