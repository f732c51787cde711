use crdgen_core::crd::size::{self, APPLY_LIMIT};
use crdgen_core::crd::{Crd, FieldPath, PRESERVE};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "apply-too-large",
    profiles: &[Profile::Kubectl],
    level: Level::Error,
    summary: "The CRD is too large for client-side `kubectl apply`",
    explanation: "\
`kubectl apply` keeps a copy of the whole CRD, as compact JSON, in an annotation. The server allows 262,144 bytes for all
annotations together:

```text
metadata.annotations: Too long: may not be more than 262144 bytes
```

Shorten descriptions, which are most of a large CRD; `SafeCrd` does so as far as is needed. Or make a heavy field opaque.
If your users install with `kubectl apply --server-side`, `kubectl create`, Helm or Terraform, allow this rule.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let bytes = crd.apply_bytes();
    if bytes <= APPLY_LIMIT {
        return;
    }
    let excess = bytes - APPLY_LIMIT;
    let mut message = format!(
        "`kubectl apply` needs {bytes} bytes of annotations for this CRD, {excess} over the limit of {APPLY_LIMIT}"
    );
    let heaviest: Vec<String> =
        heaviest_fields(crd.crd).iter().map(|(field, bytes)| format!("`{field}` ({} KiB)", bytes >> 10)).collect();
    if !heaviest.is_empty() {
        message += &format!("; the heaviest fields are {}", heaviest.join(", "));
    }

    let descriptions = crd.schemas.with("description").filter_map(|schema| schema.description());
    let prose: usize = descriptions.map(|text| r#""description":,"#.len() + size::string_bytes(text)).sum();
    let remedy = if prose >= excess {
        format!("shorten the descriptions, which take {prose} bytes")
    } else {
        format!("replace a heavy field's schema with `{PRESERVE}: true`, or remove an old version")
    };
    let otherwise = format!("or install with `kubectl apply --server-side` and allow `{}`", RULE.name);
    report
        .add(&crd.root.path.descend(&["metadata", "name"]), message)
        .help(format!("{remedy}; {otherwise}"))
        .help_in_rust(format!("put `#[schemars(transform = field::opaque)]` on a heavy field; {otherwise}"));
}

/// The few heaviest fields, each with what it weighs in all versions together.
fn heaviest_fields(crd: Crd<'_>) -> Vec<(FieldPath, usize)> {
    const NAMED: usize = 3;
    let mut named: Vec<(FieldPath, usize)> = Vec::new();
    for (path, bytes) in size::heaviest_fields(crd.value, NAMED * crd.versions().len()) {
        let field = path.child("type").field();
        if let Some((_, total)) = named.iter_mut().find(|(known, _)| *known == field) {
            *total += bytes;
        } else if named.len() < NAMED {
            named.push((field, bytes));
        }
    }
    named
}
