//! What the server asks of the schema of a whole object, beyond what it asks of any schema.

use serde_json::{Map, Value, json};

use crate::crd::{EMBEDDED, MAP_TYPE, PRESERVE, SchemaPath};
use crate::schema::Note;

/// Keywords that the root may not have beside a status subresource, since the server checks `status` on its own.
const NOT_BESIDE_STATUS: [&str; 8] =
    ["allOf", "anyOf", "oneOf", "not", "enum", "minProperties", "maxProperties", MAP_TYPE];

/// The fields of `metadata` that a CRD may constrain.
const METADATA_FIELDS: [&str; 2] = ["name", "generateName"];

/// The schema for `schema = "disabled"`. It names its fields because Terraform replaces, on every update, an object
/// whose root has none.
pub(super) fn open(has_status: bool) -> Value {
    let mut schema = json!({"type": "object", PRESERVE: true, "properties": {"spec": {PRESERVE: true}}});
    if has_status {
        schema["properties"]["status"] = json!({PRESERVE: true});
    }
    schema
}

/// Makes `schema` describe a whole object inside another. Without the marker, the server would prune its metadata.
pub(super) fn embed(schema: &mut Map<String, Value>) {
    schema.insert(EMBEDDED.into(), true.into());
    if let Value::Array(required) = schema.entry("required").or_insert_with(|| json!([])) {
        required.push("metadata".into());
    }
}

/// Makes a structural schema fit to be a root. A plain `spec` and `status` need none of this; the fields that `no_spec`
/// or a manual schema put at the root may.
pub(super) fn conform(schema: &mut Value, has_status: bool) -> Vec<Note> {
    if !schema.is_object() {
        *schema = open(has_status);
    }
    let Value::Object(root) = schema else { return Vec::new() };
    let mut notes = Vec::new();
    let mut note = |message: String| notes.push(Note { path: SchemaPath::root(), message, declared: false });

    root.insert("type".into(), "object".into());
    for meaningless in ["nullable", "default", EMBEDDED] {
        root.remove(meaningless);
    }
    if root.remove("additionalProperties").is_some_and(|values| values != false) {
        root.insert(PRESERVE.into(), true.into());
        note("the root of an object cannot be a map, so further fields there are kept but not checked".into());
    }
    for keyword in NOT_BESIDE_STATUS.into_iter().filter(|_| has_status) {
        if root.remove(keyword).is_some() {
            note(format!("the server allows no `{keyword}` at the root beside a status, so it is left out"));
        }
    }
    if let Some(metadata) = root.get_mut("properties").and_then(|properties| properties.get_mut("metadata")) {
        let mut allowed = json!({"type": "object"});
        for name in METADATA_FIELDS {
            if let Some(field) = metadata["properties"].get(name) {
                allowed["properties"][name] = field.clone();
            }
        }
        *metadata = allowed;
    }
    notes
}
