//! Findings, in Rust's terms.

use crdgen_core::crd::{Child, FieldPath, FieldStep, Schema, SchemaPath};
use crdgen_core::server::texts_of_parser;
use crdgen_core::server::{Cause, Violation};
use serde_json::Value;

use super::fault::{Aspect, Disagreement, Fault};
use super::search::is_not_in_enum;
use super::{Examinee, Failure, LOST_VALUE, PARTLY_EXAMINED, REFUSED_VALUE, UNREADABLE_VALUE, Unreadable};
use crate::finding::{Example, Finding, Level};
use crate::sample::{self, texts};

/// The longest value that a message quotes.
const MAX_QUOTED: usize = 60;
/// The most fields that a note lists.
const MAX_LISTED: usize = 5;

const DESCRIBE_WHAT_SERDE_DOES: &str = "make the schema describe what serde reads and writes: correct its \
    `JsonSchema`, or name the right type with `#[schemars(with = \"…\")]`";

pub(super) fn finding(examinee: &Examinee<'_>, disagreement: Disagreement, is_released: bool) -> Finding {
    let wording = Wording { examinee, disagreement: &disagreement };
    let finding = match &disagreement.fault {
        Fault::Unreadable(aspect, reason) if is_released => wording.released(*aspect, reason),
        Fault::Unreadable(aspect, reason) => wording.unreadable(*aspect, reason),
        Fault::Refused(violation) => wording.refused(violation),
        Fault::Lost(_, kept) => wording.lost(kept.as_ref()),
    };
    Finding {
        level: wording.level(),
        crd: Some(examinee.crd.name().to_owned()),
        path: Some(nearest_schema(examinee, &disagreement.field).0),
        example: Some(Example::new(disagreement.example, disagreement.field)),
        ..finding
    }
}

/// The note on the fields that the search did not reach, if there are any.
pub(super) fn unreached(examinee: &Examinee<'_>, fields: &[FieldPath]) -> Option<Finding> {
    let first = fields.first()?;
    let listed: Vec<String> = fields.iter().take(MAX_LISTED).map(|field| format!("`{field}`")).collect();
    let what = match fields.len() {
        _ if first.is_root() => "the schema was".to_owned(),
        1 => format!("{} was", listed[0]),
        2..=MAX_LISTED => format!("{} were", listed.join(", ")),
        count => format!("{} and {} more fields were", listed.join(", "), count - MAX_LISTED),
    };
    Some(Finding {
        crd: Some(examinee.crd.name().to_owned()),
        path: Some(nearest_schema(examinee, first).0),
        help: Some("give a field that takes only unusual values one with `#[schemars(example = …)]`".to_owned()),
        ..Finding::new(&PARTLY_EXAMINED, format!("{what} not held against `{}`", examinee.type_name))
    })
}

/// The schema of `field` in today's CRD, or else that of the nearest field above it that has one.
fn nearest_schema<'a>(examinee: &Examinee<'a>, field: &FieldPath) -> (SchemaPath, Schema<'a>) {
    let (mut path, mut schema) = (examinee.version.schema_path(), examinee.version.schema());
    for step in field.steps() {
        let (child, inner) = match step.name().and_then(|name| Some((name, schema.property(name)?))) {
            Some((name, property)) => (Child::Field(name), Some(property)),
            None if matches!(step, FieldStep::Index(_) | FieldStep::EveryItem) => (Child::Item, schema.items()),
            None => (Child::Other, schema.values()),
        };
        let Some(inner) = inner else { break };
        (path, schema) = (child.schema_path(&path), inner);
    }
    (path, schema)
}

/// The attribute that sets `keywords`. It works on a field of any type.
fn extend(keywords: &str) -> String {
    format!("`#[schemars(extend({keywords}))]`")
}

struct Wording<'w> {
    examinee: &'w Examinee<'w>,
    disagreement: &'w Disagreement,
}

impl Wording<'_> {
    fn value(&self) -> Option<&Value> {
        self.disagreement.field.find(&self.disagreement.example)
    }

    fn level(&self) -> Level {
        match self.disagreement.fault {
            Fault::Lost(..) => Level::Error,
            _ if self.disagreement.is_unfillable => Level::Error,
            Fault::Unreadable(..) if self.is_past_any_pattern() => Level::Note,
            Fault::Unreadable(..) | Fault::Refused(_) => Level::Warning,
        }
    }

    /// Whether the value is a contrived one that slips through the derive's pattern for a well-known parser. No pattern
    /// refuses all that such a parser does, and the common mistakes were tried first.
    fn is_past_any_pattern(&self) -> bool {
        let schema = nearest_schema(self.examinee, &self.disagreement.field).1;
        let mut patterns = sample::with_branches(&[schema]).into_iter().filter_map(Schema::pattern);
        let is_contrived = self.value().and_then(Value::as_str).is_some_and(|text| !texts::COMMON.contains(&text));
        is_contrived && patterns.any(|pattern| texts_of_parser(pattern).is_some())
    }

    /// The type with the derive for what is in `spec`, and the root type for the rest.
    fn type_name(&self) -> &str {
        let is_in_spec = self.disagreement.field.starts_with(&FieldPath::root().field("spec"));
        if is_in_spec { self.examinee.type_name } else { self.examinee.crd.kind() }
    }

    /// The part of the example that matters.
    fn part(&self) -> String {
        let field = &self.disagreement.field;
        match self.value().map(Value::to_string) {
            _ if field.is_root() => "an object".to_owned(),
            None => format!("an object without `{field}`"),
            Some(value) if value.len() <= MAX_QUOTED => format!("`{field}: {value}`"),
            Some(_) => format!("a value of `{field}`"),
        }
    }

    fn released(&self, aspect: Aspect, reason: &Unreadable) -> Finding {
        let remedy = match aspect {
            Aspect::Absence => "give the field `#[serde(default)]`",
            _ => "keep reading what was stored, as with `#[serde(default)]` or `#[serde(alias = \"…\")]`",
        };
        let message = format!("the released CRD stored {}, which `{}` cannot read", self.part(), self.type_name());
        Finding {
            details: vec![reason.detail()],
            help: Some(format!(
                "{remedy}; or check each cluster with `cargo crdgen validate --stored` and allow this finding"
            )),
            ..Finding::new(&UNREADABLE_VALUE, message)
        }
    }

    fn unreadable(&self, aspect: Aspect, reason: &Unreadable) -> Finding {
        let (part, type_name) = (self.part(), self.type_name());
        let message = if self.disagreement.needs_apply {
            format!(
                "server-side apply of {part} removes the field, and `{type_name}` cannot read the object without it"
            )
        } else {
            format!("the server stores {part}, which `{type_name}` cannot read")
        };
        let mut details = vec![reason.detail()];
        let help = if self.disagreement.is_unfillable {
            details.push("the type reads no value that the schema admits here".to_owned());
            DESCRIBE_WHAT_SERDE_DOES.to_owned()
        } else if reason.failure == Failure::Error {
            let kind = self.examinee.crd.kind();
            format!("{}; or watch `DeserializeGuard<{kind}>` and allow this finding", self.narrowing(aspect))
        } else {
            // A guard catches errors only.
            format!("make the reader return an error, and {}", self.narrowing(aspect))
        };
        Finding { details, help: Some(help), ..Finding::new(&UNREADABLE_VALUE, message) }
    }

    /// How to keep out what the type cannot read.
    fn narrowing(&self, aspect: Aspect) -> String {
        let schema = nearest_schema(self.examinee, &self.disagreement.field).1;
        let rule = "a rule, with `#[schemars(transform = crdgen_core::field::rule(\"…\"))]`";
        match (aspect, self.value()) {
            (Aspect::Null, _) if !self.disagreement.needs_apply => {
                "make it an `Option`, or describe it with a type that is none".to_owned()
            }
            (Aspect::Absence | Aspect::Null, _) => "give the field `#[serde(default)]`".to_owned(),
            (Aspect::Range(min, max), _) => {
                let ends =
                    [min.map(|min| format!("\"minimum\" = {min}")), max.map(|max| format!("\"maximum\" = {max}"))];
                format!("add {}", extend(&ends.into_iter().flatten().collect::<Vec<String>>().join(", ")))
            }
            (Aspect::Emptiness, _) => format!("add {}", extend(r#""minLength" = 1"#)),
            (Aspect::Key, _) => format!("limit the keys by {rule}, as in `self.all(key, key.matches('…'))`"),
            (Aspect::UnknownMember, _) => {
                "the schema keeps any fields here: describe them, with no `opaque` and no recursion".to_owned()
            }
            (_, Some(Value::Array(_))) => {
                let counts = extend(r#""minItems" = …, "maxItems" = …"#);
                format!("limit the items with {counts}, `crdgen_core::field::set` or {rule}")
            }
            (_, Some(Value::Number(_))) => format!("add {} or {rule}", extend(r#""minimum" = …, "maximum" = …"#)),
            (_, Some(Value::String(_))) if !schema.choices().is_empty() => {
                "take that value out of the schema's `enum`".to_owned()
            }
            (_, Some(Value::String(_))) if schema.pattern().is_some() => {
                "narrow the pattern to what the type reads".to_owned()
            }
            (_, Some(Value::String(_))) => format!("add a pattern, with {}", extend(r#""pattern" = "…""#)),
            _ => format!("say what the type checks in {rule}"),
        }
    }

    fn refused(&self, violation: &Violation) -> Finding {
        let by = if self.disagreement.needs_apply { "server-side apply" } else { "the server" };
        let message = format!("`{}` writes {}, which {by} refuses", self.type_name(), self.part());
        let help = match (&violation.cause, self.value()) {
            (Cause::UnknownField { .. }, _) => "declare the field in the schema, or give it `#[serde(skip)]`",
            (Cause::Required, _) | (Cause::WrongType, Some(Value::Null)) => {
                "describe an `Option` as one, as in `#[schemars(with = \"Option<String>\")]`; if it must be set, use no `Option`"
            }
            (Cause::WrongType | Cause::Format, _) => DESCRIBE_WHAT_SERDE_DOES,
            _ if is_not_in_enum(violation) => DESCRIBE_WHAT_SERDE_DOES,
            _ => "let the schema admit this value, or change the default or the `Serialize` that gives it",
        };
        Finding {
            details: vec![format!("the server says: {violation}")],
            help: Some(help.to_owned()),
            ..Finding::new(&REFUSED_VALUE, message)
        }
    }

    fn lost(&self, kept: Option<&Value>) -> Finding {
        let (part, type_name) = (self.part(), self.type_name());
        let message = match (self.value(), kept) {
            (_, None) => format!("the server drops {part}, which `{type_name}` reads"),
            (None, Some(kept)) => {
                format!("the server gives {part} the default `{kept}`, and `{type_name}` has another")
            }
            (_, Some(kept)) => {
                format!("the server turns {part} into `{kept}`, which means something else to `{type_name}`")
            }
        };
        let help = match self.value() {
            None => {
                "give the schema serde's default, or none with `#[schemars(transform = crdgen_core::field::no_default)]`"
            }
            Some(Value::Null) => {
                "describe it as an `Option`, as in `#[schemars(with = \"Option<String>\")]`, so that the server keeps the null"
            }
            Some(_) => {
                "declare the field in the schema under the name that serde gives it, as `#[derive(JsonSchema)]` does; \
                  for free-form content, use `#[schemars(transform = crdgen_core::field::opaque)]`"
            }
        };
        Finding { help: Some(help.to_owned()), ..Finding::new(&LOST_VALUE, message) }
    }
}
