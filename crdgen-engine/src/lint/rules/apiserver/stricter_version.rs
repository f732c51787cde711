use std::collections::HashSet;

use crdgen_core::crd::{Child, Declaration, JsonType, SchemaPath, Slot, Version};

use crate::finding::{Level, Profile, Rule};
use crate::lint::versions::{WEBHOOK_IN_RUST, unconverted_trips};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "stricter-version",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A version requires what the objects of another need not have",
    explanation: "\
Without a conversion webhook, every served version shows each object as it was written. If one version requires a field
that is optional in another, an object that was made without it cannot be edited through the stricter version:

```text
spec.container: Required value
```

If two versions give a field different types, a client of one is sent values of the other's type.

Make the field optional in both versions or give it a default, use one type for it, or convert with a webhook.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (writer, reader) in unconverted_trips(crd.crd).into_iter().filter(|(_, reader)| reader.is_served()) {
        Trip { writer, reader, report }.compare(writer.slot(), reader.slot(), &reader.schema_path());
    }
}

/// Objects that are written through one version and then edited through another.
struct Trip<'a> {
    writer: Version<'a>,
    reader: Version<'a>,
    report: &'a mut Report,
}

impl Trip<'_> {
    /// Compares the slots of one field. `path` is that of the reader's schema.
    fn compare(&mut self, written: Slot<'_>, read: Slot<'_>, path: &SchemaPath) {
        if !read.is_described() || read.declaration == Declaration::BuiltIn || read.is_metadata() {
            return;
        }
        if let (Some(given), Some(wanted)) = (written.schema.json_type(), read.schema.json_type())
            && given != wanted
            && (given, wanted) != (JsonType::Integer, JsonType::Number)
        {
            return self.report_types(given, wanted, path);
        }
        self.compare_required(written, read, path);
        let fields = read.schema.properties().map(|(name, _)| Child::Field(name));
        for child in fields.chain([Child::Other, Child::Item]) {
            if let (Some(written), Some(read)) = (written.child(child), read.child(child))
                && read.is_described()
            {
                self.compare(written, read, &child.schema_path(path));
            }
        }
    }

    fn compare_required(&mut self, written: Slot<'_>, read: Slot<'_>, path: &SchemaPath) {
        let (writer, reader) = (self.writer.name(), self.reader.name());
        let required_by_writer: HashSet<&str> = written.schema.required().collect();
        for name in read.schema.required().filter(|name| !required_by_writer.contains(name)) {
            // A field that one of them prunes has a rule of its own.
            let (Some(given), Some(wanted)) = (written.field(name), read.field(name)) else { continue };
            let has_default = given.schema.default().is_some() || wanted.schema.default().is_some();
            if has_default || read.built_in().property(name).is_some() {
                continue;
            }
            let message =
                format!("an object made as {writer} without `{name}` cannot be edited as {reader}, which requires it");
            self.report
                .add(&Child::Field(name).schema_path(path), message)
                .help(format!("make it optional in {reader} or give it a default; or convert with a webhook"))
                .help_in_rust(format!("make it an `Option` in the type of {reader}, or {WEBHOOK_IN_RUST}"));
        }
    }

    fn report_types(&mut self, given: JsonType, wanted: JsonType, path: &SchemaPath) {
        let (writer, reader) = (self.writer.name(), self.reader.name());
        let message =
            format!("an object made as {writer} has a value of type {given} here, where {reader} requires {wanted}");
        self.report
            .add(&path.child("type"), message)
            .help("give the field one type in both versions, or convert between them with a webhook")
            .help_in_rust(format!("give the field one type in both versions, or {WEBHOOK_IN_RUST}"));
    }
}
