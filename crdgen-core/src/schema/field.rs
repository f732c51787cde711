//! Options for a field or a type, as values for `#[schemars(transform = …)]`.
//!
//! They need only `JsonSchema`, so they work in nested structs and in enums' variants as well as in a spec.
//!
//! ```
//! use crdgen_core::field;
//! use schemars::JsonSchema;
//!
//! #[derive(JsonSchema)]
//! struct Listener {
//!     name: String,
//!     #[schemars(transform = field::immutable)]
//!     #[schemars(transform = field::rule("self != 22").message("port 22 is reserved"))]
//!     port: u16,
//! }
//!
//! #[derive(JsonSchema)]
//! struct Gateway {
//!     #[schemars(transform = field::keyed(["name"]))]
//!     listeners: Vec<Listener>,
//! }
//!
//! let listeners = &crdgen_core::schema::of::<Gateway>().schema["properties"]["listeners"];
//! assert_eq!(listeners["x-kubernetes-list-type"], "map");
//! assert_eq!(listeners["items"]["properties"]["port"]["x-kubernetes-validations"][0]["rule"], "self == oldSelf");
//! ```

use std::ops::{Bound, RangeBounds};

use schemars::Schema;
use schemars::transform::Transform;
use serde_json::{Map, Value, json};

use crate::crd::{LIST_KEYS, LIST_TYPE, MAP_TYPE, VALIDATIONS};

pub(super) const ATOMIC_LISTS: &str = "x-crdgen-atomic-lists";
pub(super) const EXACTLY_ONE_OF: &str = "x-crdgen-exactly-one-of";
pub(super) const IMMUTABLE: &str = "x-crdgen-immutable";
pub(super) const LENGTH: &str = "x-crdgen-length";
pub(super) const MISTAKE: &str = "x-crdgen-mistake";
pub(super) const NO_DEFAULT: &str = "x-crdgen-no-default";
pub(super) const OPAQUE: &str = "x-crdgen-opaque";
pub(super) const TYPELESS: &str = "x-crdgen-typeless";

/// Makes a list of structs merge by these fields, which no two items may share. A key without a default is required.
///
/// ```
/// # use crdgen_core::{field, schema};
/// # #[derive(schemars::JsonSchema)]
/// # struct User { name: String }
/// #[derive(schemars::JsonSchema)]
/// struct Users(#[schemars(transform = field::keyed(["name"]))] Vec<User>);
///
/// assert_eq!(schema::of::<Users>().schema["x-kubernetes-list-map-keys"][0], "name");
/// ```
pub fn keyed<const N: usize>(keys: [&str; N]) -> impl Transform {
    move |schema: &mut Schema| {
        schema.insert(LIST_TYPE.into(), "map".into());
        schema.insert(LIST_KEYS.into(), keys[..].into());
    }
}

/// Makes a list of scalars merge as a set, and refuse repeats. For structs there is [`keyed`].
///
/// ```
/// # use crdgen_core::{field, schema};
/// #[derive(schemars::JsonSchema)]
/// struct Zones(#[schemars(transform = field::set)] Vec<String>);
///
/// assert_eq!(schema::of::<Zones>().schema["x-kubernetes-list-type"], "set");
/// ```
pub fn set(schema: &mut Schema) {
    schema.insert(LIST_TYPE.into(), "set".into());
}

/// Makes server-side apply replace a list, map or struct whole, and give it to one manager.
///
/// ```
/// # use crdgen_core::{field, schema};
/// # use std::collections::BTreeMap;
/// #[derive(schemars::JsonSchema)]
/// struct Selector(#[schemars(transform = field::atomic)] BTreeMap<String, String>);
///
/// assert_eq!(schema::of::<Selector>().schema["x-kubernetes-map-type"], "atomic");
/// ```
pub fn atomic(schema: &mut Schema) {
    schema.insert(LIST_TYPE.into(), "atomic".into());
    schema.insert(MAP_TYPE.into(), "atomic".into());
}

/// Makes every list in a Kubernetes type atomic, at any depth, so that an item may repeat. A pod allows two `env` entries
/// of one name, which a keyed list refuses.
///
/// ```
/// # use crdgen_core::{field, schema};
/// # #[derive(schemars::JsonSchema)]
/// # #[schemars(rename = "io.k8s.api.core.v1.Container")]
/// # struct Container { env: Vec<EnvVar> }
/// # #[derive(schemars::JsonSchema)]
/// # struct EnvVar { name: String }
/// #[derive(schemars::JsonSchema)]
/// struct Sidecar(#[schemars(transform = field::atomic_lists)] Container);
///
/// assert_eq!(schema::of::<Sidecar>().schema["properties"]["env"]["x-kubernetes-list-type"], "atomic");
/// ```
pub fn atomic_lists(schema: &mut Schema) {
    schema.insert(ATOMIC_LISTS.into(), true.into());
}

/// Bounds the number of a map's entries, a list's items or a string's characters. schemars ignores its own `length` on a
/// map.
///
/// ```
/// # use crdgen_core::{field, schema};
/// # use std::collections::BTreeMap;
/// #[derive(schemars::JsonSchema)]
/// struct Labels(#[schemars(transform = field::length(1..=16))] BTreeMap<String, String>);
///
/// assert_eq!(schema::of::<Labels>().schema["maxProperties"], 16);
/// ```
pub fn length(range: impl RangeBounds<usize>) -> impl Transform {
    let min = match range.start_bound() {
        Bound::Included(min) => Some(*min),
        Bound::Excluded(below) => Some(below.saturating_add(1)),
        Bound::Unbounded => None,
    };
    let max = match range.end_bound() {
        Bound::Included(max) => Some(*max),
        Bound::Excluded(above) => Some(above.saturating_sub(1)),
        Bound::Unbounded => None,
    };
    move |schema: &mut Schema| {
        schema.insert(LENGTH.into(), json!({"min": min, "max": max}));
    }
}

/// Keeps serde's default out of the schema, so that the server does not write it into stored objects, and a later release
/// of the operator can change it for them all. That goes for every default under the field too, at this use of its type.
///
/// ```
/// # use crdgen_core::{field, schema};
/// #[derive(schemars::JsonSchema)]
/// struct Agent {
///     #[serde(default)]
///     #[schemars(transform = field::no_default)]
///     image: String,
/// }
///
/// assert_eq!(schema::of::<Agent>().schema["properties"]["image"], serde_json::json!({"type": "string"}));
/// ```
pub fn no_default(schema: &mut Schema) {
    schema.insert(NO_DEFAULT.into(), true.into());
}

/// Writes a value's schema without `type`. The server still checks the value, and Terraform passes it through as it is,
/// which spares it the provider's faults with maps of structs. A `Quantity` in it takes a bare fraction.
///
/// The price is that rules, defaults and list keys do not work inside it, server-side apply does not report a misspelt
/// field there, and providers up to 2.32 replace the whole resource when the value changes.
///
/// ```
/// # use crdgen_core::{field, schema};
/// # use std::collections::BTreeMap;
/// # #[derive(schemars::JsonSchema)]
/// # struct Pool { size: Option<u8> }
/// #[derive(schemars::JsonSchema)]
/// struct Pools(#[schemars(transform = field::typeless)] BTreeMap<String, Pool>);
///
/// let pools = schema::of::<Pools>().schema;
/// assert_eq!(pools.get("type"), None);
/// assert_eq!(pools["additionalProperties"]["type"], "object");
/// ```
pub fn typeless(schema: &mut Schema) {
    schema.insert(TYPELESS.into(), true.into());
}

/// Refuses to change or remove a value once it is set, or to remove a struct around it. Inside a list, that list must be
/// [`keyed`], and a whole item may still be removed.
///
/// ```
/// # use crdgen_core::{field, schema};
/// #[derive(schemars::JsonSchema)]
/// struct Volume {
///     #[schemars(transform = field::immutable)]
///     class: Option<String>,
/// }
///
/// let rule = &schema::of::<Volume>().schema["x-kubernetes-validations"][0];
/// assert_eq!(rule["message"], "class cannot be removed once set");
/// ```
pub fn immutable(schema: &mut Schema) {
    schema.insert(IMMUTABLE.into(), true.into());
}

/// Keeps a value as it is and checks only its JSON type. That makes a CRD smaller, and lets in values that the operator
/// cannot read.
///
/// ```
/// # use crdgen_core::{field, schema};
/// #[derive(schemars::JsonSchema)]
/// #[schemars(transform = field::opaque)]
/// struct Template {
///     image: String,
/// }
///
/// let expected = serde_json::json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
/// assert_eq!(schema::of::<Template>().schema, expected);
/// ```
pub fn opaque(schema: &mut Schema) {
    schema.insert(OPAQUE.into(), true.into());
}

/// Makes a struct, or an enum's struct variant, have exactly one of these fields. A null counts as not set.
///
/// ```
/// # use crdgen_core::{field, schema};
/// #[derive(schemars::JsonSchema)]
/// #[schemars(transform = field::exactly_one_of(["url", "secret"]))]
/// struct Source {
///     url: Option<String>,
///     secret: Option<String>,
/// }
///
/// assert_eq!(schema::of::<Source>().schema["description"], "Set exactly one of `url`, `secret`.");
/// ```
pub fn exactly_one_of<const N: usize>(fields: [&str; N]) -> impl Transform {
    move |schema: &mut Schema| {
        let missing = |schema: &Value| fields.into_iter().find(|name| schema["properties"].get(name).is_none());
        let Some(unknown) = missing(schema.as_value()).filter(|_| schema.get("properties").is_some()) else {
            return add(schema, json!({EXACTLY_ONE_OF: fields[..]}));
        };
        // An externally or adjacently tagged variant has its fields one level down.
        let members = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
        match members.filter(|member| missing(member).is_none()).find_map(|member| member.try_into().ok()) {
            Some(content) => add(content, json!({EXACTLY_ONE_OF: fields[..]})),
            None => {
                add(schema, json!({MISTAKE: format!("`exactly_one_of` names `{unknown}`, which is no field here")}))
            }
        }
    }
}

/// A CEL rule. On or inside an enum's variant, it applies under that variant only.
///
/// ```
/// # use crdgen_core::{field, schema};
/// #[derive(schemars::JsonSchema)]
/// #[schemars(transform = field::rule("self.min <= self.max").message("is below min").field_path(".max"))]
/// struct Range {
///     min: i32,
///     max: i32,
/// }
///
/// assert_eq!(schema::of::<Range>().schema["x-kubernetes-validations"][0]["fieldPath"], ".max");
/// ```
pub fn rule(expression: &str) -> Rule {
    Rule(Map::new()).with("rule", expression)
}

/// What [`rule`] returns.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule(Map<String, Value>);

impl Rule {
    /// What a refusal says.
    pub fn message(self, message: &str) -> Self {
        self.with("message", message)
    }

    /// A CEL expression for what a refusal says.
    pub fn message_expression(self, expression: &str) -> Self {
        self.with("messageExpression", expression)
    }

    /// The reason of a refusal, such as `FieldValueForbidden`.
    pub fn reason(self, reason: &str) -> Self {
        self.with("reason", reason)
    }

    /// The field that a refusal names, such as `.max`.
    pub fn field_path(self, path: &str) -> Self {
        self.with("fieldPath", path)
    }

    /// Runs the rule on creation too, with `oldSelf` as an optional.
    pub fn optional_old_self(self) -> Self {
        self.with("optionalOldSelf", true)
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }
}

impl Transform for Rule {
    fn transform(&mut self, schema: &mut Schema) {
        add(schema, json!({VALIDATIONS: [self.0]}));
    }
}

/// Adds keywords under `allOf`. When schemars flattens two structs it joins that list, but keeps only one of most keys.
fn add(schema: &mut Schema, keywords: Value) {
    if let Value::Array(parts) = schema.ensure_object().entry("allOf").or_insert(json!([])) {
        parts.push(keywords);
    }
}
