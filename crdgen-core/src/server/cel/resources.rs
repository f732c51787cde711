//! What the rules say of a resource that is written.

use serde_json::Value;

use super::eval::Failure;
use super::run::{Breach, Reason, Rules, Run, excerpt};
use super::{Allowance, field_path};
use crate::crd::VALIDATIONS;
use crate::values::{Cause, CompiledSchema, Violation, Violations};

/// The work that the rules may take for one resource: enough to reach the server's own budget in all but odd cases.
const WORK: u64 = 1 << 30;

impl Rules {
    /// Runs the rules on `value`, which replaces `old`. `schema` is the one that they were made for. The work comes
    /// from `allowance`, if there is one.
    pub(in crate::server) fn check(
        &self,
        schema: &CompiledSchema<'_>,
        value: &Value,
        old: Option<&Value>,
        ratchets: bool,
        allowance: Option<&Allowance>,
        found: &mut Violations,
    ) {
        let work = allowance.map_or(WORK, Allowance::search_work_left);
        let mut run = Run::new(self, work);
        run.check(schema, value, old, ratchets);
        if let Some(allowance) = allowance {
            allowance.spend_search_work(work - run.context.work_left);
        }
        for breach in run.breaches {
            if breach.is_ratcheted {
                found.ratcheted.push(violation(breach));
            } else {
                found.add(violation(breach));
            }
        }
    }
}

fn violation(Breach { schema, index, rule, mut field, reason, .. }: Breach<'_>) -> Violation {
    let text = excerpt(rule);
    let (cause, message) = match reason {
        Reason::False(computed) => {
            let below = rule.field_path().and_then(|path| field_path::follow(path, schema.schema).ok());
            field = field.join(&below.unwrap_or_default());
            match computed.or_else(|| rule.message().map(|message| message.trim().to_owned())) {
                Some(message) => (Cause::RuleFailed { message: message.clone() }, format!("breaks a rule: {message}")),
                None => {
                    let message = format!("failed rule: {}", rule.expression().trim());
                    (Cause::RuleFailed { message }, format!("breaks the rule `{text}`"))
                }
            }
        }
        Reason::Failed(Failure::NoSuchKey(key)) => {
            (Cause::NoSuchKey { key: key.to_string() }, format!("lacks `{key}`, which the rule `{text}` reads"))
        }
        Reason::Failed(Failure::Error(error)) => (Cause::RuleError, format!("makes the rule `{text}` fail: {error}")),
        Reason::Failed(Failure::TooCostly) => {
            (Cause::RuleCost, format!("makes the rules cost more than the server allows, at `{text}`"))
        }
        Reason::Failed(Failure::Unsupported) => {
            (Cause::GaveUp, format!("has the rule `{text}`, which crdgen cannot run on it"))
        }
        Reason::Failed(Failure::GaveUp) => {
            (Cause::GaveUp, format!("makes the rules take more work than crdgen allows, at `{text}`"))
        }
        Reason::DoesNotCompile(fault) => {
            (Cause::InvalidCrd, format!("has the rule `{text}`, which does not compile: {fault}"))
        }
    };
    Violation::new(&field, cause, message).by(&schema.path.child(VALIDATIONS).index(index))
}
