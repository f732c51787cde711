//! The rules that findings on resources are reported under.

use crate::finding::{Level, Profile, Rule};

/// The rules that `validate` reports under.
pub const RULES: &[&Rule] = &[
    &LOST_FIELD,
    &REFUSED_RESOURCE,
    &RESOURCE_WARNING,
    &UNDECIDED_RESOURCE,
    &UNKNOWN_KIND,
    &UNREADABLE_RESOURCE,
    &UNWRITABLE_RESOURCE,
];

pub const REFUSED_RESOURCE: Rule = Rule {
    name: "refused-resource",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The server refuses a resource",
    explanation: "\
The resource has a field that its CRD does not declare, or breaks the schema, a CEL rule or the rules of `metadata`.

```text
The Database \"orders\" is invalid: spec.replicas: Invalid value: 12: spec.replicas in body should be less than or equal to 9
```

Unknown fields are refused as they are for kubectl, which asks for strict validation. Mend the resource, or else the type.",
};

pub const UNKNOWN_KIND: Rule = Rule {
    name: "unknown-kind",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A resource names a kind or version that its group does not serve",
    explanation: "\
The resource is in the group of one of the CRDs, and no CRD serves its kind in its version.

```text
no matches for kind \"Database\" in version \"example.com/v2\"
```

Objects of other groups are skipped. If one has the kind of a CRD and nearly its group, that is a warning.",
};

pub const RESOURCE_WARNING: Rule = Rule {
    name: "resource-warning",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "The server takes a resource, with a warning",
    explanation: "\
The server stores the resource, and every client shows its warning. Most often the version is deprecated.

```text
Warning: example.com/v1alpha1 Database is deprecated; use example.com/v1 Database
```",
};

pub const UNDECIDED_RESOURCE: Rule = Rule {
    name: "undecided-resource",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "crdgen cannot tell whether the server takes a resource",
    explanation: "\
Checking the resource went past one of crdgen's own limits, or needs something that only a cluster has, such as a
conversion webhook. The server may take it or refuse it, so it does not pass.

Ask a cluster with `kubectl apply --dry-run=server`, and allow this rule for the resource's CRD if it is accepted.",
};

pub const UNREADABLE_RESOURCE: Rule = Rule {
    name: "unreadable-resource",
    profiles: &[],
    level: Level::Error,
    summary: "The server stores a resource that its Rust type cannot read",
    explanation: "\
The schema lets the resource through, and `Deserialize` fails on it. One such object fails the list that starts an
operator's watch, so that no resource of that kind is reconciled.

Mend the resource, or make the type read it. This is checked only when the CRDs come from the workspace's types.",
};

pub const LOST_FIELD: Rule = Rule {
    name: "lost-field",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A stored resource has a field that the CRD would prune",
    explanation: "\
Once the CRD is installed, the server leaves the field out whenever the resource is read, and the next write loses it
for good. Neither gives an error. `validate --stored` reports it.

Keep the field in the type, or as an alias of its new name, until no resource has it.",
};

pub const UNWRITABLE_RESOURCE: Rule = Rule {
    name: "unwritable-resource",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A stored resource breaks the CRD, so that writes to it are refused",
    explanation: "\
The server does not check stored resources when their CRD changes. It checks each at its next write, which it then
refuses. `validate --stored` reports it.

From Kubernetes 1.30 the server ratchets: it forgives a fault in a value that a write leaves as it was. A fault of an
object, or in a list with no keys, still blocks every edit inside that object or list. A fault that blocks only its own
field is a warning, since the resource can be edited, though it cannot be created again from a backup.

Mend the resource before the upgrade, or loosen the CRD.",
};
