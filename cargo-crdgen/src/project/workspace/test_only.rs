//! Finds the parts of a CRD's types in which the test build, which the CRD comes from, differs from the operator.

use std::collections::HashSet;

use anyhow::Result;
use crdgen_engine::finding::{Finding, Origin};
use crdgen_engine::lint::project::test_only_field;

use super::Gate;
use super::release::Release;
use super::source::{Attribute, Fragment, ItemInModule, Member, Record, Resolver, Sources};
use super::source::{kube_option, status_records};
use crate::project::files::shown;

/// The attributes that shape a schema.
const SHAPING: [&str; 7] = ["crd", "garde", "kube", "schemars", "serde", "validate", "x_kube"];

/// How the test build of one `SafeCrd` type differs from its release.
#[derive(Default)]
pub struct Differences {
    /// The parts that would make its CRD wrong.
    pub findings: Vec<Finding>,
    /// Whether serde reads a part in only one of the builds, though the schema leaves it out.
    pub has_unlisted_part: bool,
}

/// Compares `spec`, which derives `SafeCrd`, its status, and the types in them, in whichever crate they are.
pub fn compare(spec: &ItemInModule, sources: &Sources, release: &Release<'_>) -> Result<Differences> {
    let Some(root) = Record::of(spec.clone()) else { return Ok(Differences::default()) };
    let mut comparison = Comparison {
        release,
        resolver: Resolver::new(sources),
        root: root.name().to_owned(),
        found: Differences::default(),
    };
    let mut pending = Vec::new();
    if let Some(status) = kube_option(spec, "status") {
        pending = status_records(spec, &status, &mut comparison.resolver);
        comparison.other_definitions(&root, status.line)?;
    }
    pending.push(root);
    let mut seen = HashSet::new();
    while let Some(record) = pending.pop() {
        if has_derived_schema(&record) && seen.insert(record.identity()) {
            comparison.attributes(&record, &record.item.fragment)?;
            comparison.members(&record, &mut pending)?;
        }
    }
    Ok(comparison.found)
}

struct Comparison<'a> {
    release: &'a Release<'a>,
    resolver: Resolver<'a>,
    /// The name of the type that derives `SafeCrd`.
    root: String,
    found: Differences,
}

impl Comparison<'_> {
    /// Adds the types inside the members to `pending`.
    fn members(&mut self, record: &Record, pending: &mut Vec<Record>) -> Result<()> {
        let built = &record.item.module.in_crate;
        for member in &record.members {
            let gate = member.fragment.gate();
            if self.release.differs(built, &gate)? {
                self.member_of_one_build(record, member, &gate);
                continue;
            }
            if !gate.may_hold(&built.configuration) {
                continue;
            }
            self.attributes(record, &member.fragment)?;
            if member.options.has("skip") {
                continue;
            }
            if record.is_enum {
                self.members(&record.variant(member), pending)?;
            } else {
                pending.extend(record.types_in(member, &mut self.resolver));
                self.other_definitions(record, member.fragment.line())?;
            }
        }
        Ok(())
    }

    /// Looks at a member that is behind `gate`, which holds in only one of the two builds.
    fn member_of_one_build(&mut self, record: &Record, member: &Member, gate: &Gate) {
        if is_skipped_by("serde", member) {
            return;
        }
        if is_skipped_by("schemars", member) {
            self.found.has_unlisted_part = true;
            return;
        }
        let name = member.name.as_ref().map_or("a field".to_owned(), |name| format!("`{name}`"));
        let part = format!("{name} of `{}`", record.name());
        self.report(
            record,
            member.fragment.line(),
            &part,
            gate,
            "add `#[serde(skip)]` to a part that only one of them has",
        );
    }

    /// Looks at the attributes that `cfg_attr` puts on `fragment`.
    fn attributes(&mut self, record: &Record, fragment: &Fragment) -> Result<()> {
        for attribute in fragment.attributes.iter().filter(|attribute| shapes_schema(attribute)) {
            if self.release.differs(&record.item.module.in_crate, &attribute.condition)? {
                let part = format!("a `#[{}]` attribute in `{}`", attribute.name, record.name());
                self.report(record, attribute.line, &part, &attribute.condition, "give the attribute to every build");
            }
        }
        Ok(())
    }

    /// Looks at what the names that were last resolved would have meant in a release.
    fn other_definitions(&mut self, record: &Record, line: u32) -> Result<()> {
        for other in std::mem::take(&mut self.resolver.passed_over) {
            let built = &other.module.in_crate;
            // Other people's crates choose among equivalent definitions all the time, as between `std` and `alloc`.
            if built.is_local && self.release.may_have(built, &other.gate)? {
                let place = format!("{}:{}", shown(other.file()), other.fragment.line());
                let part = format!("a name in `{}`, which a release takes from {place},", record.name());
                self.report(record, line, &part, &other.gate, "use one definition in every build");
                break;
            }
        }
        Ok(())
    }

    fn report(&mut self, record: &Record, line: u32, part: &str, gate: &Gate, remedy: &str) {
        let built = &record.item.module.in_crate;
        let mut help = remedy.to_owned();
        if let Some(feature) = gate.features().intersection(&built.configuration.features).next() {
            let package = &built.package.name;
            help += &format!("; if the operator needs `{package}/{feature}`, turn it on outside [dev-dependencies]");
        }
        let file = shown(record.item.file());
        let declared_in = Some(record.name().to_owned());
        let message = format!("{part} depends on `cfg({gate})`, which differs between the unit tests and a release");
        self.found.findings.push(Finding {
            file: Some(file.clone()),
            origin: Some(Origin { type_name: self.root.clone(), file, line, field: None, declared_in }),
            help: Some(help),
            ..Finding::new(&test_only_field::RULE, message)
        });
    }
}

/// A handwritten schema says nothing of the type's fields.
fn has_derived_schema(record: &Record) -> bool {
    let fragment = &record.item.fragment;
    fragment.declares("type").is_some() || ["JsonSchema", "KubeSchema"].iter().any(|it| fragment.derives(it).is_some())
}

/// Whether `member` has `skip` in an attribute called `attribute`, in the test build or in any other.
fn is_skipped_by(attribute: &str, member: &Member) -> bool {
    member.fragment.attributes_named(attribute).flat_map(Attribute::options).any(|option| option.name == "skip")
}

/// The server prunes unknown fields whether or not serde denies them.
fn shapes_schema(attribute: &Attribute) -> bool {
    attribute.condition.has_conditions()
        && SHAPING.contains(&attribute.name.as_str())
        && attribute.options().iter().any(|option| option.name != "deny_unknown_fields")
}
