use std::time::Duration;

use schemars::{Schema, SchemaGenerator, json_schema};

use super::prelude::*;

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Needed")]
struct NeededSpec {
    #[schemars(with = "String")]
    range: Option<semver::VersionReq>,
    #[schemars(schema_with = "names")]
    names: Option<Vec<String>>,
    #[schemars(default, schema_with = "names")]
    defaulted: Option<Vec<String>>,
    #[schemars(schema_with = "names")]
    aliased: Maybe<Vec<String>>,
    #[schemars(schema_with = "names")]
    boxed: Box<Option<Vec<String>>>,
    #[schemars(with = "String")]
    wrapped: Transparent,
    declared: Option<Declared>,
    read: Option<Read>,
    variant: Option<Variant>,
    around: Option<Around>,
    skipping: Option<Skipping>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Skipping {
    written_as_null: Maybe<chrono::Weekday>,
}

type Maybe<T> = Option<T>;

#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(transparent)]
struct Transparent {
    inner: Maybe<String>,
}

fn names(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": {"type": "string"}})
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Declared {
    #[schemars(required)]
    owner: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Read {
    #[serde(deserialize_with = "trimmed")]
    note: Option<String>,
    #[serde(default, deserialize_with = "trimmed")]
    remark: Option<String>,
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    every: Option<Duration>,
}

fn trimmed<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(input)?.map(|text| text.trim().to_owned()))
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Variant {
    Pinned {
        #[schemars(with = "String")]
        version: Option<semver::Version>,
    },
    Noted {
        #[serde(deserialize_with = "trimmed")]
        note: Option<String>,
    },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Around {
    name: String,
    #[serde(flatten)]
    read: Option<Read>,
}

#[test]
fn an_option_with_another_schema_is_optional_and_nullable() {
    Installed::of::<Needed>().keeps(json!([
        {},
        {"range": null, "names": null, "defaulted": null},
        {"range": "^1", "names": ["a"]},
        {"variant": {"type": "Pinned"}},
        {"skipping": {}},
    ]));
}

#[test]
fn an_option_that_is_declared_required_stays_so() {
    Installed::of::<Needed>().forbids(json!([{"declared": {}}, {"declared": {"owner": null}}]));
}

#[test]
fn a_field_with_a_reader_and_no_default_is_required() {
    Installed::of::<Needed>()
        .keeps(json!([
            {"read": {"note": null, "every": null}},
            {"variant": {"type": "Noted", "note": "a"}},
            {"around": {"name": "a"}},
        ]))
        .refuses(json!([{"read": {"every": "1s"}}, {"read": {"note": "a"}}, {"variant": {"type": "Noted"}}]));
}
