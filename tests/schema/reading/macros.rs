//! Types that a macro makes, in the places where serde does not list their names.

use super::prelude::*;

macro_rules! one_field {
    ($name:ident, $field:ident: $ty:ty, $alias:literal) => {
        #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
        struct $name {
            #[serde(alias = $alias)]
            $field: $ty,
        }
    };
}

macro_rules! settings {
    ($($(#[$outer:meta])* $vis:vis $name:ident { $($field:ident $(or $alias:literal)* => $ty:ty),* $(,)? })+) => {$(
        #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
        $(#[$outer])*
        $vis struct $name {
            $($(#[serde(alias = $alias)])* pub $field: $ty),*
        }
    )+};
}

/// It calls itself, and another macro.
macro_rules! each {
    () => {};
    ($name:ident = $alias:tt; $($rest:tt)*) => {
        one_field!($name, depth: Option<u8>, $alias);
        each!($($rest)*);
    };
}

macro_rules! in_module {
    ($module:ident: $($item:item)*) => {
        mod $module {
            use super::*;
            $(#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)] $item)*
        }
    };
}

macro_rules! fixed {
    ($alias:literal) => {
        #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
        #[serde(tag = "type")]
        enum Sink {
            #[serde(alias = "Web")]
            Http {
                #[serde(alias = $alias)]
                url: String,
                #[schemars(with = "String")]
                token: Option<String>,
                written: Option<Written>,
            },
        }
    };
}

one_field!(Paint, colour: Option<String>, "color");
settings! {
    /// How often to try.
    #[serde(rename_all = "camelCase")]
    pub(crate) Retries { max_tries or "attempts" or "tries" => Option<u8>, delays or "waits" => Option<BTreeMap<String, u8>>, }
    Plain { note => Option<String> }
}
each!(Shallow = "low"; Deep = "levels";);
in_module! { inner: pub struct Wrapped { #[serde(alias = "title")] pub name: Option<String> } }
fixed!("uri");

/// Only a macro's type leads here.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Written {
    #[serde(alias = "by")]
    author: String,
}

type Renamed = Box<Deep>;

macro_rules! pasted {
    ($name:ident, $alias:literal) => {
        pastey::paste! {
            #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
            struct [<$name Size>] {
                #[serde(alias = $alias)]
                [<$name:snake _size>]: Option<u8>,
            }
        }
    };
}

pasted!(Disk, "capacity");

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Pasted")]
struct PastedSpec {
    #[serde(flatten)]
    disk: DiskSize,
    dated: Dated,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, smart_default::SmartDefault)]
#[serde(default)]
struct Dated {
    #[default(year())]
    since: i32,
    #[default(_code = "year() + 1")]
    until: i32,
    #[default = 4]
    copies: u8,
}

fn year() -> i32 {
    chrono::Datelike::year(&chrono::Utc::now())
}

#[test]
fn what_a_procedural_macro_is_given_counts() {
    let installed = Installed::of::<Pasted>();
    installed.keeps(json!([{"capacity": 1, "dated": {}}]));
    let defaults = ["since", "until", "copies"].map(|name| installed.field(&["dated", name])["default"].clone());
    assert_eq!(json!(defaults), json!([null, null, 4]));
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Expanded")]
struct ExpandedSpec {
    #[serde(flatten)]
    paint: Paint,
    #[serde(flatten)]
    retries: Retries,
    #[serde(flatten)]
    plain: Plain,
    #[serde(flatten)]
    deep: Renamed,
    #[serde(flatten)]
    wrapped: inner::Wrapped,
    shallow: Option<Shallow>,
    sink: Option<Sink>,
}

#[test]
fn those_of_macro_rules_keep_their_aliases_and_options() {
    let installed = Installed::of::<Expanded>();
    installed
        .keeps(json!([
            {"color": "red", "attempts": 1, "waits": {"a": 1}, "levels": 2, "title": "a"},
            {"tries": 1, "shallow": {"low": 1}},
            {"sink": {"type": "Web", "uri": "a", "written": {"by": "a"}}},
        ]))
        .refuses(json!([{"attempts": 1, "maxTries": 1}, {"sink": {"type": "Http"}}]));
    assert!(installed.field(&["low"]).is_null());
}

#[test]
fn nothing_is_left_in_doubt() {
    assert_eq!(notes::<Expanded>(), []);
}
