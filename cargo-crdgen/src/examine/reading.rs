//! A Rust type, as far as JSON can show it.

use anyhow::Result;
use crdgen_core::crd::FieldPath;
use serde_json::Value;

/// The root type of one version of a CRD.
pub trait RustType {
    /// What the type makes of each resource, in order, up to and including the first on which it hangs.
    ///
    /// # Errors
    ///
    /// If the type cannot be asked.
    fn read_until_hang(&mut self, resources: &[Value]) -> Result<Vec<Reading>>;

    /// What the type makes of every resource, in order.
    ///
    /// # Errors
    ///
    /// If the type cannot be asked.
    fn read(&mut self, resources: &[Value]) -> Result<Vec<Reading>> {
        let mut readings = Vec::new();
        while readings.len() < resources.len() {
            readings.extend(self.read_until_hang(&resources[readings.len()..])?);
        }
        Ok(readings)
    }
}

/// What a type makes of one resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It reads it, and writes this back.
    Read(Value),
    /// It reads it, and fails to write it for this reason.
    Unwritable(String),
    /// It does not read it.
    Unreadable(Unreadable),
}

impl Reading {
    /// What the type writes back.
    pub fn written(&self) -> Option<&Value> {
        match self {
            Self::Read(written) => Some(written),
            Self::Unwritable(_) | Self::Unreadable(_) => None,
        }
    }

    /// Why the type does not read it.
    pub fn unreadable(&self) -> Option<&Unreadable> {
        match self {
            Self::Unreadable(unreadable) => Some(unreadable),
            Self::Read(_) | Self::Unwritable(_) => None,
        }
    }
}

/// Why a type does not read a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unreadable {
    /// Where serde stopped. It reads a flattened struct and a tagged or untagged enum whole, and so stops after them.
    /// Without an error from serde, this is the root.
    pub field: FieldPath,
    /// How the reading ended.
    pub failure: Failure,
    /// What was said about it.
    pub message: String,
}

/// How a reading ends without a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// serde returns an error.
    Error,
    /// The reader panics.
    Panic,
    /// The process ends, as on a stack overflow.
    Exit,
    /// No answer comes.
    Hang,
}

impl Unreadable {
    /// A line for a finding's details.
    pub fn detail(&self) -> String {
        let lead = match self.failure {
            Failure::Error => "serde says",
            Failure::Panic => "the reader panics",
            Failure::Exit => "the reader ends the process",
            Failure::Hang => "the reader hangs",
        };
        format!("{lead}: {}", self.message.lines().next().unwrap_or_default())
    }
}
