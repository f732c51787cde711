use crdgen_core::crd::{FieldStep, SchemaPath};
use crdgen_core::server::Cause;
use crdgen_core::server::defaults::{self, Effect, InvalidDefault};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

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

pub(super) const OR_NO_DEFAULT: &str = "or keep it out of the schema with `#[schemars(transform = field::no_default)]`";

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for fault in defaults::check(&crd.schemas, crd.options.kube_version) {
        let (level, help) = match fault.effect {
            Effect::CrdRefused | Effect::MetadataRefused => {
                (Level::Error, "correct the default, or the schema that it is for")
            }
            Effect::ResourcesRefused => (
                Level::Warning,
                "correct it: the server accepts the CRD, but refuses each resource that takes this default",
            ),
            // `invalid-pattern` reports that.
            Effect::Unknown if fault.violation.cause == Cause::InvalidCrd => continue,
            Effect::Unknown => (Level::Warning, "try the CRD on a server"),
        };
        let (path, message) = describe(&fault);
        report
            .add(&path, message)
            .level(level)
            .help(help)
            .help_in_rust(format!("correct the default, {OR_NO_DEFAULT}"));
    }
}

fn describe(InvalidDefault { path, effect, violation }: &InvalidDefault) -> (SchemaPath, String) {
    if *effect == Effect::MetadataRefused {
        return (path.clone(), format!("the default gives a resource whose {violation}"));
    }
    let (field, message) = match (&violation.cause, violation.path.parent(), violation.path.last()) {
        (Cause::Required, Some(object), Some(FieldStep::Field(name))) => {
            (object, format!("must have the required field `{name}`"))
        }
        (Cause::UnknownField { .. }, ..) => (&violation.path, "is not declared, and would be pruned".to_owned()),
        _ => (&violation.path, violation.message.clone()),
    };
    let part = if field.is_root() { String::new() } else { format!("`{field}` in ") };
    (path.inside(field), format!("{part}the default {message}"))
}
