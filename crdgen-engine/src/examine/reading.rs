//! A Rust type, as far as JSON can show it.

use anyhow::Result;
use crdgen_core::assemble::Answer;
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
    /// What `answer` says of `resource`, which the type was given as compact JSON.
    pub fn from_answer(resource: &Value, answer: Answer) -> Self {
        match answer {
            Answer::Written(text) => {
                serde_json::from_str(&text).map_or_else(|error| Self::Unwritable(error.to_string()), Self::Read)
            }
            Answer::Unwritable(message) => Self::Unwritable(message),
            Answer::Error { message, offset } => {
                let field = field_at(resource, offset, FieldPath::root());
                Self::Unreadable(Unreadable { field, failure: Failure::Error, message })
            }
            Answer::Panic(message) => Self::failed(Failure::Panic, message),
        }
    }

    /// A reading that ended with no word from serde.
    pub fn failed(failure: Failure, message: String) -> Self {
        Self::Unreadable(Unreadable { field: FieldPath::root(), failure, message })
    }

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

/// The innermost field that a reader is in after `offset` bytes of `value`, which is at `field`, as compact JSON.
fn field_at(value: &Value, offset: usize, field: FieldPath) -> FieldPath {
    let children: Vec<(FieldPath, usize, &Value)> = match value {
        Value::Object(members) => {
            let key_bytes = |name: &str| Value::from(name).to_string().len() + ":".len();
            members.iter().map(|(name, member)| (field.field(name), key_bytes(name), member)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (field.index(index), 0, item)).collect(),
        _ => Vec::new(),
    };
    // Past the opening bracket, and then past each comma.
    let mut start = 1;
    for (child, key_bytes, value) in children {
        let end = start + key_bytes + value.to_string().len();
        if (start..=end).contains(&offset) {
            return field_at(value, offset.saturating_sub(start + key_bytes), child);
        }
        start = end + 1;
    }
    field
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_offset_leads_to_the_field_that_was_being_read() {
        let resource = json!({"a": {"b": [1, {"c": "é"}], "d\n": true}});
        let text = resource.to_string();
        let after =
            |read: &str| field_at(&resource, text.find(read).unwrap() + read.len(), FieldPath::root()).to_string();
        assert_eq!(after("[1"), "a.b[0]");
        assert_eq!(after(r#""é""#), "a.b[1].c");
        assert_eq!(after(r#""é"}"#), "a.b[1]");
        assert_eq!(after(r#""b":"#), "a.b");
        assert_eq!(after(r#""d\n""#), "a.d\n");
        assert_eq!(after("true}"), "a");
        assert_eq!(after("true}}"), "");
    }
}
