//! Finds the parts of a CRD's types in which the test build, which the CRD comes from, differs from the operator.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use crdgen_engine::finding::{Finding, Origin};
use crdgen_engine::lint::project::test_only_field;

use super::Gate;
use super::build::BuiltCrate;
use super::release::Release;
use super::source::{Attribute, Code, Definition, Fragment, ItemInModule, Member, Record, Resolver, Sources};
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
        pending: Vec::new(),
        seen_code: HashSet::new(),
        found: Differences::default(),
    };
    comparison.resolver.passed_over.extend_from_slice(spec.other_makers());
    comparison.other_definitions(&root, spec.fragment.line())?;
    if let Some(status) = kube_option(spec, "status") {
        comparison.pending = status_records(spec, &status, &mut comparison.resolver);
        comparison.other_definitions(&root, status.line)?;
    }
    comparison.pending.push(root);
    let mut seen = HashSet::new();
    while let Some(record) = comparison.pending.pop() {
        if seen.insert(record.identity()) {
            comparison.record(&record)?;
        }
    }
    Ok(comparison.found)
}

struct Comparison<'a> {
    release: &'a Release<'a>,
    resolver: Resolver<'a>,
    /// The name of the type that derives `SafeCrd`.
    root: String,
    /// The types that have yet to be compared.
    pending: Vec<Record>,
    /// The constants and functions that have been.
    seen_code: HashSet<(PathBuf, u32, String)>,
    found: Differences,
}

impl Comparison<'_> {
    fn record(&mut self, record: &Record) -> Result<()> {
        let fragment = &record.item.fragment;
        let derive = ["JsonSchema", "KubeSchema"].iter().find_map(|name| fragment.derives(name));
        if derive.is_none_or(Gate::has_conditions) {
            let handwritten = self.resolver.handwritten_schema(&record.item);
            self.code(record, fragment.line(), handwritten)?;
        }
        // A handwritten schema says nothing of the type's fields.
        if derive.is_some() || fragment.declares("type").is_some() {
            self.attributes(record, fragment)?;
            self.members(record)?;
        }
        Ok(())
    }

    fn members(&mut self, record: &Record) -> Result<()> {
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
                self.members(&record.variant(member))?;
            } else {
                self.pending.extend(record.types_in(member, &mut self.resolver));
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
        let remedy = "add `#[serde(skip)]` to a part that only one of them has";
        self.report(record, member.fragment.line(), &part, (&record.item.module.in_crate, gate), remedy);
    }

    /// Looks at the attributes that `cfg_attr` puts on `fragment`, and at the values in all of them.
    fn attributes(&mut self, record: &Record, fragment: &Fragment) -> Result<()> {
        let built = &record.item.module.in_crate;
        for attribute in &fragment.attributes {
            if shapes_schema(attribute) && self.release.differs(built, &attribute.condition)? {
                let part = format!("a `#[{}]` attribute in `{}`", attribute.name, record.name());
                let remedy = "give the attribute to every build";
                self.report(record, attribute.line, &part, (built, &attribute.condition), remedy);
            } else if attribute.condition.may_hold(&built.configuration) {
                self.code(record, attribute.line, Vec::from_iter(Code::of_attribute(attribute, &record.item)))?;
            }
        }
        Ok(())
    }

    /// Looks at code that `record` runs for its schema on `line`, and at all of the user's code that it uses.
    fn code(&mut self, record: &Record, line: u32, mut pending: Vec<Code>) -> Result<()> {
        while let Some(code) = pending.pop() {
            let Definition { in_crate, file, line: own_line, .. } = &code.definition;
            if !in_crate.is_local {
                continue;
            }
            for gate in code.conditions() {
                if self.release.differs(in_crate, &gate)? {
                    let part = format!("the code at {}:{own_line}, which `{}` uses,", shown(file), record.name());
                    self.report(record, line, &part, (in_crate, &gate), "use the same value in every build");
                    break;
                }
            }
            let used = self.resolver.used_by(&code);
            self.pending.extend(used.types.into_iter().filter_map(Record::of));
            pending.extend(used.code.into_iter().filter(|code| self.seen_code.insert(code.identity())));
        }
        self.other_definitions(record, line)
    }

    /// Looks at what the names that were last resolved would have meant in a release.
    fn other_definitions(&mut self, record: &Record, line: u32) -> Result<()> {
        for other in std::mem::take(&mut self.resolver.passed_over) {
            let built = &other.in_crate;
            // Other people's crates choose among equivalent definitions all the time, as between `std` and `alloc`.
            if built.is_local && self.release.may_have(built, &other.gate)? {
                let place = format!("{}:{}", shown(&other.file), other.line);
                let part = format!("a name in `{}`, which a release takes from {place},", record.name());
                self.report(record, line, &part, (built, &other.gate), "use one definition in every build");
                break;
            }
        }
        Ok(())
    }

    /// `part` of `record` depends on `gate`, which asks about the crate `built`.
    fn report(&mut self, record: &Record, line: u32, part: &str, (built, gate): (&BuiltCrate, &Gate), remedy: &str) {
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
