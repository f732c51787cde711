//! The fields of a schema as a tree, in which objects that read the same are known to.

use std::collections::HashMap;

use crdgen_core::crd::Schema;
use serde_json::Value;

/// Keywords whose schemas are outlines of their own.
const NESTED: [&str; 3] = ["properties", "items", "additionalProperties"];

/// Keywords that show in an object's table, or under it, beside its fields.
const IN_TABLE: [&str; 5] = ["required", "allOf", "anyOf", "oneOf", "not"];

/// A schema and those of the values inside it.
pub struct Outline<'a> {
    pub schema: Schema<'a>,
    /// Sorted by name.
    pub fields: Vec<(&'a str, Outline<'a>)>,
    pub items: Option<Box<Outline<'a>>>,
    pub values: Option<Box<Outline<'a>>>,
    /// The same number for objects whose tables are the same.
    pub table: usize,
    /// The same number for schemas that are equal.
    whole: usize,
}

/// Numbers contents. Each holds the numbers of its parts and not their text, so the work is linear in the schema.
#[derive(Default)]
struct Numbering<'a>(HashMap<Content<'a>, usize>);

/// A schema's own keywords as text, and the name and number of each of its parts.
type Content<'a> = (String, Vec<(&'a str, usize)>);

impl<'a> Numbering<'a> {
    fn number(&mut self, schema: Schema<'_>, counts: impl Fn(&str) -> bool, parts: Vec<(&'a str, usize)>) -> usize {
        let keywords = schema.value.as_object().into_iter().flatten().filter(|(keyword, _)| counts(keyword));
        let mut own: Value = keywords.map(|(keyword, value)| (keyword, value.clone())).collect();
        own.sort_all_objects();
        let next = self.0.len();
        *self.0.entry((own.to_string(), parts)).or_insert(next)
    }

    fn outline(&mut self, schema: Schema<'a>) -> Outline<'a> {
        let mut properties: Vec<(&str, Schema<'a>)> = schema.properties().collect();
        properties.sort_unstable_by_key(|(name, _)| *name);
        let fields: Vec<_> = properties.into_iter().map(|(name, field)| (name, self.outline(field))).collect();
        let items = schema.items().map(|items| Box::new(self.outline(items)));
        let values = schema.values().map(|values| Box::new(self.outline(values)));

        let rows = fields.iter().map(|(name, field)| (*name, field.whole)).collect();
        let table = self.number(schema, |keyword| IN_TABLE.contains(&keyword), rows);
        let mut parts = vec![("properties", table)];
        parts.extend(items.as_ref().map(|items| ("items", items.whole)));
        parts.extend(values.as_ref().map(|values| ("additionalProperties", values.whole)));
        let whole = self.number(schema, |keyword| !NESTED.contains(&keyword), parts);
        Outline { schema, fields, items, values, table, whole }
    }
}

impl<'a> Outline<'a> {
    pub fn new(root: Schema<'a>) -> Self {
        Numbering::default().outline(root)
    }
}
