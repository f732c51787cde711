//! What the server answers.

use std::fmt;

use serde_json::Value;

use crate::crd::{Crd, FieldPath, Schema, SchemaPath};

/// A list of empty objects can lack each of many required fields, so the search for violations ends at this many.
pub(crate) const MAX_VIOLATIONS: usize = 100;

/// The server's answer to one write.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// Whether it stores the resource.
    pub verdict: Verdict,
    /// The fields of the request that the schema does not declare. Strict decoding refuses them; otherwise they are
    /// pruned.
    pub unknown_fields: Vec<FieldPath>,
    /// What a client would print as warnings.
    pub warnings: Vec<String>,
    /// What is wrong with the values that an update leaves as they were. The server lets those through.
    pub ratcheted: Vec<Violation>,
}

/// Whether the server stores a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It does, and this is what a client reads back, without the metadata that the server sets.
    Stored(Value),
    /// It does not, for these reasons. There is at least one.
    Refused(Vec<Violation>),
    /// crdgen found no fault, but could not make this check.
    Undecided(Violation),
}

impl Verdict {
    /// Whether the value is stored.
    pub fn is_stored(&self) -> bool {
        matches!(self, Self::Stored(_))
    }

    /// Whether the value is refused. An undecided one is neither this nor stored.
    pub fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    /// What is stored.
    pub fn stored(&self) -> Option<&Value> {
        if let Self::Stored(stored) = self { Some(stored) } else { None }
    }

    /// What is stored.
    pub fn into_stored(self) -> Option<Value> {
        if let Self::Stored(stored) = self { Some(stored) } else { None }
    }

    /// Why the value is refused or undecided.
    pub fn violations(&self) -> &[Violation] {
        match self {
            Self::Stored(_) => &[],
            Self::Refused(violations) => violations,
            Self::Undecided(violation) => std::slice::from_ref(violation),
        }
    }
}

/// One reason for which the server refuses a value, or for which crdgen cannot tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The field at fault, which may be a missing one.
    pub path: FieldPath,
    /// The kind of fault.
    pub cause: Cause,
    /// What is wrong, worded to follow the field's name: "must be at most 5".
    pub message: String,
    /// The schema that refuses it. For a missing or unknown field that is the object's schema, and for a rule it is the
    /// entry of `x-kubernetes-validations`.
    pub schema_path: Option<SchemaPath>,
}

impl Violation {
    pub(crate) fn new(path: &FieldPath, cause: Cause, message: impl Into<String>) -> Self {
        Self { path: path.clone(), cause, message: message.into(), schema_path: None }
    }

    pub(crate) fn by(self, schema_path: &SchemaPath) -> Self {
        Self { schema_path: Some(schema_path.clone()), ..self }
    }

    /// The schema at [`schema_path`](Self::schema_path), if the violation comes from an admission under `crd`.
    pub fn schema<'a>(&self, crd: Crd<'a>) -> Option<Schema<'a>> {
        self.schema_path.as_ref()?.find(crd.value).map(Schema::new)
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_root() {
            write!(out, "the resource {}", self.message)
        } else {
            write!(out, "`{}` {}", self.path, self.message)
        }
    }
}

/// The kinds of [`Violation`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The group or the kind is not the CRD's.
    UnknownKind,
    /// The CRD has no such version.
    UnknownVersion,
    /// The version is not served.
    UnservedVersion,
    /// The write is to `/status`, which the version does not have.
    NoStatusSubresource,
    /// The request, or the stored object, is too large.
    TooLarge,
    /// Strict decoding met a field that the schema does not declare.
    UnknownField {
        /// The fields that may stand there.
        known: Vec<String>,
    },
    /// A member that `additionalProperties: false` forbids.
    Forbidden,
    /// A fault in the `metadata`, `apiVersion` or `kind` of the resource, or of an embedded one.
    Metadata,
    /// A field behind the scale subresource is no count, or no selector.
    Scale,
    /// A required field is missing.
    Required,
    /// The value is of another `type`.
    WrongType,
    /// The value is not in `enum`.
    NotInEnum,
    /// The text does not match `pattern`.
    Pattern,
    /// The text does not have its `format`.
    Format,
    /// The number breaks `minimum`, `maximum` or `multipleOf`, or does not fit its `format`.
    Range,
    /// Too few characters, items or members.
    TooShort,
    /// Too many characters, items or members.
    TooLong,
    /// No branch of an `anyOf` or a `oneOf` matches.
    NoBranch {
        /// Why each does not, in the order of the branches.
        branches: Vec<Vec<Violation>>,
    },
    /// More than one branch of a `oneOf` matches.
    SeveralBranches {
        /// The positions of those that do.
        matched: Vec<usize>,
    },
    /// The schema under `not` matches.
    Negated,
    /// An item repeats another of its set, or the key of another in its keyed list.
    Duplicate,
    /// A rule is false.
    RuleFailed {
        /// The server's words: what `messageExpression` gives, or `message`, or else `failed rule: …`.
        message: String,
    },
    /// A rule reads a field or a key that is not there.
    NoSuchKey {
        /// Its name, as the rule spells it.
        key: String,
    },
    /// A rule ends in another error, such as a division by zero.
    RuleError,
    /// Running the rules costs more than the server allows.
    RuleCost,
    /// A rule or a pattern does not compile, so the server would not have taken the CRD. The verdict is undecided.
    InvalidCrd,
    /// The check is beyond crdgen's limits. The verdict is undecided.
    GaveUp,
}

impl Cause {
    /// Whether the server leaves the CEL rules unrun when it has found this.
    fn blocks_rules(&self) -> bool {
        match self {
            Self::Required | Self::WrongType | Self::NotInEnum | Self::Format | Self::TooLong => true,
            Self::NoBranch { branches } => {
                branches.iter().all(|branch| branch.iter().any(|violation| violation.cause.blocks_rules()))
            }
            _ => false,
        }
    }
}

/// What the checks of one write have found so far.
#[derive(Debug, Default)]
pub(crate) struct Violations {
    pub refusals: Vec<Violation>,
    pub ratcheted: Vec<Violation>,
    /// The first check that could not be made.
    pub undecided: Option<Violation>,
}

impl Violations {
    pub fn add(&mut self, violation: Violation) {
        if matches!(violation.cause, Cause::InvalidCrd | Cause::GaveUp) {
            self.undecided.get_or_insert(violation);
        } else if !self.is_full() {
            self.refusals.push(violation);
        }
    }

    pub fn is_full(&self) -> bool {
        self.refusals.len() >= MAX_VIOLATIONS
    }

    pub fn is_empty(&self) -> bool {
        self.refusals.is_empty() && self.undecided.is_none()
    }

    /// Forgives all but the first `kept` refusals.
    pub fn ratchet(&mut self, kept: usize) {
        let room = MAX_VIOLATIONS.saturating_sub(self.ratcheted.len());
        self.ratcheted.extend(self.refusals.drain(kept..).take(room));
    }

    pub fn blocks_rules(&self) -> bool {
        self.refusals.iter().any(|violation| violation.cause.blocks_rules())
    }

    /// The verdict, which is to store what `stored` gives if nothing was found.
    pub fn into_verdict(self, stored: impl FnOnce() -> Value) -> Verdict {
        match self.undecided {
            _ if !self.refusals.is_empty() => Verdict::Refused(self.refusals),
            Some(reason) => Verdict::Undecided(reason),
            None => Verdict::Stored(stored()),
        }
    }
}

impl Extend<Violation> for Violations {
    fn extend<I: IntoIterator<Item = Violation>>(&mut self, violations: I) {
        violations.into_iter().for_each(|violation| self.add(violation));
    }
}
