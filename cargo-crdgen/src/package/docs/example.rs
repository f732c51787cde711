//! A manifest to start from: the required fields, with placeholders.

use serde_json::{Map, Value, json};

use super::kinds;
use crate::document::to_yaml;
use crdgen_core::crd::KubeVersion;
use crdgen_core::crd::{member_schema, strings};
use crdgen_core::server::validate;

/// The most items that a list is given, whatever its `minItems`, and the depth at which values are left empty.
const MAX_ITEMS: u64 = 3;
const MAX_DEPTH: usize = 8;

/// A fenced block of YAML.
pub fn block(crd: &Value, version: &str, root: &Value) -> String {
    let (group, kind) = (crd["spec"]["group"].as_str().unwrap_or_default(), &crd["spec"]["names"]["kind"]);
    let mut manifest = object(root, 0);
    manifest.extend([
        ("apiVersion".to_owned(), format!("{group}/{version}").into()),
        ("kind".to_owned(), kind.clone()),
        ("metadata".to_owned(), json!({"name": "example"})),
    ]);
    if let Some(spec) = root["properties"].get("spec") {
        manifest.insert("spec".to_owned(), placeholder(spec, 0));
    }
    let yaml = to_yaml(&manifest.into());
    let longest_run = yaml.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}yaml\n{yaml}{fence}")
}

fn placeholder(schema: &Value, depth: usize) -> Value {
    let given = [
        &schema["example"],
        &schema["default"],
        &schema["enum"][0],
        &schema["allOf"][0]["enum"][0],
        &schema["anyOf"][0]["enum"][0],
    ];
    if let Some(value) = given.into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    let kinds = kinds::of(schema);
    match kinds.first().copied() {
        _ if depth > MAX_DEPTH => json!({}),
        Some("boolean") => false.into(),
        Some("string") => format!("<{}>", schema["format"].as_str().unwrap_or("string")).into(),
        Some("integer" | "number") => number(schema),
        _ if schema["items"].is_object() || schema["minItems"].is_number() => {
            let count = schema["minItems"].as_u64().unwrap_or(1).clamp(1, MAX_ITEMS);
            vec![placeholder(&schema["items"], depth + count as usize); count as usize].into()
        }
        _ => object(schema, depth).into(),
    }
}

fn number(schema: &Value) -> Value {
    let tried = [&json!(1), &schema["minimum"], &schema["maximum"]];
    let is_valid = |value: &&Value| value.is_number() && validate(schema, value, KubeVersion::default()).is_empty();
    tried.into_iter().find(is_valid).cloned().unwrap_or(json!(1))
}

/// The required fields, and those of the first variant of each union.
fn object(schema: &Value, depth: usize) -> Map<String, Value> {
    let mut fields = Map::new();
    require(schema, schema, depth, &mut fields);
    fields
}

fn require(part: &Value, declared: &Value, depth: usize, fields: &mut Map<String, Value>) {
    for name in strings(&part["required"]).filter(|name| declared["properties"][*name]["default"].is_null()) {
        fields
            .entry(name)
            .or_insert_with(|| placeholder(member_schema(declared, name).unwrap_or(&Value::Null), depth + 1));
    }
    part["allOf"].as_array().into_iter().flatten().for_each(|part| require(part, declared, depth, fields));
    for branches in ["anyOf", "oneOf"].into_iter().filter_map(|keyword| part[keyword].as_array()) {
        let so_far = Value::from(fields.clone());
        let is_met = |branch: &Value| validate(branch, &so_far, KubeVersion::default()).is_empty();
        if !branches.iter().any(is_met)
            && let Some(first) =
                branches.iter().find(|branch| !branch["required"].is_null() || !branch["oneOf"].is_null())
        {
            require(first, declared, depth, fields);
        }
    }
}
