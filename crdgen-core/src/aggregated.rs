//! Schemas for the `/openapi/v2` document of an aggregated API server.
//!
//! The cluster merges that document into its own, and Terraform and kubectl parse the whole. One keyword that they
//! cannot read stops every Terraform plan in the cluster, whatever it manages. These functions give a type's schema in
//! the subset that both read. It describes the type; refusing bad objects is left to your server.

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use crate::crd::text::is_harmful;
use crate::crd::{SchemaPath, walk_mut};

/// The schema keywords of OpenAPI v2 that a structural schema can have, apart from sizes and extensions.
const KEYWORDS: [&str; 18] = [
    "additionalProperties",
    "default",
    "description",
    "enum",
    "example",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "items",
    "maximum",
    "minimum",
    "multipleOf",
    "pattern",
    "properties",
    "required",
    "title",
    "type",
    "uniqueItems",
];

/// Keywords that Terraform reads as unsigned integers.
const SIZES: [&str; 6] = ["maxItems", "maxLength", "maxProperties", "minItems", "minLength", "minProperties"];

/// The schema of `T`, to put under `definitions`. It has no `$ref`.
///
/// ```
/// use serde_json::json;
///
/// let schema = crdgen_core::aggregated::schema::<Vec<(String, bool)>>();
/// assert_eq!(schema["type"], "array");
/// assert_eq!(schema["items"]["items"]["x-kubernetes-preserve-unknown-fields"], true);
/// assert_eq!(crdgen_core::aggregated::schema::<Option<String>>(), json!({"type": "string"}));
/// ```
pub fn schema<T: JsonSchema + ?Sized>() -> Value {
    let mut schema = crate::schema::of::<T>().schema;
    walk_mut(&mut schema, &SchemaPath::root(), &mut |keywords, _| to_v2(keywords));
    schema
}

/// The schema of a whole object. It has `apiVersion`, `kind` and `metadata`, and the extension by which clients find the
/// definition of a kind.
///
/// ```
/// #[derive(schemars::JsonSchema)]
/// struct Probe {
///     ports: Vec<u16>,
/// }
///
/// let probe = crdgen_core::aggregated::resource::<Probe>("example.com", "v1", "Probe");
/// assert_eq!(probe["x-kubernetes-group-version-kind"][0]["kind"], "Probe");
/// let document = serde_json::json!({
///     "swagger": "2.0",
///     "info": {"title": "probes", "version": "1"},
///     "paths": {},
///     "definitions": {"com.example.v1.Probe": probe},
/// });
/// ```
pub fn resource<T: JsonSchema + ?Sized>(group: &str, version: &str, kind: &str) -> Value {
    let mut schema = schema::<T>();
    if let Value::Object(keywords) = &mut schema {
        keywords.remove("x-kubernetes-embedded-resource");
        // Declared fields would make clients refuse the others of an open object.
        if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
            for (name, kind) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
                properties.entry(name).or_insert_with(|| json!({"type": kind}));
            }
        }
        keywords.insert("type".into(), "object".into());
        let identity = json!([{"group": group, "version": version, "kind": kind}]);
        keywords.insert("x-kubernetes-group-version-kind".into(), identity);
    }
    schema
}

fn to_v2(keywords: &mut Map<String, Value>) {
    // `Option<enum>` keeps its values in a junctor for the sake of null, which v2 cannot express anyway.
    let lone_branch = keywords.get("anyOf").and_then(Value::as_array).filter(|branches| branches.len() == 1);
    let mut branches = lone_branch.into_iter().chain(keywords.get("allOf").and_then(Value::as_array)).flatten();
    if let Some(values) = branches.find_map(|branch| branch.get("enum")).cloned() {
        keywords.entry("enum").or_insert(values);
    }
    open_up(keywords);
    unrequire_nullable(keywords);
    if keywords.get("type").is_some_and(|kind| kind == "array") {
        keywords.entry("items").or_insert(json!({}));
    }
    keywords.retain(|keyword, value| match keyword.as_str() {
        "properties" | "items" | "additionalProperties" => true,
        size if SIZES.contains(&size) => value.is_u64(),
        other => (KEYWORDS.contains(&other) || other.starts_with("x-")) && !value.to_string().contains(is_harmful),
    });
}

/// Clients take `properties` to mean "an object with only these", and `items` to mean "a list".
fn open_up(keywords: &mut Map<String, Value>) {
    let preserves = keywords.get("x-kubernetes-preserve-unknown-fields").is_some_and(|flag| flag == true);
    if preserves || !keywords.contains_key("type") {
        for structure in ["properties", "required", "additionalProperties", "items"] {
            keywords.remove(structure);
        }
    }
}

/// kubectl takes a null for a missing field.
fn unrequire_nullable(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(mut required)) = keywords.remove("required") else { return };
    let properties = keywords.get("properties").unwrap_or(&Value::Null);
    required.retain(|name| name.as_str().is_some_and(|name| properties[name]["nullable"] != true));
    if !required.is_empty() {
        keywords.insert("required".into(), required.into());
    }
}
