//! From a field of a resource to the Rust field behind it.

use std::collections::HashSet;
use std::path::PathBuf;

use crdgen_core::crd::FieldPath;

use super::Sources;
use super::attributes::Attribute;
use super::module::ItemInModule;
use super::names::Resolver;
use super::record::{Member, Record};

/// A field or variant in the user's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RustField {
    pub file: PathBuf,
    pub line: u32,
    /// The type that has it.
    pub declared_in: String,
    /// Whether an attribute makes it `required`, whatever serde says.
    pub is_declared_required: bool,
}

/// A member, and the records in which the next name is looked for.
struct Found {
    field: RustField,
    inside: Vec<Record>,
}

impl Sources {
    /// The last member on the way to `field` that the user has written. `spec` is the type that derives `SafeCrd`.
    pub fn field(&self, spec: &ItemInModule, field: &FieldPath) -> Option<RustField> {
        let mut search = Search { resolver: Resolver::new(self), seen: HashSet::new() };
        let steps = field.steps();
        let mut names = steps.iter().filter_map(|step| step.name()).peekable();
        let (mut records, mut last) = (Vec::from_iter(Record::of(spec.clone())), None);
        if let Some(status) = kube_option(spec, "status")
            && names.next_if_eq(&"status").is_some()
        {
            records = editable(status_records(spec, &status, &mut search.resolver));
            last = records.first().map(|record| place(record, record.item.fragment.line()));
        } else if kube_option(spec, "no_spec").is_none() {
            names.next_if_eq(&"spec")?;
        }
        for name in names {
            search.seen.clear();
            // A name that no member has is the key of a map, whose values are among the same records.
            if let Some(found) = search.among(&records, name) {
                (records, last) = (found.inside, Some(found.field));
            }
        }
        last
    }
}

/// An option of the `#[kube]` attributes on `spec`.
pub fn kube_option(spec: &ItemInModule, name: &str) -> Option<Attribute> {
    let build = &spec.module.in_crate.configuration;
    let attributes = spec.fragment.attributes_named("kube").filter(|kube| kube.condition.may_hold(build));
    attributes.flat_map(Attribute::options).find(|option| option.name == name)
}

/// The records in the type that `status`, an option of `spec`, names.
pub fn status_records(spec: &ItemInModule, status: &Attribute, resolver: &mut Resolver<'_>) -> Vec<Record> {
    resolver.items_in(&spec.module, &status.code()).into_iter().filter_map(Record::of).collect()
}

/// A finding in a crate from a registry or in what a build script wrote is no help, since the user cannot change it there.
fn editable(mut records: Vec<Record>) -> Vec<Record> {
    records.retain(|record| {
        let built = &record.item.module.in_crate;
        built.is_local && built.variables.get("OUT_DIR").is_none_or(|folder| !record.item.file().starts_with(folder))
    });
    records
}

fn place(record: &Record, line: u32) -> RustField {
    RustField {
        file: record.item.file().to_owned(),
        line,
        declared_in: record.name().to_owned(),
        is_declared_required: false,
    }
}

/// The search for one name.
struct Search<'a> {
    resolver: Resolver<'a>,
    /// The types that have been searched, since one may hold itself.
    seen: HashSet<(PathBuf, u32, String)>,
}

impl Search<'_> {
    /// `records` are those in one type. The first may take the others as its type parameters.
    fn among(&mut self, records: &[Record], name: &str) -> Option<Found> {
        records.iter().enumerate().find_map(|(index, record)| {
            if !self.seen.insert(record.identity()) {
                return None;
            }
            let arguments = &records[index + 1..];
            if record.is_enum { self.in_enum(record, arguments, name) } else { self.in_struct(record, arguments, name) }
        })
    }

    fn in_struct(&mut self, record: &Record, arguments: &[Record], name: &str) -> Option<Found> {
        let is_inlined =
            |field: &&Member| field.name.is_none() || field.options.has("flatten") || record.options.has("transparent");
        let (inlined, named): (Vec<&Member>, Vec<&Member>) = record.built_members().partition(is_inlined);
        if let Some(field) = named.into_iter().find(|field| field.is_spelled(name)) {
            let inside = self.inside(record, field, arguments);
            let is_declared_required = field.options.has("required");
            return Some(Found {
                field: RustField { is_declared_required, ..place(record, field.fragment.line()) },
                inside,
            });
        }
        inlined.into_iter().find_map(|field| {
            let inside = self.inside(record, field, arguments);
            self.among(&inside, name)
        })
    }

    fn in_enum(&mut self, record: &Record, arguments: &[Record], name: &str) -> Option<Found> {
        let whole = place(record, record.item.fragment.line());
        if record.options.gives("tag", name) {
            return Some(Found { field: whole, inside: Vec::new() });
        }
        let variants = record.built_members().filter(|variant| !variant.content.is_empty());
        if record.options.gives("content", name) {
            let mut contents = record.clone();
            contents.members = variants.flat_map(|variant| record.variant(variant).members).collect();
            contents.is_enum = false;
            return Some(Found { field: whole, inside: [&[contents], arguments].concat() });
        }
        let is_inlined =
            record.options.has("untagged") || (record.options.has("tag") && !record.options.has("content"));
        for variant in variants {
            if is_inlined || variant.options.has("untagged") {
                if let Some(found) = self.in_struct(&record.variant(variant), arguments, name) {
                    return Some(found);
                }
            } else if variant.is_spelled(name) {
                let inside = [&[record.variant(variant)], arguments].concat();
                return Some(Found { field: place(record, variant.fragment.line()), inside });
            }
        }
        None
    }

    fn inside(&mut self, record: &Record, field: &Member, arguments: &[Record]) -> Vec<Record> {
        let mut inside = editable(record.types_in(field, &mut self.resolver));
        if record.is_generic_in(field) {
            inside.extend_from_slice(arguments);
        }
        inside
    }
}
