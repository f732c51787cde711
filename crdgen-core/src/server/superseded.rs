//! The earlier forms of [`Validator`] and [`StringFormat`], until their callers have moved.
#![allow(missing_docs, clippy::missing_errors_doc)]

use std::sync::LazyLock;

use serde_json::Value;

use super::{Validator, Verdict, Violation};
use crate::crd::{FieldPath, KubeVersion, Schema, StringFormat};

pub fn admit(schema: &Value, value: &Value, version: KubeVersion) -> Result<Value, Vec<Violation>> {
    match Validator::new(Schema::new(schema), version).admit(value) {
        Verdict::Stored(stored) => Ok(stored),
        other => Err(other.violations().to_vec()),
    }
}

pub fn validate(schema: &Value, value: &Value, version: KubeVersion) -> Vec<Violation> {
    Validator::new(Schema::new(schema), version).validate(value).violations().to_vec()
}

pub fn prune(schema: &Value, value: &mut Value) -> Vec<FieldPath> {
    Validator::new(Schema::new(schema), KubeVersion::default()).prune(value)
}

pub fn apply_defaults(schema: &Value, value: &mut Value) {
    Validator::new(Schema::new(schema), KubeVersion::default()).apply_defaults(value);
}

#[derive(Debug, Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    format: StringFormat,
}

pub static FORMATS: LazyLock<Vec<Format>> =
    LazyLock::new(|| StringFormat::ALL.iter().map(|&format| Format { name: format.name(), format }).collect());

impl Format {
    pub fn named(name: &str) -> Option<Self> {
        StringFormat::named(name).map(|format| Self { name: format.name(), format })
    }
}

impl std::ops::Deref for Format {
    type Target = StringFormat;

    fn deref(&self) -> &StringFormat {
        &self.format
    }
}
