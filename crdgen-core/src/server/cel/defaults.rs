//! Runs the rules on each default: first as an update that changes nothing, then as a new object.

use super::eval::Failure;
use super::run::{Breach, Reason, Rules, Run, excerpt};
use super::{Allowance, Fault, Problem};
use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::values::{CompiledSchema, Subject, validate};

/// Checks the defaults that the rules of one version's schema apply to. They share one budget of cost.
pub(super) fn check(
    root: &CompiledSchema<'_>,
    version: KubeVersion,
    allowance: &Allowance,
    problems: &mut Vec<Problem>,
) {
    let (rules, work) = (Rules::new(root, version), allowance.work_left());
    let mut run = Run::new(&rules, work);
    visit(root, &mut run, problems);
    allowance.spend_work(work - run.context.work_left);
}

/// The server does not look at defaults under `additionalProperties`.
fn visit<'v>(schema: &'v CompiledSchema<'v>, run: &mut Run<'v>, problems: &mut Vec<Problem>) {
    if !schema.holds.rules || run.is_stopped {
        return;
    }
    check_default(schema, run);
    problems.extend(run.take_breaches().into_iter().filter_map(|breach| problem(schema, &breach)));
    for child in schema.properties.iter().map(|(_, property)| property).chain(schema.items.as_deref()) {
        visit(child, run, problems);
    }
}

fn check_default<'v>(schema: &'v CompiledSchema<'v>, run: &mut Run<'v>) {
    let version = run.context.version;
    // Rules only ever see defaults that fit the schema.
    let Some(default) =
        schema.default.as_ref().filter(|default| validate(schema, default, Subject::Default, version).is_empty())
    else {
        return;
    };
    let budget = run.budget;
    run.check(schema, default, Some(default), false);
    if run.breaches.is_empty() && Feature::CelOptionalOldSelf.is_in(version) {
        // Only the dearer of the two runs is taken from the budget.
        let after_update = std::mem::replace(&mut run.budget, budget);
        run.check(schema, default, None, false);
        run.budget = run.budget.min(after_update);
    }
}

fn problem(schema: &CompiledSchema<'_>, breach: &Breach<'_>) -> Option<Problem> {
    let text = excerpt(breach.rule);
    let (fault, message, help) = match &breach.reason {
        // That has been reported.
        Reason::DoesNotCompile(_) => return None,
        Reason::False(computed) => {
            let said = computed.as_deref().or(breach.rule.message());
            let said = said.map(|message| format!(": {}", message.trim())).unwrap_or_default();
            (
                Fault::Default,
                format!("the default breaks the rule `{text}`{said}"),
                Some("change the default or the rule"),
            )
        }
        Reason::Failed(Failure::NoSuchKey(field)) => (
            Fault::Default,
            format!("the rule `{text}` reads `{field}`, which the default does not have"),
            Some(
                "guard the field with `has(…)`, or put it in this default: the defaults further down are not filled in first",
            ),
        ),
        Reason::Failed(Failure::Error(reason)) => {
            (Fault::Default, format!("the rule `{text}` fails on the default: {reason}"), None)
        }
        Reason::Failed(Failure::TooCostly) => (
            Fault::Default,
            format!("running the rule `{text}` on the default costs more than the server allows"),
            None,
        ),
        Reason::Failed(Failure::Unsupported) => {
            (Fault::Unchecked, format!("crdgen cannot run the rule `{text}` on this default"), None)
        }
        Reason::Failed(Failure::GaveUp) => (
            Fault::Unchecked,
            format!("crdgen stopped running rules on this version's defaults at `{text}`: they take too much work"),
            None,
        ),
    };
    let path = schema.path.child("default").inside(&breach.field);
    Some(Problem::new(fault, path, message, help.map(str::to_owned)))
}
