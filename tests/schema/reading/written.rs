use kube::KubeSchema;

use super::prelude::*;

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Written")]
struct WrittenSpec {
    marker: Option<Marker>,
    #[serde(skip_deserializing)]
    first: first::Summary,
    second: Option<second::Summary>,
    job: Option<Job>,
    flat_job: Option<FlatJob>,
    task: Option<Task>,
    either: Option<Either>,
    plugin: Option<Plugin>,
    plugins: Option<BTreeMap<u8, Plugin>>,
    sized: Option<Sizing>,
}

mod first {
    use super::*;

    #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
    pub struct Summary {
        total: u8,
    }
}

mod second {
    use super::*;

    #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
    pub struct Summary {
        text: String,
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "kind", rename = "BatchJob")]
struct Job {
    name: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct FlatJob {
    retries: u8,
    #[serde(flatten)]
    job: Job,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Task {
    #[serde(skip_serializing)]
    Shell { line: String },
    Run {
        #[serde(skip_deserializing)]
        attempts: u8,
    },
    #[serde(skip_deserializing)]
    Done { code: u8 },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(untagged)]
enum Either {
    #[serde(skip_serializing)]
    Old { legacy: String },
    New {
        path: String,
        #[serde(skip_deserializing)]
        is_absolute: bool,
    },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Plugin {
    Off,
    Cache { size: u32 },
    Custom(Value),
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Sizing {
    #[serde(flatten)]
    range: Range,
    #[serde(flatten)]
    burst: Burst,
}

#[derive(Serialize, Deserialize, KubeSchema, Clone, Debug)]
#[x_kube(validation = "self.min <= self.max")]
struct Range {
    min: u8,
    max: u8,
}

#[derive(Serialize, Deserialize, KubeSchema, Clone, Debug)]
#[x_kube(validation = Rule::new("self.burst != 7").message("is unlucky").reason(Reason::FieldValueForbidden))]
#[x_kube(validation = ("self.burst != 8", "is taken"))]
struct Burst {
    burst: u8,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "kind")]
struct Marker {}

#[test]
fn a_field_that_is_only_written_is_stored() {
    let installed = Installed::of::<Written>();
    installed.keeps(json!([{"task": {"type": "Run"}}, {"either": {"path": "a"}}, {"second": {"text": "a"}}]));
    assert!(installed.field(&["second", "total"]).is_null());
    assert!(installed.field(&["task", "code"]).is_null());
}

#[test]
fn a_structs_own_tag_is_stored() {
    Installed::of::<Written>()
        .keeps(json!([{"marker": {}}, {"job": {"name": "a"}}, {"flat_job": {"name": "a", "retries": 1}}]));
}

#[test]
fn a_tagged_variant_keeps_any_json() {
    Installed::of::<Written>()
        .keeps(json!([{"plugin": {"type": "Custom", "a": {"b": [1]}}}, {"plugins": {"1": {"type": "Custom", "a": 1}}}]))
        .refuses(json!([{"plugin": {"type": "Cache"}}]));
}

#[test]
fn every_flattened_struct_keeps_its_rules() {
    let installed = Installed::of::<Written>();
    let sized = |min: u8, burst: u8| json!({"sized": {"min": min, "max": 2, "burst": burst}});
    installed.keeps(json!([sized(1, 1)])).forbids(json!([sized(3, 1), sized(1, 7), sized(1, 8)]));
    let expected = json!({"rule": "self.burst != 7", "message": "is unlucky", "reason": "FieldValueForbidden"});
    assert_eq!(installed.field(&["sized"])["x-kubernetes-validations"][1], expected);
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Bounded")]
struct BoundedSpec {
    #[schemars(length(min = 1, max = MOST))]
    labels: Option<BTreeMap<String, String>>,
    #[schemars(inner(length(equal = 1)))]
    steps: Option<Vec<BTreeMap<String, u8>>>,
    #[schemars(regex(pattern = "^[a-z]{1,1024}$"))]
    key: Option<String>,
    newtype: Option<Newtype>,
    transparent: Option<Transparent>,
    numbered: Option<Transparent2>,
    namesake: Option<other::Newtype>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Transparent2(BTreeMap<String, u8>);

mod other {
    #[derive(super::Serialize, super::Deserialize, super::JsonSchema, Clone, Debug)]
    pub struct Newtype {
        on: Option<bool>,
    }
}

#[test]
fn a_length_bounds_no_type_with_a_similar_name() {
    Installed::of::<Bounded>().keeps(json!([{"numbered": {}, "namesake": {}}]));
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Newtype(#[schemars(length(min = 1))] BTreeMap<String, u8>);

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(transparent)]
struct Transparent {
    #[schemars(length(min = 1))]
    entries: BTreeMap<String, u8>,
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Misplaced")]
struct MisplacedSpec {
    variant: InVariant,
    flat: InFlattened,
    mended: Mended,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
enum InVariant {
    Labels(#[schemars(length(min = 1))] BTreeMap<String, u8>),
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct InFlattened {
    #[serde(flatten)]
    #[schemars(length(min = 1))]
    rest: BTreeMap<String, u8>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
enum Mended {
    Labels(#[schemars(transform = crdgen_core::field::length(1..))] BTreeMap<String, u8>),
    Name(#[schemars(length(min = 1))] String),
}

#[test]
fn a_length_that_has_no_place_is_reported() {
    let declared = notes::<Misplaced>().into_iter().filter(|note| note.declared);
    assert_eq!(Vec::from_iter(declared.map(|note| note.path.field().to_string())), ["spec.flat", "spec.variant"]);
    let spec = |mended: Value| json!({"variant": {"Labels": {"a": 1}}, "flat": {"a": 1}, "mended": mended});
    Installed::of::<Misplaced>()
        .keeps(json!([spec(json!({"Labels": {"a": 1}}))]))
        .forbids(json!([spec(json!({"Labels": {}}))]));
}

const MOST: usize = 2;

#[test]
fn a_length_bounds_a_map() {
    Installed::of::<Bounded>().keeps(json!([{"labels": {"a": "", "b": ""}, "steps": [{"a": 1}]}])).forbids(json!([
        {"labels": {}},
        {"labels": {"a": "", "b": "", "c": ""}},
        {"steps": [{}]},
        {"newtype": {}},
        {"transparent": {}},
    ]));
}

#[test]
fn a_pattern_may_repeat_more_often_than_go_allows() {
    let key = |length: usize| json!({"key": "a".repeat(length)});
    Installed::of::<Bounded>().keeps(json!([key(1), key(1024)])).forbids(json!([key(0), key(1025)]));
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Buffered")]
struct BufferedSpec {
    mode: Mode,
}

#[derive(Serialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Mode {
    Off,
    On { level: u8 },
}

impl<'de> Deserialize<'de> for Mode {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(input)?;
        Ok(value["level"].as_u64().map_or(Self::Off, |level| Self::On { level: level as u8 }))
    }
}

#[test]
fn an_enum_that_is_read_through_a_value_does_not_wrap_one() {
    let installed = Installed::of::<Buffered>();
    installed.keeps(json!([{"mode": {"type": "Off"}}, {"mode": {"type": "On", "level": 1}}]));
    assert!(!installed.field(&["mode"]).to_string().contains("preserve"), "{}", installed.field(&["mode"]));
}
