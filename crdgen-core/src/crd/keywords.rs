//! The names of the Kubernetes extensions to a schema.

use serde_json::Value;

/// Keeps fields that the schema does not declare.
pub const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
/// Marks an object that has its own `apiVersion`, `kind` and `metadata`.
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
/// Admits an integer or a string.
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
/// How a list is merged.
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
/// The fields that identify an item of a keyed list.
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
/// How an object is merged.
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
/// CEL rules.
pub const VALIDATIONS: &str = "x-kubernetes-validations";

/// The fields that every resource has, whatever its schema says.
pub const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// `object[name]`. A schema has few keywords and few of one length, so going through them is quicker than a search.
pub(super) fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    match object {
        Value::Object(members) if members.len() <= 8 => {
            members.iter().find(|(own, _)| *own == name).map_or(&Value::Null, |(_, value)| value)
        }
        other => &other[name],
    }
}

/// The strings of a list such as `required`. The server reads a null in one as the empty string.
pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().map(|item| item.as_str().unwrap_or_default())
}

/// The items of `list`. Anything but a list has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
