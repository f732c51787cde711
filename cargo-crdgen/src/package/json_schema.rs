//! A JSON Schema for each served version, which refuses what the server refuses under strict validation, CEL aside.

use serde_json::{Map, Value, json};

use super::input::{Crds, file_name};
use super::{Error, File, Kind};
use crdgen_core::crd::KubeVersion;
use crdgen_core::crd::{EMBEDDED, INT_OR_STRING, LIST_TYPE, PRESERVE, member_schema, strings};
use crdgen_core::server::{self};

/// Draft 7 is the newest that the YAML language server reads in full.
const DIALECT: &str = "http://json-schema.org/draft-07/schema#";

/// Keywords that mean the same in both languages.
const SHARED: [&str; 11] = [
    "default",
    "description",
    "maxItems",
    "maxLength",
    "maxProperties",
    "minItems",
    "minLength",
    "minProperties",
    "multipleOf",
    "pattern",
    "title",
];

/// Formats that mean the same in both. `duration` and `uri`, for two, do not.
const SHARED_FORMATS: [&str; 4] = ["date", "date-time", "ipv4", "ipv6"];

pub(super) fn schemas(crds: &Crds) -> Result<Vec<File>, Error> {
    let mut files = Vec::new();
    for crd in crds.values() {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (group, kind) = (text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["kind"]));
        for version in crdgen_core::crd::Crd::new(crd)
            .versions()
            .map(crdgen_core::crd::Version::located)
            .filter(|version| version.flag("served"))
        {
            let name = version.text("name").unwrap_or_default();
            let path = format!(
                "{}/{}_{}.json",
                file_name("group", &group)?,
                file_name("kind", &kind.to_lowercase())?,
                file_name("version", name)?
            );
            let mut root = version.value["schema"]["openAPIV3Schema"].as_object().cloned().unwrap_or_default();
            root.insert(EMBEDDED.into(), true.into());
            let mut schema = structural(&root.into(), false);
            schema["properties"]["apiVersion"]["const"] = format!("{group}/{name}").into();
            schema["properties"]["kind"]["const"] = kind.as_str().into();
            schema["$schema"] = DIALECT.into();
            schema["$comment"] = Kind::JsonSchema.mark(&path).into();
            schema.sort_all_objects();
            files.push(File { path, contents: format!("{schema:#}\n").into_bytes() });
        }
    }
    Ok(files)
}

/// A schema that declares a value. `in_preserving_list` says that it is an item of a list that keeps unknown fields.
fn structural(schema: &Value, in_preserving_list: bool) -> Value {
    let mut out = checks(schema, schema);
    let mut types: Vec<&str> = match schema[INT_OR_STRING] == true {
        true => vec!["integer", "string"],
        false => schema["type"].as_str().into_iter().collect(),
    };
    if !types.is_empty() && schema["nullable"] == true {
        types.push("null");
    }
    if !types.is_empty() {
        out.insert("type".into(), if let [only] = types[..] { only.into() } else { types.into() });
    }

    let preserves = in_preserving_list || schema[PRESERVE] == true;
    let mut properties = children(schema, |_, property| structural(property, false));
    if schema[EMBEDDED] == true {
        for (name, kind) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            properties.entry(name).or_insert_with(|| json!({"type": kind}));
        }
        if let Some(metadata) = properties["metadata"].as_object_mut() {
            metadata.remove("additionalProperties");
        }
        let mut required: Vec<&str> = strings(&schema["required"]).chain(["apiVersion", "kind"]).collect();
        required.retain(|name| !has_default(schema, name));
        required.sort_unstable();
        required.dedup();
        out.insert("required".into(), required.into());
    }
    if !properties.is_empty() {
        out.insert("properties".into(), properties.into());
    }
    match &schema["additionalProperties"] {
        values @ Value::Object(_) => _ = out.insert("additionalProperties".into(), structural(values, false)),
        Value::Null if !preserves && schema["type"] == "object" => {
            _ = out.insert("additionalProperties".into(), false.into())
        }
        _ => {}
    }
    if schema["items"].is_object() {
        out.insert("items".into(), structural(&schema["items"], preserves));
    }
    if matches!(schema[LIST_TYPE].as_str(), Some("set" | "map")) {
        out.insert("uniqueItems".into(), true.into());
    }
    if let Some(example) = schema.get("example") {
        out.insert("examples".into(), json!([example]));
    }
    out.into()
}

/// A schema inside `allOf`, `anyOf`, `oneOf` or `not`, for the value that `declared` declares.
fn branch(schema: &Value, declared: &Value) -> Value {
    let mut out = checks(schema, declared);
    let properties =
        children(schema, |name, property| branch(property, member_schema(declared, name).unwrap_or(&Value::Null)));
    // The server checks a default in place of a field that is left out. If that fails, the field must be given.
    let mut names: Vec<&String> = properties.keys().collect();
    names.sort_unstable();
    for name in names.into_iter().filter(|name| has_default(declared, name)) {
        let default = &declared["properties"][name]["default"];
        if !server::validate(&schema["properties"][name], default, KubeVersion::default()).is_empty()
            && let Some(required) = out.entry("required").or_insert(json!([])).as_array_mut()
        {
            required.push(name.as_str().into());
        }
    }
    if !properties.is_empty() {
        out.insert("properties".into(), properties.into());
    }
    if schema["items"].is_object() {
        out.insert("items".into(), branch(&schema["items"], &declared["items"]));
    }
    out.extend(["type", "additionalProperties"].into_iter().filter_map(|keyword| copy(schema, keyword)));
    out.into()
}

/// What both sorts of schema say of the value itself.
fn checks(schema: &Value, declared: &Value) -> Map<String, Value> {
    let mut out: Map<String, Value> = SHARED.into_iter().filter_map(|keyword| copy(schema, keyword)).collect();
    out.extend(copy(schema, "format").filter(|(_, format)| SHARED_FORMATS.iter().any(|shared| format == shared)));
    for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        let keyword = if schema[exclusive] == true { exclusive } else { bound };
        out.extend(schema.get(bound).map(|limit| (keyword.to_owned(), limit.clone())));
    }
    if let Some(values) = schema["enum"].as_array() {
        out.insert("enum".into(), values.iter().filter(|value| !value.is_null()).cloned().collect());
    }
    let required: Vec<&str> = strings(&schema["required"]).filter(|name| !has_default(declared, name)).collect();
    if !required.is_empty() {
        out.insert("required".into(), required.into());
    }

    let mut junctors = Map::new();
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let branches = schema[keyword].as_array().map(|all| all.iter().map(|one| branch(one, declared)).collect());
        junctors.extend(branches.map(|branches| (keyword.to_owned(), branches)));
    }
    junctors.extend(schema.get("not").map(|inner| ("not".to_owned(), branch(inner, declared))));
    // The server lets a null past every junctor.
    if !junctors.is_empty() && declared["nullable"] == true {
        out.insert("anyOf".into(), json!([{"type": "null"}, junctors]));
    } else {
        out.extend(junctors);
    }
    out
}

fn children(schema: &Value, translate: impl Fn(&str, &Value) -> Value) -> Map<String, Value> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.map(|(name, property)| (name.clone(), translate(name, property))).collect()
}

fn copy(schema: &Value, keyword: &str) -> Option<(String, Value)> {
    Some((keyword.to_owned(), schema.get(keyword)?.clone()))
}

fn has_default(object: &Value, name: &str) -> bool {
    !object["properties"][name]["default"].is_null()
}
