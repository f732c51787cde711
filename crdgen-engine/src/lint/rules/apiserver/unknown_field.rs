use crdgen_core::crd::{Schema, Step};
use crdgen_core::server::decode::DecodeErrorKind;
use crdgen_core::server::{Feature, suggest};
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unknown-field",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A field or keyword that the server does not know",
    explanation: "\
The server decodes a CRD strictly. Names are case-sensitive, and a schema has only the keywords of OpenAPI 3.0 that
Kubernetes took over:

```text
strict decoding error: unknown field \"spec.names.ShortNames\"
```

Correct or remove the field. Under `items` and `additionalProperties` the server drops an unknown keyword without a
word. That is a warning, because whatever the keyword was meant to enforce is not enforced.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// What to write in place of fields that come from JSON Schema, from built-in types and from `v1beta1`.
const REPLACEMENTS: [(&[&str], &str); 11] = [
    (&["const"], "use `enum` with one value"),
    (&["examples"], "use `example`, with one value"),
    (&["$defs"], "write each definition out where it is used"),
    (&["prefixItems"], "give `items` one schema, and set `minItems` and `maxItems`"),
    (
        &["if", "then", "else", "contains", "propertyNames", "dependentRequired"],
        "use a rule in `x-kubernetes-validations`",
    ),
    (&["deprecated", "readOnly", "writeOnly", "$comment"], "remove it, and say so in `description`"),
    (
        &["x-kubernetes-patch-strategy", "x-kubernetes-patch-merge-key"],
        "use `x-kubernetes-list-type` and `x-kubernetes-list-map-keys`",
    ),
    (&["version"], "list the versions in `spec.versions`"),
    (&["validation", "openAPIV3Schema"], "a schema belongs in `spec.versions[].schema.openAPIV3Schema`"),
    (&["subresources", "additionalPrinterColumns", "selectableFields"], "it belongs in an entry of `spec.versions`"),
    (
        &["webhookClientConfig", "conversionReviewVersions"],
        "use `webhook.clientConfig` and `webhook.conversionReviewVersions`",
    ),
];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for error in &crd.decode_errors {
        let path = &error.node.path;
        let name = path.last().and_then(Step::name).unwrap_or_default();
        match &error.kind {
            DecodeErrorKind::Unknown { ignored, known } => {
                let finding = if *ignored {
                    report.add(path, format!("the server ignores the unknown keyword `{name}`")).level(Level::Warning)
                } else {
                    report.add(path, format!("unknown field `{name}`"))
                };
                finding.at_key().help(help(name, error.node.value, known));
            }
            DecodeErrorKind::TooNew(feature) => {
                // The first server to know `selectableFields` still discards it.
                let working =
                    if *feature == Feature::SelectableFieldsDecoded { Feature::SelectableFields } else { *feature };
                let (version, since) = (crd.options.kube_version, working.since());
                report
                    .add(path, format!("Kubernetes {version} does not know `{name}`, which works from {since}"))
                    .at_key()
                    .help(format!("remove it, or require Kubernetes {since} and pass `--kube-version {since}`"))
                    .help_in_rust(format!(
                        "remove the option behind it, or require Kubernetes {since} and set `kube-version`"
                    ));
            }
            DecodeErrorKind::WrongType(_) => {}
        }
    }
}

fn help(name: &str, value: &Value, known: &[&str]) -> String {
    if known.contains(&"properties") && Schema::new(value).type_name().is_some() {
        return "if this is a field of the resource, move it under `properties`".to_owned();
    }
    match REPLACEMENTS.iter().find(|(names, _)| names.contains(&name)) {
        Some((_, replacement)) => (*replacement).to_owned(),
        None => suggest::did_you_mean(name, known.iter().copied(), "remove it, or check its indentation"),
    }
}
