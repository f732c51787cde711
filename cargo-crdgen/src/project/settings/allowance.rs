//! An entry of the setting `allow`: findings that the user has accepted.

use std::path::{Path, PathBuf};

use crdgen_core::crd::{FieldPath, FieldStep, SchemaPath};
use crdgen_engine::finding::{Finding, Rule};
use crdgen_engine::rules::rule_named;
use serde::de::{Error, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

/// Switches a rule off: everywhere, for one CRD, or at and under one path.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub rule: &'static Rule,
    pub crd: Option<String>,
    /// A finding's `path`, or a resource's field such as `spec.ports[*].name`.
    pub path: Option<String>,
    pub reason: Option<String>,
    /// The `Cargo.toml` that has it. A flag has none, and is never reported as unused.
    pub manifest: Option<PathBuf>,
}

impl Allowance {
    pub fn everywhere(rule: &'static Rule) -> Self {
        Self { rule, crd: None, path: None, reason: None, manifest: None }
    }

    pub fn written_in(self, manifest: &Path) -> Self {
        Self { manifest: Some(manifest.to_owned()), ..self }
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        self.rule == finding.rule
            && (self.crd.is_none() || self.crd == finding.crd)
            && self.path.as_deref().is_none_or(|allowed| is_at_or_under(allowed, finding))
    }

    pub fn describe(&self) -> String {
        let crd = self.crd.as_ref().map(|crd| format!(" for {crd}")).unwrap_or_default();
        let path = self.path.as_ref().map(|path| format!(" at `{path}`")).unwrap_or_default();
        format!("`{}`{crd}{path}", self.rule.name)
    }
}

/// Whether `allowed` names the place of `finding`, or a place above it.
fn is_at_or_under(allowed: &str, finding: &Finding) -> bool {
    if finding.field().is_some_and(|field| names_field_above(allowed, &field)) {
        return true;
    }
    let Some(path) = &finding.path else { return false };
    // Every schema lies under the CRD's own `spec.versions`, and a resource may have a field of that name too. No field is
    // spelled with a number in brackets, so only such a path names a place in a schema.
    let names_a_version = allowed.strip_prefix("spec.versions[").is_some_and(|rest| !rest.starts_with('*'));
    (names_a_version || !is_in_schema(path)) && names_place_above(allowed, path)
}

fn is_in_schema(path: &SchemaPath) -> bool {
    path.steps().get(3).is_some_and(|step| step.name() == Some("schema"))
}

/// Steps are compared, and not text, because a name may hold a dot.
fn names_field_above(allowed: &str, field: &FieldPath) -> bool {
    let for_every_item = |step: &FieldStep| match step {
        FieldStep::Index(_) => FieldStep::EveryItem,
        FieldStep::Key(_) => FieldStep::EveryValue,
        step => step.clone(),
    };
    // Each step takes at least one character.
    let steps: Vec<&FieldStep> = field.steps().into_iter().take(allowed.len()).collect();
    let exact: FieldPath = steps.iter().copied().cloned().collect();
    let general: FieldPath = steps.into_iter().map(for_every_item).collect();
    let mut above = [&exact, &general].into_iter().flat_map(|path| std::iter::successors(Some(path), |it| it.parent()));
    above.any(|path| !path.is_root() && path.to_string() == allowed)
}

fn names_place_above(allowed: &str, path: &SchemaPath) -> bool {
    let spelled = path.to_string();
    spelled.strip_prefix(allowed).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A rule's name, or a table that narrows it.
impl<'de> Deserialize<'de> for Allowance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Narrowed {
            rule: String,
            crd: Option<String>,
            path: Option<String>,
            reason: Option<String>,
        }

        struct Visitor;

        impl<'de> serde::de::Visitor<'de> for Visitor {
            type Value = Allowance;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("a rule's name, or a table with `rule` and any of `crd`, `path` and `reason`")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Allowance, E> {
                rule_named(name).map(Allowance::everywhere).map_err(E::custom)
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(self, map: A) -> Result<Allowance, A::Error> {
                let Narrowed { rule, crd, path, reason } = Narrowed::deserialize(MapAccessDeserializer::new(map))?;
                Ok(Allowance { crd, path, reason, ..self.visit_str(&rule)? })
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crdgen_engine::finding::InResource;
    use crdgen_engine::lint::project::loose_schema::RULE;

    fn covers(allowed: &str, finding: &Finding) -> bool {
        Allowance { path: Some(allowed.to_owned()), ..Allowance::everywhere(&RULE) }.covers(finding)
    }

    fn at(path: SchemaPath) -> Finding {
        Finding { crd: Some("a".to_owned()), path: Some(path), ..Finding::new(&RULE, "") }
    }

    fn at_field(names: &[&str]) -> Finding {
        at(names.iter().fold(SchemaPath::of_root_schema(0), |path, name| path.descend(&["properties", name])))
    }

    #[test]
    fn a_field_covers_itself_and_what_is_under_it() {
        for allowed in ["spec", "spec.versions", "spec.versions.old"] {
            assert!(covers(allowed, &at_field(&["spec", "versions", "old"])), "{allowed}");
            assert!(!covers(allowed, &at_field(&["status", "x"])), "{allowed}");
            assert!(!covers(allowed, &at_field(&[])), "{allowed}");
        }
        for other in ["versions2", "versions.old", "versions[*]"] {
            assert!(!covers("spec.versions", &at_field(&["spec", other])), "{other}");
        }
    }

    #[test]
    fn a_place_in_the_crd_is_named_by_its_path() {
        let finding = at_field(&["status", "x"]);
        assert!(covers("spec.versions[0].schema.openAPIV3Schema.properties[status]", &finding));
        assert!(covers("spec.versions[0]", &finding));
        assert!(!covers("spec.versions[1]", &finding));
        assert!(!covers("spec.versions[*]", &finding));
        assert!(covers("spec.names", &at(SchemaPath::root().descend(&["spec", "names", "categories"]))));
    }

    #[test]
    fn a_field_of_a_resource_is_named_exactly_or_for_every_item() {
        let field = FieldPath::root().field("spec").field("ports").index(2).field("name");
        let finding = Finding { resource: Some(InResource { name: String::new(), field }), ..Finding::new(&RULE, "") };
        let allowed = ["spec.ports", "spec.ports[2]", "spec.ports[*].name", "spec.ports[1]"];
        assert_eq!(allowed.map(|allowed| covers(allowed, &finding)), [true, true, true, false]);
    }
}
