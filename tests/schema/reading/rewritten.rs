//! Aliases that an attribute macro adds, in the places where serde does not list its names.

// Under this name, the derive does not know the macro.
use serde_alias::serde_alias as unknown_macro;

use super::prelude::*;

fn trimmed<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(String::deserialize(input)?.trim().to_owned())
}

fn unwrapping<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(String::deserialize(input).unwrap())
}

#[serde_alias::serde_alias(CamelCase, KebabCase, LowerCase, ScreamingSnakeCase)]
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Known {
    #[schemars(regex(pattern = "^[a-z]+$"))]
    host_name: String,
    #[serde(default, deserialize_with = "trimmed")]
    user_name: String,
    #[serde(default, deserialize_with = "unwrapping")]
    zone_name: String,
    s3_bucket: Option<String>,
    #[serde(rename = "ttl")]
    time_to_live: Option<u8>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Variants {
    Only(Known),
}

/// serde stops at the owner, for which no value may be made up, so it cannot be asked about the rest.
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Cased")]
struct CasedSpec {
    #[serde(deserialize_with = "trimmed")]
    owner: String,
    tagged: Option<Variants>,
    #[serde(flatten)]
    known: Known,
}

#[test]
fn serde_alias_is_understood_without_asking() {
    let installed = Installed::of::<Cased>();
    installed
        .keeps(json!([
            {"owner": "a", "hostName": "a", "userName": "a", "zoneName": "a", "s3Bucket": "a", "timeToLive": 1},
            {"owner": "a", "host name": "a", "ZONE_NAME": "a", "s-3-bucket": "a", "time-to-live": 1},
            {"owner": "a", "host_name": "a", "tagged": {"type": "Only", "HOST_NAME": "a", "zone-name": "a", "S_3_BUCKET": "a"}},
        ]))
        .refuses(json!([{"owner": "a"}, {"owner": "a", "HostName": "a"}, {"owner": "a", "hostName": "a", "host_name": "a"}]))
        .forbids(json!([{"owner": "a", "hostName": "A"}]));
    assert!(installed.field(&["s3-bucket"]).is_null());
    assert_eq!(notes::<Cased>(), []);
}

#[unknown_macro(CamelCase, KebabCase, UpperCase)]
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Unknown {
    #[schemars(regex(pattern = "^[a-z]*$"), length(min = 3))]
    host_name: String,
    #[serde(deserialize_with = "trimmed")]
    user_name: String,
    s3_bucket: Option<String>,
    #[serde(rename = "ttl")]
    time_to_live: Option<u8>,
}

#[serde_with::apply(Option<bool> => #[serde(alias = "enabled")])]
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Applied {
    on: Option<bool>,
    endpoint: Option<url::Url>,
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Guessed")]
struct GuessedSpec {
    #[schemars(regex(pattern = r"^v\d+(-rc)?$"))]
    release: String,
    #[serde(flatten)]
    applied: Applied,
    #[serde(flatten)]
    unknown: Unknown,
}

#[test]
fn those_of_another_macro_are_found_by_asking() {
    let installed = Installed::of::<Guessed>();
    installed
        .keeps(json!([
            {"release": "v1", "hostName": "abc", "userName": "a", "s3Bucket": "a", "timeToLive": 1, "enabled": true},
            {"release": "v1", "HOST NAME": "abc", "user-name": "a", "s-3-bucket": "a", "TIME TO LIVE": 1},
        ]))
        .refuses(json!([
            {"release": "v1", "hostName": "abc"},
            {"release": "v1", "hostName": "abc", "UserName": "a"},
            {"release": "v1", "hostName": "abc", "userName": "a", "endpoint": "/api"},
        ]));
    assert!(
        matches!(&notes::<Guessed>()[..], [only] if only.message.contains("procedural macro")),
        "{:?}",
        notes::<Guessed>()
    );
}

/// The derives have seen the struct before the macro changes it.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde_with::apply(Option => #[doc = "Unseen."])]
struct TooLate {
    min_size: Option<u8>,
}

#[unknown_macro(CamelCase)]
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Open {
    #[serde(deserialize_with = "trimmed")]
    user_name: String,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Late")]
struct LateSpec {
    #[serde(flatten)]
    late: TooLate,
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Beside")]
struct BesideSpec {
    open: Open,
}

#[test]
fn an_attribute_after_the_derive_leaves_no_doubt() {
    assert_eq!(notes::<Late>(), []);
}

#[test]
fn a_flattened_map_does_not_make_every_name_an_alias() {
    Installed::of::<Beside>()
        .keeps(json!([{"open": {"userName": "a"}}, {"open": {"user_name": "a", "user-name": "b", "USER_NAME": "c"}}]))
        .refuses(json!([{"open": {"USER_NAME": "a"}}]));
}
