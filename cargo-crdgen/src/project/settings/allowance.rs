//! Findings that the user has accepted, and acceptances that no longer match anything.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::finding::{Finding, Level, Rule};
use crate::lint::project::unused_allowance;
use serde::de::{Error, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

use crate::args::rule_named;
use crate::project::files::shown;
use crate::project::settings::Settings;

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
        let is_under = |allowed: &str, place: String| {
            place.strip_prefix(allowed).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.rule.name == finding.rule.name
            && (self.crd.is_none() || self.crd == finding.crd)
            && self.path.as_deref().is_none_or(|allowed| {
                let path = finding.path.as_ref();
                path.is_some_and(|path| {
                    is_under(allowed, path.to_string()) || is_under(allowed, path.field().to_string())
                })
            })
    }

    fn describe(&self) -> String {
        let crd = self.crd.as_ref().map(|crd| format!(" for {crd}")).unwrap_or_default();
        let path = self.path.as_ref().map(|path| format!(" at `{path}`")).unwrap_or_default();
        format!("`{}`{crd}{path}", self.rule.name)
    }
}

impl Settings {
    /// Whether the user has accepted `finding`.
    pub fn allows(&self, finding: &Finding) -> bool {
        self.allowances.iter().any(|allowance| allowance.covers(finding))
    }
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

/// Keeps track, over a run, of which allowances were needed.
#[derive(Debug, Default)]
pub struct Ledger {
    /// Each allowance whose rule ran, by its manifest and description, and whether it matched.
    entries: BTreeMap<(PathBuf, String), (Allowance, bool)>,
}

impl Ledger {
    /// Drops the findings that `settings` allow. `ran` says which rules could have reported.
    pub fn filter(&mut self, findings: &mut Vec<Finding>, settings: &Settings, ran: impl Fn(&Rule) -> bool) {
        for allowance in &settings.allowances {
            if let Some(manifest) = allowance.manifest.clone().filter(|_| ran(allowance.rule)) {
                let entry = self.entries.entry((manifest, allowance.describe())).or_insert((allowance.clone(), false));
                entry.1 |= findings.iter().any(|finding| allowance.covers(finding));
            }
        }
        findings.retain(|finding| !settings.allows(finding));
    }

    /// A finding for each allowance that matched nothing. `was_checked` says whether this run can speak for a CRD; an
    /// allowance for any other may still be needed, and is only a note.
    pub fn unused(&self, settings: &Settings, was_checked: impl Fn(Option<&str>) -> bool) -> Vec<Finding> {
        let unused = self.entries.iter().filter(|(_, (_, used))| !used);
        unused
            .map(|((manifest, description), (allowance, _))| Finding {
                level: if was_checked(allowance.crd.as_deref()) { Level::Warning } else { Level::Note },
                file: Some(shown(manifest)),
                help: Some("remove it from `allow`, or correct its `crd` or `path`".to_owned()),
                ..Finding::new(&unused_allowance::RULE, format!("the allowance of {description} matches no finding"))
            })
            .filter(|finding| !settings.allows(finding))
            .collect()
    }
}
