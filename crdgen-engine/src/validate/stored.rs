//! What a CRD would do to a resource that a cluster holds already.

use crdgen_core::crd::{FieldPath, FieldStep, ListType, Slot};
use crdgen_core::server::{Admission, Cause, Verdict, Violation};
use serde_json::Value;

use super::problem::Problem;
use super::rules::{LOST_FIELD, UNWRITABLE_RESOURCE};
use super::{Judgement, identity, wording};
use crate::finding::Level;

pub(super) fn judge(admission: &Admission<'_>, resource: &Value) -> Judgement {
    let crd = admission.crd();
    let (kept, pruned) = admission.read(resource);
    let mut problems: Vec<Problem> = pruned.into_iter().map(lost).collect();

    // The smallest write is one that changes nothing, as when a controller adds a finalizer.
    let response = admission.update(&kept, &kept);
    let refusals = wording::of_verdict(&response.verdict, crd, &kept).into_iter();
    match response.verdict {
        Verdict::Refused(_) => problems.extend(refusals.map(|it| unwritable(it, "every write would be refused"))),
        _ => problems.extend(refusals),
    }

    let root = crd.version(identity::group_and_version(resource).1).map(|version| version.slot());
    for violation in &response.ratcheted {
        let blocked = root.and_then(|root| blocked_part(violation, root, &kept));
        for problem in wording::of_violation(violation, crd, &kept) {
            problems.push(match &blocked {
                Some(part) if part.is_root() => unwritable(problem, "any edit would be refused"),
                Some(part) => unwritable(problem, &format!("any edit in `{part}` would be refused")),
                None => {
                    let problem = unwritable(problem, "it could be edited, but not created again");
                    Problem { level: Level::Warning, ..problem }
                }
            });
        }
    }
    Judgement { problems, stored: Some(kept) }
}

fn lost(field: FieldPath) -> Problem {
    let message = format!("`{field}` would be pruned, as the CRD does not declare it");
    Problem::new(&LOST_FIELD, field, message)
        .at_key()
        .help("keep the field, or an alias for it, until no resource has it")
}

fn unwritable(problem: Problem, consequence: &str) -> Problem {
    Problem { rule: &UNWRITABLE_RESOURCE, message: format!("{consequence}: {}", problem.message), ..problem }
}

/// The object or list in which no edit is forgiven this fault, unless it stands in the way of its own field alone.
fn blocked_part(violation: &Violation, root: Slot<'_>, resource: &Value) -> Option<FieldPath> {
    let at_fault = match violation.cause {
        Cause::Required => violation.path.parent()?,
        _ => &violation.path,
    };
    let (mut slot, mut above) = (root, FieldPath::root());
    for step in at_fault.steps() {
        slot = match step {
            // Only keys let the server correlate an item with its old self.
            FieldStep::Index(_) if slot.schema.list_type() != ListType::Map => return Some(above),
            FieldStep::Index(_) => slot.item(),
            step => slot.field(step.name()?)?,
        };
        above = above.push(step.clone());
    }
    at_fault.find(resource).filter(|value| value.is_object() || value.is_array()).map(|_| at_fault.clone())
}
