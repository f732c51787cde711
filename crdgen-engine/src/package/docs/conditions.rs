//! What `allOf`, `anyOf`, `oneOf` and `not` demand, in words.

use crdgen_core::crd::Schema;

use super::json_types::{self, keyword_count};
use super::phrases::demands;
use crate::markdown::{code, joined, sentence};

/// What the junctors of `schema` demand, a sentence each. What only repeats its type is left out.
pub fn sentences(schema: Schema<'_>) -> Vec<String> {
    let only_tests_type = |branch: Schema<'_>| {
        keyword_count(branch) == 1 && (branch.json_type().is_some() || json_types::tested(branch).is_some())
    };
    let mut said = Vec::new();
    for part in schema.all_of().filter(|part| json_types::refused(*part).is_none()) {
        said.extend(clauses(part, ""));
    }
    if !schema.any_of().all(only_tests_type) {
        said.extend(any_of(schema, ""));
    }
    said.extend(one_of(schema, ""));
    if json_types::tested(schema).is_none() {
        said.extend(negation(schema, ""));
    }
    let as_sentence = |clause: String| match clause.strip_prefix("it is ") {
        Some(rest) if !rest.starts_with("not ") => format!("Must be {rest}."),
        _ => sentence(clause) + ".",
    };
    said.into_iter().map(as_sentence).collect()
}

/// What a part of a junctor says of `field`, which is empty for the value itself.
fn clauses(part: Schema<'_>, field: &str) -> Vec<String> {
    let subject = subject(field);
    let mut properties: Vec<(&str, Schema<'_>)> = part.properties().collect();
    properties.sort_unstable_by_key(|(name, _)| *name);
    let mut said: Vec<String> =
        properties.into_iter().flat_map(|(name, property)| clauses(property, &inside(field, name))).collect();

    // A field whose value is named is plainly set.
    let required = part.required().filter(|name| part.property(name).is_none_or(|it| it.choices().is_empty()));
    let names: Vec<String> = required.map(|name| code(&inside(field, name))).collect();
    if !names.is_empty() {
        let verb = if names.len() == 1 { "is" } else { "are" };
        said.push(format!("{} {verb} set", joined(names, "and")));
    }
    for demand in demands(part) {
        said.push(match demand.strip_prefix("be ") {
            Some(rest) => format!("{subject} is {rest}"),
            None => format!("{subject} {}", demand.replacen("have", "has", 1)),
        });
    }
    said.extend(part.pattern().map(|pattern| format!("{subject} matches {}", code(pattern))));
    said.extend(part.format().map(|format| format!("{subject} has the format {}", code(format))));
    if let Some(items) = part.items() {
        said.extend(clauses(items, &format!("{field}[*]")));
    }
    said.extend(part.all_of().flat_map(|part| clauses(part, field)));
    said.extend([any_of(part, field), one_of(part, field), negation(part, field)].into_iter().flatten());
    said
}

/// All that `part` says, as one clause.
fn phrase(part: Schema<'_>, field: &str) -> String {
    let clauses = clauses(part, field);
    if clauses.is_empty() { "anything".to_owned() } else { joined(clauses, "and") }
}

fn any_of(schema: Schema<'_>, field: &str) -> Option<String> {
    let branches: Vec<Schema<'_>> = schema.any_of().collect();
    match branches[..] {
        [unless, then] | [then, unless] if let Some(condition) = only_negated(unless) => {
            Some(format!("if {}, then {}", phrase(condition, field), phrase(then, field)))
        }
        _ => alternatives(&branches, "at least one", field),
    }
}

fn one_of(schema: Schema<'_>, field: &str) -> Option<String> {
    alternatives(&Vec::from_iter(schema.one_of()), "exactly one", field)
}

fn alternatives(branches: &[Schema<'_>], how_many: &str, field: &str) -> Option<String> {
    let name = |branch: &Schema<'_>| only_required(*branch).map(|name| code(&inside(field, name)));
    match (branches, branches.iter().map(name).collect::<Option<Vec<String>>>()) {
        ([], _) => None,
        ([only], _) => Some(phrase(*only, field)),
        (_, Some(names)) => Some(format!("{how_many} of {} is set", joined(names, "and"))),
        (_, None) => {
            let each: Vec<String> = branches.iter().map(|branch| format!("({})", phrase(*branch, field))).collect();
            Some(format!("{how_many} of these holds: {}", each.join(", ")))
        }
    }
}

fn negation(schema: Schema<'_>, field: &str) -> Option<String> {
    let negated = schema.negated()?;
    Some(if json_types::takes_only_null(schema) {
        format!("{} is null", subject(field))
    } else if let Some(json_type) = json_types::tested(schema) {
        format!("{} is of type {json_type}", subject(field))
    } else if let Some(name) = only_required(negated) {
        format!("{} is not set", code(&inside(field, name)))
    } else if let Some(name) = only_null_field(negated) {
        format!("{} is not null", code(&inside(field, name)))
    } else {
        format!("it is not so that ({})", phrase(negated, field))
    })
}

/// The condition that `part` negates, if that is all it says and it is no test of a type.
fn only_negated(part: Schema<'_>) -> Option<Schema<'_>> {
    let tests_type = json_types::tested(part).is_some() || json_types::takes_only_null(part);
    part.negated().filter(|_| keyword_count(part) == 1 && !tests_type)
}

/// The field that `part` requires, if that is all it says.
fn only_required(part: Schema<'_>) -> Option<&str> {
    part.required().next().filter(|_| keyword_count(part) == 1 && part.required().count() == 1)
}

/// The field that `part` requires to be null, if that is all it says.
fn only_null_field(part: Schema<'_>) -> Option<&str> {
    let (name, property) = part.properties().next()?;
    let says_no_more = keyword_count(part) == 2 && part.property_count() == 1 && part.required().eq([name]);
    (says_no_more && json_types::takes_only_null(property)).then_some(name)
}

fn inside(field: &str, name: &str) -> String {
    if field.is_empty() { name.to_owned() } else { format!("{field}.{name}") }
}

fn subject(field: &str) -> String {
    if field.is_empty() { "it".to_owned() } else { code(field) }
}
