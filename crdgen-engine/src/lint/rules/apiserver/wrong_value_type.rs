use crdgen_core::crd::Step;
use crdgen_core::server::decode::{self, DecodeErrorKind};
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "wrong-value-type",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A field holds a value of the wrong JSON type",
    explanation: "\
Each field of a CRD has one type, and the server converts nothing:

```text
json: cannot unmarshal number into Go struct field ObjectMeta.metadata.labels of type string
```

Common causes are an unquoted label such as `1.0` or `true`, and later JSON Schema: a list in `type`, a number in
`exclusiveMinimum`, or `true` in place of a schema.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for error in &crd.decode_errors {
        let DecodeErrorKind::WrongType(expected) = error.kind else { continue };
        let (path, value) = (&error.node.path, error.node.value);
        let keyword = match path.last() {
            Some(Step::Field(name)) => name,
            _ => "",
        };
        let help = match (keyword, value) {
            ("type", Value::Array(_)) => "name one type, and add `nullable: true` to admit null".to_owned(),
            ("exclusiveMinimum", Value::Number(_)) => format!("write `minimum: {value}` and `{keyword}: true`"),
            ("exclusiveMaximum", Value::Number(_)) => format!("write `maximum: {value}` and `{keyword}: true`"),
            ("required", Value::Bool(_)) => {
                "list the field's name in `required` of the object that holds it".to_owned()
            }
            (_, Value::Bool(true)) if expected.contains("schema") => {
                "write `x-kubernetes-preserve-unknown-fields: true` to admit any value".to_owned()
            }
            (_, Value::Bool(_) | Value::Number(_)) if expected == "a string" => "put it in quotes".to_owned(),
            _ => format!("write {expected}"),
        };
        report.add(path, format!("expected {expected}, found {}", decode::excerpt(value))).help(help);
    }
}
