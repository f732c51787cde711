//! A fault of one resource, before it has a place in a file.

use crdgen_core::crd::FieldPath;

use crate::document::Aim;
use crate::finding::{Finding, InResource, Level, Rule};

/// What is wrong with a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub rule: &'static Rule,
    pub level: Level,
    /// The field, as the server names it.
    pub field: FieldPath,
    /// What to underline there.
    pub aim: Aim,
    pub message: String,
    pub detail: Option<String>,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(rule: &'static Rule, field: FieldPath, message: impl Into<String>) -> Self {
        Self { rule, level: rule.level, field, aim: Aim::Entry, message: message.into(), detail: None, help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Points at the field's name instead of its value.
    pub fn at_key(self) -> Self {
        Self { aim: Aim::Key, ..self }
    }

    /// The finding on the resource called `resource`, with no position yet.
    pub fn into_finding(self, resource: &str, crd: Option<&str>) -> Finding {
        Finding {
            level: self.level,
            crd: crd.map(str::to_owned),
            resource: Some(InResource { name: resource.to_owned(), field: self.field }),
            details: Vec::from_iter(self.detail),
            help: self.help,
            ..Finding::new(self.rule, self.message)
        }
    }
}
