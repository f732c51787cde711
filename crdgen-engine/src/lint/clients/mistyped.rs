//! The places in a CRD that need a string and hold some other scalar.

use crdgen_core::crd::dropped::DATA_KEYWORDS;
use crdgen_core::crd::{Edge, JsonType, LIST_KEYS, Located, Schema, SchemaNode, VALIDATIONS, Version};
use serde_json::Value;

use crate::lint::CrdUnderCheck;

/// Keywords that hold a string, or a list of them.
const TEXT_KEYWORDS: [&str; 5] = ["description", "pattern", "required", "title", LIST_KEYS];

/// The booleans and numbers of `crd` that stand where a string belongs, and the nulls among a list of strings.
pub fn find<'a>(crd: &CrdUnderCheck<'a>) -> Vec<Located<'a>> {
    let mut found = Vec::new();
    let fields = |holder: Located<'a>, names: &'static [&str]| names.iter().filter_map(move |name| holder.get(name));
    let maps = [["metadata", "labels"], ["metadata", "annotations"], ["spec", "names"]];
    let members = maps.iter().filter_map(|map| crd.root.descend(map)).flat_map(|map| map.members());
    let columns = crd.versions().flat_map(Version::printer_columns);
    let rules = crd.schemas.with(VALIDATIONS).flat_map(|schema| schema.list(VALIDATIONS));
    let keywords = TEXT_KEYWORDS.iter().flat_map(|keyword| {
        let suspects = crd.schemas.with(keyword).filter(|schema| !is_text(&schema.value[*keyword]));
        suspects.filter_map(|schema| schema.get(keyword))
    });
    let texts = (members.map(|(_, member)| member))
        .chain(columns.flat_map(|column| fields(column, &["name", "description"])))
        .chain(rules.flat_map(|rule| fields(rule, &["rule", "message"])))
        .chain(keywords);
    for text in texts {
        found.extend(text.items().filter(|item| is_other_scalar(item.value) || item.value.is_null()));
        found.extend(Some(text).filter(|text| is_other_scalar(text.value)));
    }

    for keyword in DATA_KEYWORDS {
        for schema in crd.schemas.with(keyword).filter(|schema| !is_text(&schema.value[keyword])) {
            let (Some(data), typed) = (schema.get(keyword), structural(schema)) else { continue };
            if keyword == "enum" {
                found.extend(data.items().filter(|choice| choice.value.is_null() && typed.is(JsonType::String)));
                data.items().for_each(|choice| in_data(choice, typed, &mut found));
            } else {
                in_data(data, typed, &mut found);
            }
        }
    }
    found
}

fn is_text(value: &Value) -> bool {
    value.is_string() || value.as_array().is_some_and(|items| items.iter().all(Value::is_string))
}

fn is_other_scalar(value: &Value) -> bool {
    value.is_boolean() || value.is_number()
}

/// The schema outside all junctors that gives the type of what `schema` checks.
fn structural<'a>(schema: &SchemaNode<'a>) -> Schema<'a> {
    let Some(parent) = schema.parent().filter(|_| schema.in_junctor) else { return schema.schema };
    let outer = structural(parent);
    let inner = match schema.edge {
        Edge::Property(name) => outer.property(name),
        Edge::Items => outer.items(),
        Edge::Values => outer.values(),
        _ => Some(outer),
    };
    inner.unwrap_or(Schema::EMPTY)
}

fn in_data<'a>(data: Located<'a>, schema: Schema<'_>, found: &mut Vec<Located<'a>>) {
    for item in data.items() {
        in_data(item, schema.items().unwrap_or(Schema::EMPTY), found);
    }
    for (name, member) in data.members() {
        in_data(member, schema.member(name).unwrap_or(Schema::EMPTY), found);
    }
    let is_int_or_string = schema.is_int_or_string() || schema.format() == Some("int-or-string");
    let needs_text = if is_int_or_string { !data.value.is_i64() } else { schema.is(JsonType::String) };
    if needs_text && is_other_scalar(data.value) {
        found.push(data);
    }
}
