//! Runs the rules on each default: first as an update that changes nothing, then as a new object.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Fault;
use super::eval::{Evaluator, Failure, Old, Runnable};
use super::rules::{Compiled, Problem};
use super::types::shape::{Class, Shape};
use crate::crd::LIST_TYPE;
use crate::crd::{Edge, KubeVersion, Located, SchemaNode};
use crate::server::{Feature, Validator};

/// Checks the defaults that the rules of one version's schema apply to. The versions of a CRD share an `evaluator`,
/// which is made when it is first needed.
pub(super) fn check(
    compiled: &[Compiled],
    version: KubeVersion,
    evaluator: &mut Option<Evaluator>,
    problems: &mut Vec<Problem>,
) {
    let rules = || compiled.iter().filter(|each| !each.is_message);
    let (mut above_rules, mut with_default) = (HashSet::new(), Vec::new());
    for rule in rules() {
        let upward = std::iter::once(rule.schema).chain(rule.schema.ancestors());
        let unseen = upward.take_while(|schema| above_rules.insert(std::ptr::from_ref(schema.value)));
        with_default.extend(unseen.filter(|schema| schema.has("default")));
    }
    // The server does not look at defaults under `additionalProperties`.
    with_default
        .retain(|schema| std::iter::once(*schema).chain(schema.ancestors()).all(|each| each.edge != Edge::Values));
    if with_default.is_empty() {
        return;
    }
    let mut by_schema = HashMap::<_, Vec<_>>::new();
    for rule in rules() {
        by_schema.entry(std::ptr::from_ref(rule.schema.value)).or_default().push((rule, None));
    }
    let evaluator = evaluator.get_or_insert_with(|| Evaluator::new(version));
    evaluator.start_schema();
    let mut run = Run { by_schema, above_rules, evaluator, problems, is_stopped: false };
    for schema in with_default {
        run.default(schema, version);
    }
}

struct Run<'r, 's, 'a> {
    by_schema: HashMap<*const Value, Vec<(&'r Compiled<'s, 'a>, Option<Runnable>)>>,
    /// The schemas that have rules, or have them further down.
    above_rules: HashSet<*const Value>,
    evaluator: &'r Evaluator,
    problems: &'r mut Vec<Problem>,
    is_stopped: bool,
}

impl Run<'_, '_, '_> {
    fn default(&mut self, schema: &SchemaNode, version: KubeVersion) {
        let Some((default, shape)) = schema.get("default").zip(Shape::of(schema.value, schema.edge == Edge::Root))
        else {
            return;
        };
        // Rules only ever see values that fit the schema.
        if self.is_stopped || !Validator::new(schema.schema, version).validate(default.value).is_stored() {
            return;
        }
        let before = self.problems.len();
        self.value(schema.value, shape, &default, Old::Same);
        if self.problems.len() == before && Feature::CelOptionalOldSelf.is_in(version) {
            self.value(schema.value, shape, &default, Old::Absent);
        }
    }

    fn value(&mut self, schema: &Value, shape: Shape, node: &Located, old: Old) {
        if self.is_stopped || node.value.is_null() || !self.above_rules.contains(&std::ptr::from_ref(schema)) {
            return;
        }
        self.rules(schema, shape, node, old);
        match shape.class() {
            Class::List(element) => {
                let old = if schema[LIST_TYPE] == "map" { old } else { Old::Absent };
                node.items().for_each(|item| self.value(&schema["items"], element, &item, old));
            }
            Class::Map(values) => {
                node.members()
                    .for_each(|(_, member)| self.value(&schema["additionalProperties"], values, &member, old));
            }
            _ => {
                for (name, member) in node.members() {
                    if let Some(field) = shape.property(name) {
                        self.value(&schema["properties"][name], field, &member, old);
                    }
                }
            }
        }
    }

    fn rules(&mut self, schema: &Value, shape: Shape, node: &Located, old: Old) {
        for (rule, runnable) in self.by_schema.get_mut(&std::ptr::from_ref(schema)).into_iter().flatten() {
            if old == Old::Absent && rule.program.checked.old_self.is_some() && !rule.optional_old_self {
                continue;
            }
            let runnable = runnable.get_or_insert_with(|| Runnable::new(&rule.program, rule.optional_old_self));
            if let Err(failure) = self.evaluator.run(runnable, shape, node.value, old) {
                self.is_stopped = matches!(failure, Failure::TooCostly | Failure::GaveUp);
                self.problems.push(problem(rule, node, &failure));
                if self.is_stopped {
                    return;
                }
            }
        }
    }
}

fn problem(rule: &Compiled, node: &Located, failure: &Failure) -> Problem {
    let words: Vec<_> = rule.expression.value.as_str().unwrap_or_default().split_whitespace().take(60).collect();
    let mut text = words.join(" ");
    if text.len() > 100 {
        text.replace_range(text.floor_char_boundary(100).., "…");
    }
    let (fault, message, help) = match failure {
        Failure::False => {
            let said = rule.entry.text("message").map(|message| format!(": {}", message.trim())).unwrap_or_default();
            (
                Fault::Default,
                format!("the default breaks the rule `{text}`{said}"),
                Some("change the default or the rule"),
            )
        }
        Failure::Missing(field) => (
            Fault::Default,
            format!("the rule `{text}` reads `{field}`, which the default does not have"),
            Some(
                "guard the field with `has(…)`, or put it in this default: the defaults further down are not filled in first",
            ),
        ),
        Failure::Error(reason) => (Fault::Default, format!("the rule `{text}` fails on the default: {reason}"), None),
        Failure::TooCostly => (
            Fault::Default,
            format!("running the rule `{text}` on the default costs more than the server allows"),
            None,
        ),
        Failure::Unsupported => {
            (Fault::Unchecked, format!("crdgen cannot run the rule `{text}` on this default"), None)
        }
        Failure::GaveUp => (
            Fault::Unchecked,
            format!("crdgen stopped running rules on this version's defaults at `{text}`: they take too much work"),
            None,
        ),
    };
    Problem::new(fault, node.path.clone(), message, help.map(str::to_owned))
}
