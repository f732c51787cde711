//! The server's two budgets for estimated cost: one for each expression, and one for each version's schema.

mod advice;
mod estimate;
mod functions;
mod paths;
mod size;

pub(super) use functions::{regex, scaled, scan};
pub(super) use size::Sizes;

use super::rules::{Compiled, Problem, word_at};
use super::{Fault, later_versions};
use crate::crd::{KubeVersion, SchemaNode};

const EXPRESSION_BUDGET: u64 = 10_000_000;
const SCHEMA_BUDGET: u64 = 100_000_000;

/// Advice takes dozens of estimates, so only this many expressions in a schema get it.
const ADVISED: usize = 100;

/// Checks the expressions of one version's schema.
pub(super) fn check<'a>(compiled: &[Compiled<'_, 'a>], version: KubeVersion, problems: &mut Vec<Problem>) {
    let mut sizes = Sizes::new(version);
    let costed = compiled.iter().map(|each| (each, of(each, &mut sizes)));
    let (affordable, excessive): (Vec<_>, Vec<_>) = costed.partition(|(_, cost)| *cost <= EXPRESSION_BUDGET);
    for (number, (each, cost)) in excessive.into_iter().enumerate() {
        let message = format!("the estimated cost is {}", excess(cost, EXPRESSION_BUDGET));
        let problem = problems.push_mut(Problem::new(Fault::Cost, each.expression.path.clone(), message, None));
        if number < ADVISED {
            let advice = advice::advise(&[each], EXPRESSION_BUDGET, &mut sizes);
            let first = later_versions(version).find(|later| of(each, &mut Sizes::new(*later)) <= EXPRESSION_BUDGET);
            let or_upgrade = first.map(|first| format!("; Kubernetes {first} accepts it as it is"));
            problem.help = Some(advice.help + &or_upgrade.unwrap_or_default());
            problem.span = advice.at.zip(each.expression.value.as_str()).map(|(at, text)| word_at(text, at));
        }
    }
    // An expression that is over its own budget has been reported, and would only hide what the others add up to.
    let total = affordable.iter().map(|(_, cost)| cost).sum();
    if total > SCHEMA_BUDGET {
        let expressions: Vec<_> = affordable.iter().map(|(each, _)| *each).collect();
        let advice = advice::advise(&expressions, SCHEMA_BUDGET, &mut sizes);
        let (costliest, _) = affordable.iter().rev().max_by_key(|(_, cost)| cost).expect("the total is not zero");
        let message = format!(
            "the estimated cost of all the rules in this version is {}; this is the costliest",
            excess(total, SCHEMA_BUDGET)
        );
        problems.push(Problem::new(Fault::Cost, costliest.expression.path.clone(), message, Some(advice.help)));
    }
}

/// The cost of one run, times the number of values that a rule can run on in one object.
pub(super) fn of<'a>(compiled: &Compiled<'_, 'a>, sizes: &mut Sizes<'a>) -> u64 {
    let once = estimate::estimate(&compiled.program, sizes, None);
    if compiled.is_message {
        return once;
    }
    let bounded = containers(compiled.schema).try_fold(1_u64, |runs, (container, keyword)| {
        Some(runs.saturating_mul(sizes.bound(container.value, keyword)?))
    });
    once.saturating_mul(bounded.unwrap_or_else(|| sizes.most_in_a_request(compiled.program.shape)))
}

/// The lists and maps around a schema, each with the keyword that bounds it.
fn containers<'s, 'a>(schema: &'s SchemaNode<'a>) -> impl Iterator<Item = (&'s SchemaNode<'a>, &'static str)> {
    schema.ancestors().filter_map(|ancestor| match ancestor.type_name()? {
        "array" => Some((ancestor, "maxItems")),
        "object" if ancestor.has("additionalProperties") => Some((ancestor, "maxProperties")),
        _ => None,
    })
}

fn excess(cost: u64, budget: u64) -> String {
    if cost >= estimate::UNBOUNDED {
        format!("unbounded, and the budget is {}", grouped(budget))
    } else {
        format!("{}, over the budget of {}", grouped(cost), grouped(budget))
    }
}

/// With commas between the thousands.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
