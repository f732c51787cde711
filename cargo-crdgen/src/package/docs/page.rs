//! The page of one CRD.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{example, kinds, phrases};
use crate::markdown::{code, inline, prose};
use crdgen_core::crd::Located;
use crdgen_core::crd::{RESOURCE_FIELDS, strings};

pub fn render(crd: &Value, versions: &[Located<'_>]) -> String {
    let (spec, names) = (&crd["spec"], &crd["spec"]["names"]);
    let kind = names["kind"].as_str().unwrap_or_default();
    let mut page = Page::default();
    page.heading(1, kind);
    page.text += "\n";
    for (label, values) in [
        ("Group", &spec["group"]),
        ("Scope", &spec["scope"]),
        ("Plural", &names["plural"]),
        ("Short names", &names["shortNames"]),
        ("Categories", &names["categories"]),
    ] {
        let values: Vec<String> = strings(values).chain(values.as_str()).map(code).collect();
        if !values.is_empty() {
            page.text += &format!("- **{label}:** {}\n", values.join(", "));
        }
    }
    versions.iter().for_each(|version| page.version(crd, version));
    page.text
}

#[derive(Default)]
struct Page<'a> {
    text: String,
    anchors: HashSet<String>,
    /// The anchor of each object of the current version, by its fields. One that is used twice is described once.
    described: HashMap<String, String>,
    /// Objects that a row links to, with their names and anchors.
    pending: Vec<(String, String, &'a Value)>,
}

impl<'a> Page<'a> {
    fn heading(&mut self, level: usize, title: &str) {
        self.text += &format!("{} {}\n", "#".repeat(level), inline(title));
    }

    fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.text += &format!("\n{markdown}\n");
        }
    }

    fn version(&mut self, crd: &Value, version: &Located<'a>) {
        let name = version.text("name").unwrap_or_default();
        let root = &version.value["schema"]["openAPIV3Schema"];
        self.text += "\n";
        self.heading(2, name);
        if version.flag("deprecated") {
            self.paragraph(
                format!("**Deprecated.** {}", inline(version.text("deprecationWarning").unwrap_or_default()))
                    .trim_end(),
            );
        }
        self.paragraph(&prose(root["description"].as_str().unwrap_or_default()));
        self.paragraph(&example::block(crd, name, root));

        let subresources = Located::root(&version.value["subresources"]).members().map(|(name, _)| name).collect();
        let column = |list: &str, key: &str| version.list(list).filter_map(|entry| entry.text(key)).collect();
        let facts: [(&str, Vec<&str>); 3] = [
            ("Subresources", subresources),
            ("Columns", column("additionalPrinterColumns", "name")),
            ("Field selectors", column("selectableFields", "jsonPath")),
        ];
        let line = |(label, values): (&str, Vec<&str>)| {
            format!("- **{label}:** {}", Vec::from_iter(values.into_iter().map(code)).join(", "))
        };
        self.paragraph(
            &Vec::from_iter(facts.into_iter().filter(|(_, values)| !values.is_empty()).map(line)).join("\n"),
        );

        self.described.clear();
        self.paragraph(&phrases::limits(root).join("<br>"));
        self.object(name, "", root);
        while let Some((field, anchor, schema)) = self.pending.pop() {
            self.text += &format!("\n<a id=\"{anchor}\"></a>\n\n### {}\n", code(&field));
            self.object(name, &field, schema);
        }
    }

    /// The table of the object at `field`, and what is demanded of its fields together.
    fn object(&mut self, version: &str, field: &str, schema: &'a Value) {
        let required: HashSet<&str> = strings(&schema["required"]).collect();
        let mut properties: Vec<(&str, Located<'a>)> = Located::root(&schema["properties"]).members().collect();
        properties.retain(|(name, _)| !field.is_empty() || !RESOURCE_FIELDS.contains(name));
        properties.sort_by_key(|(name, _)| !required.contains(name));
        if !properties.is_empty() {
            self.text += "\n| Field | Type | Description |\n|---|---|---|\n";
        }
        let first_child = self.pending.len();
        for (name, Located { value: property, .. }) in properties {
            let path = if field.is_empty() { name.to_owned() } else { format!("{field}.{name}") };
            let kind = self.type_of(version, path, property);
            let need = if required.contains(name) && property["default"].is_null() { "<br>**required**" } else { "" };
            let mut about = vec![prose(property["description"].as_str().unwrap_or_default())];
            about.retain(|text| !text.is_empty());
            about.extend(phrases::limits(property));
            self.text += &format!("| {}{need} | {kind} | {} |\n", code(name), about.join("<br>"));
        }
        // They are taken from the end, and should come in the order of the rows.
        self.pending[first_child..].reverse();
        let conditions: Vec<String> = phrases::conditions(schema).into_iter().map(|text| format!("- {text}")).collect();
        self.paragraph(&conditions.join("\n"));
    }

    /// The type of the value at `field`, with a link to the object in it.
    fn type_of(&mut self, version: &str, field: String, schema: &'a Value) -> String {
        let (mut linked, mut plain) = (Vec::new(), kinds::of(schema));
        if schema["items"].is_object() {
            linked.push(format!("list of {}", self.type_of(version, format!("{field}[*]"), &schema["items"])));
            plain.retain(|kind| *kind != "array");
        }
        let values = &schema["additionalProperties"];
        if values.is_object() {
            linked.push(format!("map of {}", self.type_of(version, format!("{field}.*"), values)));
        }
        if schema["properties"].is_object() {
            linked.push(format!("[object](#{})", self.anchor(version, field, schema)));
        }
        plain.retain(|kind| *kind != "object" || !(values.is_object() || schema["properties"].is_object()));
        let all: Vec<String> = plain.into_iter().map(|kind| phrases::plain_type(schema, kind)).chain(linked).collect();
        if all.is_empty() { "any".to_owned() } else { all.join(" or ") }
    }

    fn anchor(&mut self, version: &str, field: String, schema: &'a Value) -> String {
        let mut identity = Value::from_iter(
            ["properties", "required", "allOf", "anyOf", "oneOf", "not"].map(|keyword| schema[keyword].clone()),
        );
        identity.sort_all_objects();
        let entry = self.described.entry(identity.to_string()).or_insert_with(|| {
            let title = format!("{version} {field}").to_ascii_lowercase();
            let words: Vec<&str> =
                title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let mut anchor = words.join("-");
            if self.anchors.contains(&anchor) {
                anchor = format!("{anchor}_{}", self.anchors.len());
            }
            self.anchors.insert(anchor.clone());
            self.pending.push((field, anchor.clone(), schema));
            anchor
        });
        entry.clone()
    }
}
