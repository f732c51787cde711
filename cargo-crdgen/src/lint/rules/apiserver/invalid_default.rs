use serde_json::{Value, json};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Draft, Report};
use crdgen_core::crd::EMBEDDED;
use crdgen_core::crd::{Edge, KubeVersion, Located, SchemaNode};
use crdgen_core::server::{self, Violation, object_meta, structure};

pub const RULE: Rule = Rule {
    name: "invalid-default",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A `default` does not fit its own schema",
    explanation: "\
A default must pass its schema as it is written, before the defaults of its own fields are filled in, and must hold no
field that would be pruned:

```text
default: Invalid value: \"string\":  in body must be of type integer: \"string\"
```

Correct the default or the schema. The server misses some bad defaults, such as those under `additionalProperties`,
and then refuses the resources that take them. Those are warnings.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let version = crd.options.kube_version;
    for schema in crd.schemas.with("default").filter(|schema| schema.has("default") && !schema.in_junctor) {
        let default = Located::root(&schema.value["default"]);
        let is_checked = std::iter::once(schema).chain(schema.ancestors()).all(|schema| schema.edge != Edge::Values);
        let refused = if is_checked { refusals(schema, &default, version) } else { Vec::new() };
        for violation in &refused {
            add(schema, violation, report).help("correct the default, or the schema that it is for");
        }
        // An unchecked object may be completed by the defaults of its fields, so only scalars are judged there.
        if refused.is_empty() && (is_checked || !(default.value.is_object() || default.value.is_array())) {
            let invalid = server::validate(schema.value, default.value, version);
            for violation in invalid.iter().chain(&server::duplicate_items(schema.value, &default)) {
                add(schema, violation, report)
                    .level(Level::Warning)
                    .help("correct it: the server accepts the CRD, but refuses each resource that takes this default");
            }
        }
    }
}

/// Reports a violation whose path starts at the default of `schema`.
fn add<'r>(schema: &SchemaNode<'_>, Violation { path, message }: &Violation, report: &'r mut Report) -> &'r mut Draft {
    let part = if path.last().is_some() { format!("`{path}` in ") } else { String::new() };
    report.add(&schema.path.child("default").join(path), format!("{part}the default {message}"))
}

/// Why the server refuses the CRD over this default.
fn refusals(schema: &SchemaNode<'_>, default: &Located<'_>, version: KubeVersion) -> Vec<Violation> {
    if let Some(resource) = structure::enclosing_resource(schema) {
        return [in_resource(schema, default, resource), server::validate_default(schema.value, default, version)]
            .concat();
    }
    let as_resource = (schema.edge == Edge::Root).then(|| marked_as_resource(schema.value));
    let schema = as_resource.as_ref().unwrap_or(schema.value);
    let mut value = default.value.clone();
    let unknown = |path| Violation { path, message: "is not declared, and would be pruned".to_owned() };
    let mut found: Vec<Violation> = server::prune(schema, &mut value).into_iter().map(unknown).collect();
    found.extend(object_meta::embedded_violations(schema, default));
    object_meta::coerce(schema, &mut value);
    found.extend(server::validate_default(schema, &Located::root(&value), version));
    found
}

fn marked_as_resource(root: &Value) -> Value {
    let mut root = root.clone();
    root[EMBEDDED] = json!(true);
    root
}

/// What is wrong with a resource that holds nothing but this default for a part of its metadata.
fn in_resource(schema: &SchemaNode<'_>, default: &Located<'_>, resource: &SchemaNode<'_>) -> Vec<Violation> {
    let within = std::iter::once(schema).chain(schema.ancestors()).take_while(|inner| !std::ptr::eq(*inner, resource));
    let held = within.fold(default.value.clone(), |value, inner| match inner.edge {
        Edge::Property(name) => json!({name: value}),
        _ => json!([value]),
    });
    let mut object = json!({"apiVersion": "v1", "kind": "Kind"});
    for (name, value) in held.as_object().into_iter().flatten() {
        object[name] = value.clone();
    }
    let violations = object_meta::embedded_violations(&json!({EMBEDDED: true}), &Located::root(&object)).into_iter();
    let reword = |Violation { path, message }: Violation| match path.last() {
        Some(_) => format!("gives a resource whose `{path}` {message}"),
        None => format!("gives a resource that {message}"),
    };
    violations.map(|violation| Violation { path: default.path.clone(), message: reword(violation) }).collect()
}
