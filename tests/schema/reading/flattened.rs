//! Flattened fields whose members are not those of the type that is written there.

use crdgen_core::field;
use kube::KubeSchema;

use super::prelude::*;

#[derive(Clone, Debug)]
struct Limits {
    cpu: Option<u8>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Limits")]
struct LimitsDef {
    #[serde(alias = "cores")]
    cpu: Option<u8>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(from = "RawImage", into = "RawImage")]
struct Image {
    parts: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct RawImage {
    #[serde(alias = "repo")]
    image: Option<String>,
}

impl From<RawImage> for Image {
    fn from(raw: RawImage) -> Self {
        Self { parts: raw.image }
    }
}

impl From<Image> for RawImage {
    fn from(image: Image) -> Self {
        Self { image: image.parts }
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(transparent)]
struct Transparent {
    inner: Box<Named>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Named {
    #[serde(alias = "title")]
    name: Option<String>,
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Indirect")]
struct IndirectSpec {
    #[serde(flatten, with = "LimitsDef")]
    limits: Limits,
    #[serde(flatten)]
    image: Image,
    #[serde(flatten)]
    named: Transparent,
}

#[test]
fn the_type_that_reads_it_gives_the_aliases() {
    Installed::of::<Indirect>().keeps(json!([{"cores": 1, "repo": "a", "title": "a"}]));
    assert_eq!(notes::<Indirect>(), []);
}

#[derive(Serialize, JsonSchema, Clone, Debug)]
struct Checked {
    #[schemars(length(max = 1))]
    labels: Option<BTreeMap<String, u8>>,
}

impl<'de> Deserialize<'de> for Checked {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Raw {
            #[serde(alias = "tags")]
            labels: Option<BTreeMap<String, u8>>,
        }
        Raw::deserialize(input).map(|raw| Self { labels: raw.labels })
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Tagged {
    OnField(#[serde(with = "LimitsDef")] Limits),
    Nested {
        #[serde(with = "LimitsDef")]
        limits: Limits,
    },
    Checked(Checked),
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Helped")]
struct HelpedSpec {
    tagged: Tagged,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum OnVariant {
    #[serde(with = "LimitsDef")]
    Limited(Limits),
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Remote")]
struct RemoteSpec {
    tagged: OnVariant,
}

#[test]
fn so_it_does_in_a_tagged_variant() {
    Installed::of::<Helped>().keeps(json!([
        {"tagged": {"type": "OnField", "cores": 1}},
        {"tagged": {"type": "Nested", "limits": {"cores": 1}}},
        {"tagged": {"type": "Checked", "tags": {"a": 1}}},
    ]));
    assert_eq!(notes::<Helped>(), []);
    Installed::of::<Remote>().keeps(json!([{"tagged": {"type": "Limited", "cores": 1}}]));
}

#[derive(Serialize, Deserialize, KubeSchema, Clone, Debug)]
#[x_kube(validation = "self.from < self.until")]
struct Window {
    #[serde(alias = "start")]
    from: u8,
    until: u8,
    note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = field::rule("self.maxTries > 0"))]
struct Retries {
    max_tries: u8,
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Optional")]
#[schemars(transform = field::rule("has(self.from) || self.always"))]
struct OptionalSpec {
    always: bool,
    #[serde(flatten)]
    window: Option<Window>,
    #[serde(flatten)]
    retries: Option<Retries>,
}

#[test]
fn the_rules_of_an_optional_one_apply_when_it_is_there() {
    Installed::of::<Optional>()
        .keeps(json!([{"always": true}, {"always": false, "start": 1, "until": 2, "maxTries": 1}]))
        .forbids(json!([
            {"always": false},
            {"always": true, "from": 2, "until": 1},
            {"always": true, "start": 2, "until": 1},
            {"always": true, "maxTries": 0},
        ]));
}
