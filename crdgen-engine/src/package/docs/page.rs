//! The page of one CRD.

use std::collections::{HashMap, HashSet};

use crdgen_core::crd::{Crd, JsonType, RESOURCE_FIELDS, Version};

use super::outline::Outline;
use super::{conditions, example, json_types, kubernetes_types, phrases};
use crate::markdown::{code, inline, prose};

/// A heading gives a field's whole path up to this length, and then only its end.
const LONGEST_PATH: usize = 240;

pub fn render(crd: Crd<'_>, versions: &[Version<'_>]) -> String {
    let mut page = Page { text: format!("# {}\n", inline(crd.kind())), anchors: HashSet::new() };
    page.facts([
        ("Group", vec![crd.group()]),
        ("Scope", vec![if crd.is_namespaced() { "Namespaced" } else { "Cluster" }]),
        ("Plural", vec![crd.plural()]),
        ("Short names", crd.short_names().collect()),
        ("Categories", crd.categories().collect()),
    ]);
    versions.iter().for_each(|version| page.version(crd, *version));
    page.text
}

struct Page {
    text: String,
    anchors: HashSet<String>,
}

impl Page {
    fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.text += &format!("\n{markdown}\n");
        }
    }

    /// A list of the facts that have values.
    fn facts<const N: usize>(&mut self, facts: [(&str, Vec<&str>); N]) {
        let mut lines = Vec::new();
        for (label, values) in facts.into_iter().filter(|(_, values)| !values.is_empty()) {
            lines.push(format!("- **{label}:** {}", Vec::from_iter(values.into_iter().map(code)).join(", ")));
        }
        self.paragraph(&lines.join("\n"));
    }

    fn version(&mut self, crd: Crd<'_>, version: Version<'_>) {
        let root = version.schema();
        self.paragraph(&format!("## {}", inline(version.name())));
        if version.is_deprecated() {
            let warning = inline(version.deprecation_warning().unwrap_or_default());
            self.paragraph(format!("**Deprecated.** {warning}").trim_end());
        }
        self.paragraph(&prose(root.description().unwrap_or_default()));
        self.paragraph(&example::block(crd, version));
        let subresources = [("scale", version.scale().is_some()), ("status", version.has_status_subresource())];
        self.facts([
            ("Subresources", subresources.into_iter().filter(|(_, has)| *has).map(|(name, _)| name).collect()),
            ("Columns", version.printer_columns().filter_map(|column| column.text("name")).collect()),
            ("Field selectors", version.selectable_fields().collect()),
        ]);
        self.paragraph(&phrases::limits(root).join("<br>"));

        let outline = Outline::new(root);
        let mut tables = Tables { page: self, version: version.name(), anchor_of: HashMap::new(), pending: Vec::new() };
        tables.table("", &outline);
        while let Some(Section { field, anchor, object }) = tables.pending.pop() {
            tables.page.paragraph(&format!("<a id=\"{anchor}\"></a>\n\n### {}", code(&field)));
            tables.table(&field, object);
        }
    }
}

/// Writes the tables of one version.
struct Tables<'a> {
    page: &'a mut Page,
    version: &'a str,
    /// By [`Outline::table`], so that an object that is used twice is described once.
    anchor_of: HashMap<usize, String>,
    /// The objects that a row links to and that have no table yet, the next one last.
    pending: Vec<Section<'a>>,
}

struct Section<'a> {
    field: String,
    anchor: String,
    object: &'a Outline<'a>,
}

impl<'a> Tables<'a> {
    /// The table of the object at `field`, and what is demanded of its fields together.
    fn table(&mut self, field: &str, object: &'a Outline<'a>) {
        let required: HashSet<&str> = object.schema.required().collect();
        let mut rows: Vec<&(&str, Outline<'a>)> = object.fields.iter().collect();
        rows.retain(|(name, _)| !field.is_empty() || !RESOURCE_FIELDS.contains(name));
        rows.sort_by_key(|(name, _)| !required.contains(name));
        if !rows.is_empty() {
            self.page.text += "\n| Field | Type | Description |\n|---|---|---|\n";
        }
        let first_child = self.pending.len();
        for (name, value) in rows {
            let path = if field.is_empty() { (*name).to_owned() } else { format!("{field}.{name}") };
            let json_type = self.type_of(shortened(path), value);
            let need =
                if required.contains(name) && value.schema.default().is_none() { "<br>**required**" } else { "" };
            let mut about = Vec::from_iter(value.schema.description().map(prose));
            about.extend(phrases::limits(value.schema));
            self.page.text += &format!("| {}{need} | {json_type} | {} |\n", code(name), about.join("<br>"));
        }
        self.pending[first_child..].reverse();
        let conditions = conditions::sentences(object.schema).into_iter().map(|sentence| format!("- {sentence}"));
        self.page.paragraph(&Vec::from_iter(conditions).join("\n"));
    }

    /// The type of the value at `field`, with a link to the object in it.
    fn type_of(&mut self, field: String, value: &'a Outline<'a>) -> String {
        if kubernetes_types::is_quantity(value.schema) {
            return format!("[quantity]({})", kubernetes_types::QUANTITY_PAGE);
        }
        let (mut plain, mut linked) = (json_types::of(value.schema), Vec::new());
        if let Some(items) = &value.items {
            linked.push(format!("list of {}", self.type_of(format!("{field}[*]"), items)));
            plain.retain(|json_type| *json_type != JsonType::Array);
        }
        if let Some(values) = &value.values {
            linked.push(format!("map of {}", self.type_of(format!("{field}.*"), values)));
        }
        if value.schema.has_properties() {
            linked.push(self.link(field, value));
        }
        if value.values.is_some() || value.schema.has_properties() {
            plain.retain(|json_type| *json_type != JsonType::Object);
        }
        let all: Vec<String> =
            plain.into_iter().map(|it| phrases::plain_type(value.schema, it)).chain(linked).collect();
        if all.is_empty() { "any".to_owned() } else { all.join(" or ") }
    }

    fn link(&mut self, field: String, object: &'a Outline<'a>) -> String {
        let name = field.rsplit('.').next().unwrap_or_default();
        if let Some(known) = kubernetes_types::recognise(object.schema, name) {
            return format!("[{}]({})", known.name, known.address());
        }
        let anchor = self.anchor_of.entry(object.table).or_insert_with(|| {
            let title = format!("{} {field}", self.version).to_ascii_lowercase();
            let words = title.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let mut anchor = Vec::from_iter(words).join("-");
            if self.page.anchors.contains(&anchor) {
                anchor = format!("{anchor}_{}", self.page.anchors.len());
            }
            self.page.anchors.insert(anchor.clone());
            self.pending.push(Section { field, anchor: anchor.clone(), object });
            anchor
        });
        format!("[object](#{anchor})")
    }
}

fn shortened(path: String) -> String {
    match path.len().checked_sub(LONGEST_PATH) {
        Some(excess @ 1..) => format!("…{}", &path[path.ceil_char_boundary(excess)..]),
        _ => path,
    }
}
