//! The server's two budgets for estimated cost: one for each expression, and one for each version's schema.

mod advice;
mod estimate;
mod functions;
mod paths;
mod size;

pub(super) use estimate::{LIST, MAP, MESSAGE};
pub(super) use functions::{regex, scan};
pub(super) use size::{SizeKeyword, Sizes};

use super::rules::{Expression, Problem, word_at};
use super::{Allowance, Fault, later_versions};
use crate::crd::KubeVersion;
use crate::crd::limits::{CEL_EXPRESSION_ESTIMATE, CEL_SCHEMA_ESTIMATE};
use crate::values::CompiledSchema;

/// Checks the expressions of one version's schema.
pub(super) fn check<'a>(
    expressions: &[Expression<'a>],
    version: KubeVersion,
    allowance: &Allowance,
    problems: &mut Vec<Problem>,
) {
    let mut sizes = Sizes::new(version);
    let costed = expressions.iter().map(|each| (each, of(each, &mut sizes)));
    let (affordable, excessive): (Vec<_>, Vec<_>) = costed.partition(|(_, cost)| *cost <= CEL_EXPRESSION_ESTIMATE);
    for (each, cost) in excessive {
        let message = format!("the estimated cost is {}", excess(cost, CEL_EXPRESSION_ESTIMATE));
        let problem = problems.push_mut(Problem::new(Fault::Cost, each.path.clone(), message, None));
        if allowance.take_advice() {
            let advice = advice::advise(&[each], CEL_EXPRESSION_ESTIMATE, &mut sizes);
            let first =
                later_versions(version).find(|later| of(each, &mut Sizes::new(*later)) <= CEL_EXPRESSION_ESTIMATE);
            let or_upgrade = first.map(|first| format!("; Kubernetes {first} accepts it as it is"));
            problem.help = Some(advice.help + &or_upgrade.unwrap_or_default());
            problem.help_in_rust = advice.help_in_rust;
            problem.span = advice.at.map(|at| word_at(each.text, at));
        }
    }
    // An expression that is over its own budget has been reported, and would only hide what the others add up to.
    let total = affordable.iter().map(|(_, cost)| cost).sum();
    if total > CEL_SCHEMA_ESTIMATE {
        let expressions: Vec<_> = affordable.iter().map(|(each, _)| *each).collect();
        let advice = advice::advise(&expressions, CEL_SCHEMA_ESTIMATE, &mut sizes);
        let (costliest, _) = affordable.iter().rev().max_by_key(|(_, cost)| cost).expect("the total is not zero");
        let message = format!(
            "the estimated cost of all the rules in this version is {}; this is the costliest",
            excess(total, CEL_SCHEMA_ESTIMATE)
        );
        let problem = Problem::new(Fault::Cost, costliest.path.clone(), message, Some(advice.help));
        problems.push(Problem { help_in_rust: advice.help_in_rust, ..problem });
    }
}

/// The cost of one run, times the number of values that a rule can run on in one object.
pub(super) fn of<'a>(expression: &Expression<'a>, sizes: &mut Sizes<'a>) -> u64 {
    let once = estimate::estimate(&expression.program, sizes, None);
    if expression.is_message {
        return once;
    }
    let bounded = containers(expression)
        .try_fold(1_u64, |runs, (container, keyword)| Some(runs.saturating_mul(sizes.bound(container, keyword)?)));
    once.saturating_mul(bounded.unwrap_or_else(|| sizes.most_in_a_request(expression.program.decl)))
}

/// The lists and maps around an expression, each with the keyword that bounds it.
fn containers<'a>(expression: &Expression<'a>) -> impl Iterator<Item = (&'a CompiledSchema<'a>, SizeKeyword)> {
    expression.containers.iter().filter_map(|container| Some((*container, SizeKeyword::of_container(container)?)))
}

fn excess(cost: u64, budget: u64) -> String {
    if cost >= estimate::UNBOUNDED {
        format!("unbounded, and the budget is {}", grouped(budget))
    } else {
        format!("{}, over the budget of {}", grouped(cost), grouped(budget))
    }
}

/// With commas between the thousands.
pub(super) fn grouped(whole_number: impl ToString) -> String {
    let mut digits = whole_number.to_string();
    for position in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(position, ',');
    }
    digits
}
