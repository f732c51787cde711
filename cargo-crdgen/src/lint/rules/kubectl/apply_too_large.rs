use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::size::{self, APPLY_LIMIT};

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
    let bytes = size::apply_bytes(crd.root.value);
    if bytes <= APPLY_LIMIT {
        return;
    }
    let excess = bytes - APPLY_LIMIT;
    let mut message = format!(
        "`kubectl apply` needs {bytes} bytes of annotations for this CRD, {excess} over the limit of {APPLY_LIMIT}"
    );
    let versions = crd.versions().map(crdgen_core::crd::Version::located).count();
    let fields = size::heaviest_fields(crd.root.value, 3 * versions);
    let mut named: Vec<(String, usize)> = Vec::new();
    for (path, bytes) in fields {
        // A field weighs what it does in all versions together.
        let field = path.child("type").field().to_string();
        match named.iter_mut().take(3).find(|(known, _)| *known == field) {
            Some((_, total)) => *total += bytes,
            None => named.push((field, bytes)),
        }
    }
    let named: Vec<String> = named.iter().take(3).map(|(field, bytes)| format!("`{field}` ({bytes} bytes)")).collect();
    if !named.is_empty() {
        message += &format!("; the heaviest fields are {}", named.join(", "));
    }

    let descriptions = crd.schemas.with("description").filter_map(|schema| schema.description());
    let prose: usize = descriptions.map(|text| r#""description":,"#.len() + size::string_bytes(text)).sum();
    let remedy = if prose >= excess {
        format!("shorten the descriptions, which take {prose} bytes")
    } else {
        "make a heavy field opaque (in Rust, `field::opaque`), or stop serving an old version".to_owned()
    };
    report
        .add(&crd.root.path.descend(&["metadata", "name"]), message)
        .help(format!("{remedy}; or install with `kubectl apply --server-side` and allow `{}`", RULE.name));
}
