use super::prelude::*;

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Aliased")]
#[serde(rename_all = "camelCase")]
struct AliasedSpec {
    flat: Option<Flat>,
    blocked: Option<Blocked>,
    store: Option<Store>,
    step: Option<Step>,
    sink: Option<Sink>,
    probe: Option<Probe>,
    chosen: Option<Chosen>,
    by_id: Option<BTreeMap<uuid::Uuid, Quota>>,
    by_tier: Option<BTreeMap<Tier, u8>>,
    pair: Option<(String, Quota)>,
    old: Option<old::Limits>,
    new: Option<Renamed>,
    made: Option<Made>,
    open: Option<Open>,
    #[serde(rename(serialize = "maxSize", deserialize = "max_size"), alias = "maxSize")]
    max_size: Option<u8>,
}

use self::new::Limits as Renamed;

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
struct Flat {
    #[serde(alias = "title")]
    display_name: String,
    #[serde(flatten)]
    common: Common,
    #[serde(flatten)]
    maybe: Option<Box<Quota>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Common {
    #[serde(alias = "paused", alias = "stopped")]
    suspend: Option<bool>,
    tier: Option<Tier>,
}

/// No value can be made up for `code`, so serde never gets as far as `common`.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Blocked {
    #[schemars(regex(pattern = "^[A-Z]{2}$"))]
    code: String,
    #[serde(flatten)]
    common: Common,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
enum Tier {
    #[serde(alias = "premium")]
    Gold,
    Silver,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Quota {
    #[serde(alias = "max")]
    limit: u32,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Store {
    #[serde(alias = "Minio")]
    S3 {
        #[serde(alias = "dir")]
        prefix: String,
    },
    /// The same fields, and no alias.
    Gcs {
        prefix: String,
    },
    Capped(Quota),
    #[serde(alias = "Local")]
    Disk,
    #[serde(other)]
    Unknown,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(rename_all = "camelCase")]
enum Step {
    #[serde(alias = "exec")]
    Run {
        #[serde(alias = "cmd")]
        command: String,
    },
    #[serde(alias = "noop")]
    Skip,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type", content = "with")]
enum Sink {
    #[serde(alias = "Web")]
    Http {
        #[serde(alias = "uri")]
        url: String,
    },
    Null,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(untagged)]
enum Probe {
    Command {
        #[serde(alias = "exec")]
        command: Vec<String>,
    },
    Tcp {
        #[serde(alias = "number")]
        port: u16,
        tier: Option<Tier>,
    },
    Capped(Quota),
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Chosen {
    name: String,
    #[serde(flatten)]
    origin: Origin,
    #[serde(flatten)]
    sink: Sink,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(rename_all = "camelCase")]
enum Origin {
    #[serde(alias = "repo")]
    Git {
        #[serde(alias = "ref")]
        revision: String,
    },
    Image(String),
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Open {
    #[serde(alias = "kind")]
    driver: String,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

mod old {
    use super::*;

    #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
    #[serde(tag = "type")]
    pub enum Limits {
        Fixed { count: Option<u8> },
    }
}

mod new {
    use super::*;

    #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
    #[serde(tag = "type")]
    pub enum Limits {
        Fixed {
            #[serde(alias = "amount")]
            count: Option<u8>,
        },
    }
}

macro_rules! with_alias {
    ($name:ident, $alias:literal) => {
        #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
        struct $name {
            #[serde(alias = $alias)]
            colour: String,
        }
    };
}

with_alias!(Made, "color");

fn installed() -> Installed {
    Installed::of::<Aliased>()
}

#[test]
fn in_and_beside_a_flattened_struct() {
    installed()
        .keeps(json!([
            {"flat": {"title": "a", "paused": true, "max": 1, "tier": "premium"}},
            {"flat": {"display-name": "a", "stopped": true}},
            {"blocked": {"code": "AB", "paused": true, "tier": "premium"}},
            {"open": {"kind": "a", "other": "b"}},
        ]))
        .refuses(json!([
            {"flat": {}},
            {"flat": {"title": "a", "display-name": "a"}},
            {"flat": {"title": "a", "paused": true, "stopped": true}},
            {"flat": {"title": "a", "paused": 1}},
            {"open": {"kind": "a", "driver": "b"}},
        ]));
}

#[test]
fn in_tagged_enums() {
    installed()
        .keeps(json!([
            {"store": {"type": "Minio", "dir": "a"}},
            {"store": {"type": "Capped", "max": 1}},
            {"store": {"type": "Local"}},
            {"step": {"exec": {"cmd": "a"}}},
            {"step": "noop"},
            {"sink": {"type": "Web", "with": {"uri": "a"}}},
        ]))
        .refuses(json!([
            {"store": {"type": "Minio"}},
            {"store": {"type": "Gcs", "dir": "a"}},
            {"store": {"type": "S3", "dir": "a", "prefix": "a"}},
            {"step": {"exec": {"cmd": "a"}, "run": {"cmd": "a"}}},
        ]));
}

#[test]
fn in_untagged_and_flattened_enums() {
    installed()
        .keeps(json!([
            {"probe": {"exec": ["a"]}},
            {"probe": {"number": 1, "tier": "premium"}},
            {"probe": {"max": 1}},
            {"chosen": {"name": "a", "repo": {"ref": "a"}, "type": "Web", "with": {"uri": "a"}}},
        ]))
        .refuses(json!([{"probe": {"number": 1, "port": 1}}, {"chosen": {"name": "a", "repo": {}, "type": "Null"}}]));
}

#[test]
fn in_maps_and_tuples() {
    installed().keeps(json!([
        {"byId": {"67e55044-10b1-426f-9247-bb680e5fe0c8": {"max": 1}}},
        {"byTier": {"premium": 1}},
        {"pair": ["a", {"max": 1}]},
    ]));
}

#[test]
fn a_namesake_does_not_get_them() {
    let installed = installed();
    installed.keeps(json!([{"new": {"type": "Fixed", "amount": 1}}]));
    assert!(installed.field(&["old", "count"]).is_object());
    assert!(installed.field(&["old", "amount"]).is_null());
}

#[test]
fn serde_lists_those_of_a_type_that_a_macro_makes() {
    installed().keeps(json!([{"made": {"color": "red"}}]));
}

#[test]
fn the_name_that_serde_writes_is_the_main_one() {
    let installed = installed();
    installed.keeps(json!([{"max_size": 1}, {"maxSize": 1}])).refuses(json!([{"max_size": 1, "maxSize": 1}]));
    assert_eq!(installed.field(&["max_size"])["description"], "Another name for `maxSize`.");
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Scaled")]
#[kube(scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.replicas"))]
struct ScaledSpec {
    #[serde(alias = "size")]
    replicas: i32,
    #[schemars(transform = crdgen_core::field::keyed(["name"]))]
    members: Vec<Member>,
    #[schemars(transform = crdgen_core::field::rule("!('gold' in self) || self['gold'] > 1"))]
    indexed: BTreeMap<Tier, u8>,
    #[schemars(transform = crdgen_core::field::rule("!has(self.gold)"))]
    selected: BTreeMap<Tier, u8>,
    #[schemars(transform = crdgen_core::field::rule("!has(self.gold) && !has(self.premium) && has(self.silver)"))]
    mended: BTreeMap<Tier, u8>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Member {
    #[serde(alias = "id")]
    name: String,
}

#[test]
fn what_cannot_be_mended_is_reported() {
    let notes = notes::<Scaled>();
    let mut places: Vec<_> = notes.iter().map(|note| (note.path.field().to_string(), note.declared)).collect();
    places.sort();
    assert_eq!(
        places,
        ["indexed", "members", "replicas", "selected"].map(|name| (format!("spec.{name}"), true)),
        "{notes:?}"
    );
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Generic")]
struct GenericSpec {
    #[serde(flatten)]
    own: Role<Coded>,
    groups: Option<Groups<Coded>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Groups<T> {
    roles: Vec<Role<T>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Role<T> {
    #[serde(flatten)]
    config: T,
}

/// No value can be made up for it, so only its source can tell its alias.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Coded {
    #[serde(alias = "area")]
    #[schemars(regex(pattern = "^[A-Z]{2}$"))]
    country: String,
}

#[test]
fn in_a_flattened_type_parameter() {
    Installed::of::<Generic>().keeps(json!([{"area": "NZ", "groups": {"roles": [{"area": "NZ"}]}}]));
}
