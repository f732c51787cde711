//! What a check reports, and the rule that it reports under.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::document::Position;
use crdgen_core::crd::{FieldPath, SchemaPath};

/// How bad a finding is. Errors sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The CRD fails to install, never converges, harms other objects, is useless to a client, or breaks users.
    Error,
    /// Ordinary values are refused or lost, a column stays blank, or kubectl keeps reporting a change.
    Warning,
    /// Only unusual values are affected.
    Note,
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// The real program whose failure a rule predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// kube-apiserver. The client profiles include it.
    Apiserver,
    /// kubectl.
    Kubectl,
    /// Terraform and OpenTofu, through `kubernetes_manifest`.
    Terraform,
    /// Flux, which substitutes variables in what it applies.
    Flux,
}

impl Profile {
    /// Every profile.
    pub const ALL: [Profile; 4] = [Profile::Apiserver, Profile::Kubectl, Profile::Terraform, Profile::Flux];

    /// The profiles that run when the user names none.
    pub const DEFAULT: [Profile; 3] = [Profile::Apiserver, Profile::Kubectl, Profile::Terraform];

    /// How flags and settings spell it.
    pub fn name(self) -> &'static str {
        match self {
            Profile::Apiserver => "apiserver",
            Profile::Kubectl => "kubectl",
            Profile::Terraform => "terraform",
            Profile::Flux => "flux",
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Profile {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

/// A kind of fault. `explain`, the rule reference and SARIF all come from this one text.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Names the fault in kebab case, like the rule's file.
    pub name: &'static str,
    /// The profiles that run it. Empty for a rule that is not about one program.
    pub profiles: &'static [Profile],
    /// The worst level that it reports.
    pub level: Level,
    /// One line, with no full stop.
    pub summary: &'static str,
    /// Markdown with no headings: what fails, the real error, and what to write instead.
    pub explanation: &'static str,
}

/// One fault at one place.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The kind of fault.
    pub rule: &'static Rule,
    /// The first of the rule's profiles that this run asked for.
    pub profile: Option<Profile>,
    /// How bad it is.
    pub level: Level,
    /// The file, as it was given or found. The command sets it, since the checks do no I/O.
    pub file: Option<String>,
    /// Where in the file.
    pub position: Option<Position>,
    /// The CRD's `metadata.name`.
    pub crd: Option<String>,
    /// Where in the CRD.
    pub path: Option<SchemaPath>,
    /// For a finding on a resource, in place of `path`: which resource, and where in it.
    pub resource: Option<InResource>,
    /// What is wrong.
    pub message: String,
    /// Further lines of explanation, such as `serde says: …`.
    pub details: Vec<String>,
    /// A resource that shows the fault.
    pub example: Option<Example>,
    /// What to do about it.
    pub help: Option<String>,
    /// The Rust code behind a generated CRD.
    pub origin: Option<Origin>,
    /// For a stale file, how it would change, as a unified diff.
    pub diff: Option<String>,
}

impl Finding {
    /// A finding at the rule's own level, with no place yet.
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            profile: rule.profiles.first().copied(),
            level: rule.level,
            file: None,
            position: None,
            crd: None,
            path: None,
            message: message.into(),
            resource: None,
            details: Vec::new(),
            example: None,
            help: None,
            origin: None,
            diff: None,
        }
    }

    /// The field of a resource that it is about, unless it is about a whole resource or another part of a CRD.
    pub fn field(&self) -> Option<FieldPath> {
        let field = match &self.resource {
            Some(resource) => resource.field.clone(),
            None => self.crd.as_ref().and(self.path.as_ref())?.field(),
        };
        (!field.is_root()).then_some(field)
    }

    /// Its `path` in JSON: the field as the server spells it for a finding on a resource, or else the place in the CRD.
    pub fn spelled_path(&self) -> Option<String> {
        match &self.resource {
            Some(_) => self.field().map(|field| field.to_string()),
            None => self.path.as_ref().map(ToString::to_string),
        }
    }

    /// Where it is, in the words of the CRD's users: ``field `spec.a` ``, or else its path in the CRD.
    pub fn place(&self) -> Option<String> {
        match self.field() {
            Some(field) => Some(format!("field `{field}`")),
            None => self.path.as_ref().map(|path| format!("`{path}`")),
        }
    }
}

/// A place in a resource that a user wrote or a cluster holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InResource {
    /// The resource, such as `Backup team/nightly`.
    pub name: String,
    /// The field that is at fault.
    pub field: FieldPath,
}

/// A resource that shows a fault. It has been through the model of the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// The whole resource.
    pub resource: Value,
    /// The part of it that matters.
    pub field: FieldPath,
    /// The states in which it is written first, oldest first, if the fault shows only in an update.
    pub earlier: Vec<Value>,
}

impl Example {
    /// A resource that shows the fault when it is created.
    pub fn new(resource: Value, field: FieldPath) -> Self {
        Self { resource, field, earlier: Vec::new() }
    }
}

/// The Rust code that a part of a generated CRD comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin {
    /// The type that derives `SafeCrd`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The file of the Rust field, or else of that type.
    pub file: String,
    /// The line in it.
    pub line: u32,
    /// The field as a resource spells it, such as `spec.ports[*].name`.
    pub field: Option<String>,
    /// The innermost named type that holds the field.
    pub declared_in: Option<String>,
}
