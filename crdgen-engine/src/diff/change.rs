//! One difference between two releases, and how the comparisons record it.

use std::collections::HashSet;

use crdgen_core::crd::{FieldPath, SchemaPath};

use super::rules::{COMPATIBLE, ChangeRule};
use crate::finding::{Example, Finding, Level, Rule};

/// One difference between two releases of a CRD.
#[derive(Clone, Debug)]
pub struct Change {
    /// The kind of difference.
    pub rule: &'static Rule,
    /// An error if it breaks users or cannot be shown safe, and a note if it is compatible.
    pub level: Level,
    /// The CRD's name.
    pub crd: String,
    /// The API version that it is about, if it is about one.
    pub version: Option<String>,
    /// Where it is in the new CRD, or would be. The root, if the whole CRD is new or gone.
    pub path: SchemaPath,
    /// What changed and who is hurt, worded to follow [`Change::subject`].
    pub effect: String,
    /// What to do about it.
    pub help: Option<String>,
    /// A resource that the old CRD stores, and that the new one refuses or stores differently.
    pub example: Option<Example>,
}

impl Change {
    /// The field as a resource spells it, such as `spec.ports[*].name`, if the change is about one.
    pub fn field(&self) -> Option<String> {
        Some(self.path.field().to_string()).filter(|field| !field.is_empty())
    }

    /// The `path` of a waiver that covers this change and as little else as can be: its field, or else its place.
    pub fn waiver_path(&self) -> Option<String> {
        self.field().or_else(|| Some(self.path.to_string()).filter(|_| !self.path.is_root()))
    }

    /// What changed: a field, a version or the CRD.
    pub fn subject(&self) -> String {
        match (self.field(), &self.version) {
            (Some(field), Some(version)) => format!("`{field}` in {version}"),
            (None, Some(version)) => format!("version {version}"),
            (_, None) => "the CRD".to_owned(),
        }
    }

    /// The change as a finding, with no file or position yet.
    pub fn finding(&self) -> Finding {
        Finding {
            level: self.level,
            crd: Some(self.crd.clone()),
            path: self.path.last().map(|_| self.path.clone()),
            help: self.help.clone(),
            example: self.example.clone(),
            ..Finding::new(self.rule, format!("{} {}", self.subject(), self.effect))
        }
    }
}

/// Collects the changes to one CRD.
pub(super) struct Changes {
    crd: String,
    /// The version that is being compared.
    pub version: Option<String>,
    pub list: Vec<Change>,
}

impl Changes {
    pub fn new(crd: &str) -> Self {
        Self { crd: crd.to_owned(), version: None, list: Vec::new() }
    }

    pub fn add(&mut self, kind: &'static ChangeRule, path: &SchemaPath, effect: impl Into<String>) -> &mut Change {
        self.list.push_mut(Change {
            rule: &kind.rule,
            level: kind.rule.level,
            crd: self.crd.clone(),
            version: self.version.clone(),
            path: path.clone(),
            effect: effect.into(),
            help: (kind.rule.level != Level::Note).then(|| kind.help.to_owned()),
            example: None,
        })
    }

    pub fn compatible(&mut self, path: &SchemaPath, effect: impl Into<String>) {
        self.add(&COMPATIBLE, path, effect);
    }

    /// The fields of the version that is being compared that have an error so far.
    pub fn broken_fields(&self) -> HashSet<FieldPath> {
        let errors = self.list.iter().filter(|change| change.level == Level::Error && change.version == self.version);
        errors.map(|change| change.path.field()).collect()
    }
}
