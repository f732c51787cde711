//! From the tree to JSON, with the notes and origins that go with it.

mod checks;
mod choices;
mod closed;

use serde_json::{Map, Value};

use self::checks::Checker;
use super::builtin::is_builtin;
use super::check::{self, Check};
use super::shape::{About, JsonKind, ListMerge};
use super::tree::{Spelling, TreeNode};
use super::{Note, Origin, Structural, passes, text};
use crate::crd::{EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, SchemaPath, VALIDATIONS};

/// The schema of the tree under `root`, and all that is to be said about it.
pub fn structural(root: &TreeNode) -> Structural {
    let mut out = Structural { schema: Value::Null, notes: Vec::new(), origins: Vec::new() };
    out.schema = write(root, &SchemaPath::root(), false, &mut out);
    out.schema.sort_all_objects();
    out
}

/// Just the schema.
pub fn schema(node: &TreeNode) -> Value {
    structural(node).schema
}

/// `in_unpruned_list` is for the items of a typeless list, from which the server prunes nothing.
fn write(node: &TreeNode, path: &SchemaPath, in_unpruned_list: bool, out: &mut Structural) -> Value {
    let mut checker = Checker::default();
    let mut schema = checker.own(node, in_unpruned_list);
    spell_kinds(node, &mut schema);
    annotate(node, &mut schema);

    let about = &node.shape.about;
    let mut remarks = About { remarks: about.remarks.clone(), ..About::default() };
    checker.loose.into_iter().for_each(|message| remarks.loose(message));
    checker.unmet.into_iter().for_each(|message| remarks.unmet(message));
    for remark in remarks.remarks {
        out.notes.push(Note { path: path.clone(), message: remark.message, declared: remark.declared });
    }
    let origin = |name: &String| Origin { path: path.clone(), type_name: name.clone(), builtin: is_builtin(name) };
    out.origins.extend(about.origins.iter().map(origin));

    // A check on a field is written beside the field's own schema, not into it.
    if let Some(fields) = schema.remove("properties") {
        check::add(&mut schema, check::keyword("allOf", vec![check::keyword("properties", fields)]));
    }
    if let Some(items) = schema.remove("items") {
        check::add(&mut schema, check::keyword("allOf", vec![check::keyword("items", items)]));
    }
    let field = |(name, field): (&String, &TreeNode)| {
        (name.clone(), write(field, &path.descend(&["properties", name]), false, out))
    };
    let properties: Map<String, Value> = node.properties.iter().map(field).collect();
    if !properties.is_empty() {
        schema.insert("properties".into(), properties.into());
    }
    if let Some(items) = &node.items {
        let unpruned = in_unpruned_list || node.spelling == Spelling::Typeless;
        schema.insert("items".into(), write(items, &path.child("items"), unpruned, out));
    }
    if let Some(values) = &node.values {
        schema.insert("additionalProperties".into(), write(values, &path.child("additionalProperties"), false, out));
    }
    schema.into()
}

fn spell_kinds(node: &TreeNode, schema: &mut Check) {
    let shape = &node.shape;
    match (node.spelling, shape.kind()) {
        (Spelling::Typed, Some(JsonKind::Number)) => {
            let numbers = shape.hull(JsonKind::Number);
            schema.insert("type".into(), if numbers.whole { "integer" } else { "number" }.into());
            let suits = |format: &String| format.starts_with("int") == numbers.whole;
            schema.extend(numbers.format.clone().filter(suits).map(|format| ("format".into(), format.into())));
        }
        // A value that can only be null needs some type, and gets one that its check then refuses.
        (Spelling::Typed, kind) => drop(schema.insert("type".into(), kind.unwrap_or(JsonKind::String).name().into())),
        (Spelling::IntOrString, _) => drop(schema.insert(INT_OR_STRING.into(), true.into())),
        (Spelling::Typeless, _) => {}
    }
    if node.is_typed(JsonKind::String) && schema.contains_key("format") {
        // The server lets a list pass for a string that has a format.
        check::add(schema, check::keyword("allOf", vec![check::is_not(JsonKind::List)]));
    }
    if shape.null {
        check::admit_null(schema);
    }
    if JsonKind::SCALARS.into_iter().any(|kind| node.is_typed(kind)) {
        avoid_lone_all_of(schema);
    }
    let flags = [
        ("nullable", shape.null),
        (PRESERVE, node.open || node.spelling == Spelling::Typeless),
        (EMBEDDED, node.is_embedded() && node.spelling == Spelling::Typed),
    ];
    schema.extend(flags.into_iter().filter(|(_, set)| *set).map(|(flag, _)| (flag.into(), true.into())));
}

/// `kubectl explain` takes the type of a scalar from an `allOf` of one branch, and finding none there shows `<Object>`.
/// With one branch, each junctor means the same.
fn avoid_lone_all_of(schema: &mut Check) {
    let is_lone = schema.get("allOf").and_then(Value::as_array).is_some_and(|branches| branches.len() == 1);
    let unused = ["anyOf", "oneOf"].into_iter().find(|junctor| !schema.contains_key(*junctor));
    if let Some(junctor) = unused.filter(|_| is_lone)
        && let Some(branches) = schema.remove("allOf")
    {
        schema.insert(junctor.to_owned(), branches);
    }
}

fn annotate(node: &TreeNode, schema: &mut Check) {
    let (shape, about) = (&node.shape, &node.shape.about);
    let (list_type, keys) = match node.list_merge().filter(|_| node.is_typed(JsonKind::List)) {
        Some(ListMerge::Atomic) => (Some("atomic"), None),
        Some(ListMerge::Set) => (Some("set"), None),
        Some(ListMerge::Keyed(keys)) => (Some("map"), Some(keys.clone())),
        None => (None, None),
    };
    let rules: Vec<Value> = shape.rules.iter().map(|rule| rule.write()).collect();
    let keywords: [(&str, Option<Value>); 9] = [
        ("title", about.title.clone().map(Value::from)),
        ("description", description(node).map(Value::from)),
        ("default", node.default.written().cloned()),
        ("example", about.example.clone().and_then(|example| passes::storable(example, node))),
        ("externalDocs", about.external_docs.clone()),
        (LIST_TYPE, list_type.map(Value::from)),
        (LIST_KEYS, keys.map(Value::from)),
        (MAP_TYPE, node.map_merge().filter(|_| node.is_typed(JsonKind::Object)).map(Value::from)),
        (VALIDATIONS, (!rules.is_empty()).then(|| rules.into())),
    ];
    schema.extend(keywords.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
}

fn description(node: &TreeNode) -> Option<String> {
    let about = &node.shape.about;
    // `kubectl explain` shows no `enum` that is inside a junctor.
    let is_shown = node.spelling == Spelling::Typed && !node.shape.null;
    let words = node.shape.hull(JsonKind::String).values.filter(|_| !is_shown).unwrap_or_default();
    let words: Vec<String> = words.iter().filter_map(Value::as_str).map(|word| format!("`{word}`")).collect();
    let is_listed = words.iter().all(|word| about.parts.iter().any(|part| part.starts_with(&format!("- {word}:"))));
    let lead = if node.shape.kind().is_some() { "One of" } else { "As a string, one of" };
    let facts: Vec<String> =
        (!is_listed).then(|| format!("{lead} {}.", words.join(", "))).into_iter().chain(about.facts.clone()).collect();
    let paragraphs = [about.description.clone().unwrap_or_default(), facts.join(" "), about.parts.join("\n")];
    let paragraphs: Vec<String> = paragraphs.into_iter().filter(|text| !text.is_empty()).collect();
    (!paragraphs.is_empty()).then(|| text::prose(&paragraphs.join("\n\n")))
}
