//! A failed `anyOf`, `oneOf` or `not`, in the terms of the enum that it stands for: "`type: S3` needs `bucket`".

use crdgen_core::crd::{Crd, FieldPath, Schema};
use crdgen_core::server::{Cause, Violation};
use serde_json::Value;

use super::problem::Problem;
use super::rules::REFUSED_RESOURCE;
use crate::markdown::joined;

/// Words a violation inside a branch.
type Word<'w> = &'w dyn Fn(&Violation) -> Vec<Problem>;

/// The problems that `violation` stands for, if it is a junctor's and has a plainer wording.
pub fn explain(violation: &Violation, crd: Crd<'_>, resource: &Value, word: Word<'_>) -> Option<Vec<Problem>> {
    let junctor = Junctor { path: &violation.path, value: violation.path.find(resource)?, crd };
    let message = match &violation.cause {
        Cause::NoBranch { branches } => return junctor.no_branch(violation.schema(crd), branches, word),
        Cause::SeveralBranches { matched } => {
            let branches = violation.schema(crd)?.one_of().enumerate().filter(|(index, _)| matched.contains(index));
            let keys: Vec<&str> = branches.map(|(_, branch)| branch.required().next()).collect::<Option<_>>()?;
            let are_distinct = keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key));
            are_distinct.then(|| format!("{} takes only one of {}", junctor.name(), listed(&keys)))?
        }
        Cause::Negated => junctor.negated(violation.schema(crd)?.negated()?, &junctor.name())?,
        _ => return None,
    };
    Some(vec![junctor.problem(message)])
}

/// A junctor that refuses a value.
struct Junctor<'a> {
    path: &'a FieldPath,
    value: &'a Value,
    crd: Crd<'a>,
}

impl Junctor<'_> {
    fn no_branch(
        &self,
        holder: Option<Schema<'_>>,
        branches: &[Vec<Violation>],
        word: Word<'_>,
    ) -> Option<Vec<Problem>> {
        let tag_of = |branch: &[Violation]| branch.iter().find_map(|violation| self.tag(violation));
        let tag = branches.iter().find_map(|branch| tag_of(branch));
        let meant: Vec<&[Violation]> = branches.iter().map(Vec::as_slice).filter(|it| tag_of(it).is_none()).collect();
        match (tag, &meant[..]) {
            (Some(tag), [variant]) => Some(self.faults_of_variant(variant, &tag, word)),
            (Some(tag), []) if self.is_unknown_tag(&tag, holder) => Some(Vec::new()),
            (_, []) => None,
            _ => self.nearest_branch(&meant, word),
        }
    }

    /// The field by whose value `violation` shows that its branch is for another variant.
    fn tag(&self, violation: &Violation) -> Option<String> {
        match violation.cause {
            Cause::NotInEnum if violation.path.parent() == Some(self.path) => {
                violation.path.last()?.name().map(str::to_owned)
            }
            // The branch of a tagged enum that says "or else it is not this variant".
            Cause::Negated if violation.path == *self.path => {
                let mut fields = violation.schema(self.crd)?.negated()?.properties();
                fields.find(|(_, field)| !field.choices().is_empty()).map(|(name, _)| name.to_owned())
            }
            _ => None,
        }
    }

    /// Whether the tag's own `enum` refuses it, which is reported by itself.
    fn is_unknown_tag(&self, tag: &str, holder: Option<Schema<'_>>) -> bool {
        let choices = holder.and_then(|holder| holder.property(tag)).map_or(&[][..], Schema::choices);
        !choices.is_empty() && !choices.contains(&self.value[tag])
    }

    fn faults_of_variant(&self, faults: &[Violation], tag: &str, word: Word<'_>) -> Vec<Problem> {
        let variant = match &self.value[tag] {
            Value::String(name) => format!("`{tag}: {name}`"),
            other => format!("`{tag}: {other}`"),
        };
        let mut problems = Vec::new();
        let missing: Vec<&str> = faults.iter().filter_map(|fault| self.missing_field(fault)).collect();
        if !missing.is_empty() {
            problems.push(self.problem(format!("{variant} needs {}", listed(&missing))));
        }
        for fault in faults.iter().filter(|fault| self.missing_field(fault).is_none()) {
            let forbidden = fault.schema(self.crd).and_then(Schema::negated);
            let is_own_negation = fault.cause == Cause::Negated && fault.path == *self.path;
            match forbidden.filter(|_| is_own_negation).and_then(|forbidden| self.negated(forbidden, &variant)) {
                Some(message) => problems.push(self.problem(message)),
                None => {
                    let of_variant = |it: Problem| Problem { message: format!("with {variant}, {}", it.message), ..it };
                    problems.extend(word(fault).into_iter().map(of_variant));
                }
            }
        }
        problems
    }

    /// With no tag, the variant that was meant is one that has all its fields.
    fn nearest_branch(&self, branches: &[&[Violation]], word: Word<'_>) -> Option<Vec<Problem>> {
        let missing = |branch: &[Violation]| -> Vec<String> {
            branch.iter().filter_map(|fault| self.missing_field(fault)).map(|name| format!("`{name}`")).collect()
        };
        // A `not` of the value itself is how a branch asks for a kind of JSON.
        let is_other_kind = |fault: &Violation| fault.path == *self.path && fault.cause == Cause::Negated;
        let of_its_kind: Vec<&[Violation]> =
            branches.iter().copied().filter(|branch| !branch.iter().any(is_other_kind)).collect();
        let complete: Vec<&[Violation]> = of_its_kind.iter().copied().filter(|it| missing(it).is_empty()).collect();
        match complete[..] {
            [] if of_its_kind.is_empty() => None,
            [] => {
                let needs: Vec<String> = of_its_kind.iter().map(|branch| missing(branch).join(" and ")).collect();
                Some(vec![self.problem(format!("{} needs {}", self.name(), needs.join(", or ")))])
            }
            [only] => Some(only.iter().flat_map(word).collect()),
            _ => {
                let first_fault = |branch: &&[Violation]| Some(word(branch.first()?).into_iter().next()?.message);
                let faults: Vec<String> = complete.iter().filter_map(first_fault).collect();
                let problem = self.problem(format!("{} has none of the forms that it may take", self.name()));
                Some(vec![Problem { detail: Some(format!("either {}", faults.join(", or "))), ..problem }])
            }
        }
    }

    /// What `subject` must not have, given the schema under `not` that the value matches.
    fn negated(&self, forbidden: Schema<'_>, subject: &str) -> Option<String> {
        let is_present = |branch: &Schema<'_>| branch.required().all(|name| self.value.get(name).is_some());
        let forbidden = forbidden.any_of().find(is_present).unwrap_or(forbidden);
        let names: Vec<&str> = forbidden.required().collect();
        match names[..] {
            [] => None,
            [name] if self.value.get(name).is_some_and(Value::is_null) && forbidden.property(name).is_some() => {
                Some(format!("`{}` must not be null", self.path.field(name)))
            }
            _ if forbidden.has_properties() => None,
            [name] => Some(format!("{subject} does not take `{name}`")),
            _ => Some(format!("{subject} does not take {} together", listed(&names))),
        }
    }

    /// The field of this very object that `violation` says is missing.
    fn missing_field<'v>(&self, violation: &'v Violation) -> Option<&'v str> {
        let is_own = violation.cause == Cause::Required && violation.path.parent() == Some(self.path);
        violation.path.last()?.name().filter(|_| is_own)
    }

    fn name(&self) -> String {
        if self.path.is_root() { "the resource".to_owned() } else { format!("`{}`", self.path) }
    }

    fn problem(&self, message: String) -> Problem {
        Problem::new(&REFUSED_RESOURCE, self.path.clone(), message)
    }
}

/// "`a`, `b` and `c`".
fn listed(names: &[&str]) -> String {
    joined(names.iter().map(|name| format!("`{name}`")), "and")
}
