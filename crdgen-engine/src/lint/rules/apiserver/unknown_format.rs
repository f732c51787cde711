use crdgen_core::crd::{JsonType, StringFormat};
use crdgen_core::server::{Feature, suggest};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unknown-format",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "The server does not check this `format`",
    explanation: "\
The server accepts any `format`, but checks values only against those that it knows. From 1.34 it says so for strings,
and from 1.36 for every type:

```text
Warning: unrecognized format \"url\"
```

Use a known format, such as `uri` or `date-time`, or check the value with `pattern`, bounds or a CEL rule. For an
older server, which ignores the format silently, this is a note.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let version = crd.options.kube_version;
    let any_type = Feature::NumericFormats.is_in(version);
    for schema in crd.schemas.with("format") {
        let Some(name) = schema.format() else { continue };
        let help = match schema.json_type() {
            its_type if its_type != Some(JsonType::String) && !any_type => continue,
            Some(JsonType::String) | None => match schema.string_format() {
                Some(format) if format.applies_to_resources(version) => continue,
                Some(_) => format!(
                    "it is checked from Kubernetes {}; until then, add a `pattern`",
                    Feature::NameFormats.since()
                ),
                None => suggest::did_you_mean(
                    name,
                    StringFormat::ALL.iter().map(|format| format.name()),
                    "remove it, or use a `pattern`",
                ),
            },
            Some(JsonType::Integer) if matches!(name, "int32" | "int64") => continue,
            Some(JsonType::Number) if matches!(name, "float" | "double") => continue,
            Some(JsonType::Integer) => "use `int32` or `int64`, with `minimum` and `maximum`".to_owned(),
            Some(JsonType::Number) => "use `float` or `double`".to_owned(),
            _ => "remove it".to_owned(),
        };
        report
            .add(&schema.path.child("format"), format!("the server does not check the format `{name}`"))
            .level(if Feature::StringFormatWarnings.is_in(version) { Level::Warning } else { Level::Note })
            .help(help);
    }
}
