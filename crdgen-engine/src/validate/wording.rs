//! The server's reasons for a refusal, with help for the person who wrote the resource.

use crdgen_core::crd::{Crd, JsonType, Schema};
use crdgen_core::server::{Cause, Verdict, Violation, suggest};
use serde_json::Value;

use super::problem::Problem;
use super::rules::{REFUSED_RESOURCE, UNDECIDED_RESOURCE};
use super::variants;

/// The problems behind a verdict on `resource`.
pub fn of_verdict(verdict: &Verdict, crd: Crd<'_>, resource: &Value) -> Vec<Problem> {
    match verdict {
        Verdict::Stored(_) => Vec::new(),
        Verdict::Undecided(why) => {
            let problem = Problem::new(&UNDECIDED_RESOURCE, why.path.clone(), format!("crdgen cannot tell: {why}"));
            vec![problem.help("ask a cluster, with `kubectl apply --dry-run=server`")]
        }
        Verdict::Refused(violations) => {
            let mut problems: Vec<Problem> = Vec::new();
            for problem in violations.iter().flat_map(|violation| of_violation(violation, crd, resource)) {
                // A junctor often repeats what the schema around it says.
                if !problems.iter().any(|known| known.field == problem.field && known.message == problem.message) {
                    problems.push(problem);
                }
            }
            problems
        }
    }
}

/// One violation, which comes to several problems if it stands for a variant that has several faults.
pub fn of_violation(violation: &Violation, crd: Crd<'_>, resource: &Value) -> Vec<Problem> {
    if let Some(problems) = variants::explain(violation, crd, resource, &|inner| of_violation(inner, crd, resource)) {
        return problems;
    }
    let problem = Problem::new(&REFUSED_RESOURCE, violation.path.clone(), violation.to_string());
    let problem = Problem { help: help(violation, crd, resource), ..problem };
    vec![if matches!(violation.cause, Cause::UnknownField { .. }) { problem.at_key() } else { problem }]
}

fn help(violation: &Violation, crd: Crd<'_>, resource: &Value) -> Option<String> {
    let schema = violation.schema(crd).unwrap_or(Schema::EMPTY);
    let given = violation.path.find(resource);
    match &violation.cause {
        Cause::UnknownField { known } => Some(unknown_field_help(violation.path.last()?.name()?, known, schema)),
        Cause::NotInEnum => {
            let choices = schema.choices().iter().filter_map(Value::as_str);
            suggest::nearest(given?.as_str()?, choices).map(|choice| format!("did you mean `{choice}`?"))
        }
        Cause::WrongType => wrong_type_help(given?, schema).map(str::to_owned),
        Cause::NoSuchKey { key } => Some(format!("set `{key}`, or guard it in the rule with `has(…)`")),
        _ => None,
    }
}

/// A field is most often misspelled, spelled in Rust's case, or indented too little.
fn unknown_field_help(name: &str, known: &[String], holder: Schema<'_>) -> String {
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let in_other_case = known.iter().map(String::as_str).find(|known| letters(known) == letters(name));
    if let Some(meant) = in_other_case.or_else(|| suggest::nearest(name, known.iter().map(String::as_str))) {
        return format!("did you mean `{meant}`?");
    }
    match holder.properties().find(|(_, field)| field.property(name).is_some()) {
        Some((parent, _)) => format!("did you mean to indent it under `{parent}`?"),
        None => "remove it, or declare it in the CRD".to_owned(),
    }
}

fn wrong_type_help(given: &Value, schema: Schema<'_>) -> Option<&'static str> {
    let wants_text = schema.is(JsonType::String) || schema.is_int_or_string();
    match (given, schema.json_type()) {
        (Value::Bool(_) | Value::Number(_), _) if wants_text => Some("put it in quotes"),
        (Value::String(text), Some(JsonType::Integer)) if text.parse::<i64>().is_ok() => Some("take the quotes off"),
        (Value::String(text), Some(JsonType::Number)) if text.parse::<f64>().is_ok_and(f64::is_finite) => {
            Some("take the quotes off")
        }
        (Value::String(text), Some(JsonType::Boolean)) if text.parse::<bool>().is_ok() => Some("take the quotes off"),
        (Value::Null, _) => Some("give it a value, or leave it out"),
        (_, Some(JsonType::Array)) => Some("write it as a list, with `- ` before each item"),
        _ => None,
    }
}
