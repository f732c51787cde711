//! The rules that examining reports under.

use crate::finding::{Level, Rule};

/// The rules that it reports under.
pub const RULES: &[&Rule] = &[&LOST_VALUE, &PARTLY_EXAMINED, &REFUSED_VALUE, &UNREADABLE_VALUE];

/// The server stores a resource that the type cannot read.
pub static UNREADABLE_VALUE: Rule = Rule {
    name: "unreadable-value",
    profiles: &[],
    level: Level::Error,
    summary: "The server stores a resource that the Rust type cannot read",
    explanation: "\
kube reads a list as a whole, so one such object stops the operator's watch on every object of its kind. The usual \
cause is a parser behind a plain string: `try_from`, `with`, or a handwritten `Deserialize`.

```rust
#[schemars(extend(\"pattern\" = \"^[a-z]{1,63}$\"))]
bucket: BucketName,
```

Declare what the type reads, as here, and the server refuses the rest. Where no schema can say it, watch \
`kube::core::DeserializeGuard<YourKind>`, which sets unreadable objects aside, and allow the finding for that field.

This is a warning, and an error if the type reads no value that the schema admits. It is a note if only a contrived value slips \
through the pattern that the derive gives a well-known parser, such as that of `url::Url`. With `--baseline`, it also covers \
the objects that the released CRD stored.",
};

/// The server refuses a resource that the type writes.
pub static REFUSED_VALUE: Rule = Rule {
    name: "refused-value",
    profiles: &[],
    level: Level::Error,
    summary: "The server refuses a resource that the Rust type reads and writes",
    explanation: "\
The operator's own create, replace or apply fails with such a value. Either the schema describes another type than \
serde writes, as `#[schemars(with = \"String\")]` does on an `Option`, or the type rewrites a value that the server \
took into one that it does not, as when `60s` comes back as `1m` under the pattern `^[0-9]+s$`.

Make the schema describe what serde writes. A bound, pattern or rule that only narrows the type is not reported.

This is a warning, and an error if no value can fill the field.",
};

/// The server changes what the type reads.
pub static LOST_VALUE: Rule = Rule {
    name: "lost-value",
    profiles: &[],
    level: Level::Error,
    summary: "A resource that the Rust type reads comes back from the server with less, or with another meaning",
    explanation: "\
The server prunes each field that the schema does not declare, and replaces a null with the default where the schema \
is not nullable. The write succeeds, so nobody notices. The usual cause is a handwritten `JsonSchema` or a \
`schema_with` that lacks a field, or spells it differently from serde.

Derive `JsonSchema` or declare the field. For free-form content, use \
`#[schemars(transform = crdgen_core::field::opaque)]`.",
};

/// The search did not reach every field.
pub static PARTLY_EXAMINED: Rule = Rule {
    name: "partly-examined",
    profiles: &[],
    level: Level::Note,
    summary: "Some fields were not held against the Rust type",
    explanation: "\
To examine a field, crdgen needs a resource that has it, that the server accepts and that the type reads. It found \
none, or it reached its limit of resources for one type. The CRD may well be right.

Where a rule or a parser takes only unusual values, give the field one with `#[schemars(example = …)]`.",
};
