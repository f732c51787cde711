//! The schema walker: which keywords hold schemas, and visiting them all.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Child, FieldPath, Located, Schema, SchemaPath, Slot};

/// Keywords whose value is a schema or a list of schemas. With `properties`, these are all that a CRD may use.
const NESTING: [(&str, Edge<'static>); 6] = [
    ("additionalProperties", Edge::Values),
    ("items", Edge::Items),
    ("allOf", Edge::AllOf),
    ("anyOf", Edge::AnyOf),
    ("oneOf", Edge::OneOf),
    ("not", Edge::Not),
];

/// How a schema hangs from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge<'a> {
    /// It has no parent.
    Root,
    /// A member of `properties`.
    Property(&'a str),
    /// `additionalProperties`: the values of a map.
    Values,
    /// `items`, or one entry of a tuple's `items`.
    Items,
    /// A branch of `allOf`.
    AllOf,
    /// A branch of `anyOf`.
    AnyOf,
    /// A branch of `oneOf`.
    OneOf,
    /// `not`.
    Not,
}

impl Edge<'_> {
    /// Whether the child checks the same value as its parent.
    pub fn is_junctor(self) -> bool {
        matches!(self, Edge::AllOf | Edge::AnyOf | Edge::OneOf | Edge::Not)
    }
}

impl<'a> Located<'a> {
    /// The value, viewed as a schema.
    pub fn schema(&self) -> Schema<'a> {
        Schema::new(self.value)
    }

    /// The schemas directly inside this one. Booleans and nulls in a schema's place are left out.
    pub fn subschemas(&self) -> Vec<(Edge<'a>, Located<'a>)> {
        // Most schemas are those of scalars, with nothing but a type and a description.
        let is_plain = |keyword: &String| matches!(&keyword[..], "type" | "description" | "format");
        if self.value.as_object().is_none_or(|keywords| keywords.keys().all(is_plain)) {
            return Vec::new();
        }
        let properties = self.get("properties").into_iter().flat_map(|properties| properties.members());
        let mut found: Vec<(Edge<'a>, Located<'a>)> =
            properties.map(|(name, node)| (Edge::Property(name), node)).collect();
        for (keyword, edge) in NESTING {
            match self.get(keyword) {
                Some(list) if list.value.is_array() => found.extend(list.items().map(|node| (edge, node))),
                one => found.extend(one.map(|node| (edge, node))),
            }
        }
        found.retain(|(_, node)| node.value.is_object());
        found
    }
}

/// One schema in a tree, with its surroundings. It dereferences to its [`Schema`].
#[derive(Debug)]
pub struct SchemaNode<'a> {
    /// The schema itself.
    pub schema: Schema<'a>,
    /// Where it is.
    pub path: SchemaPath,
    parent: Option<Arc<SchemaNode<'a>>>,
    /// How it hangs from its parent.
    pub edge: Edge<'a>,
    /// Its level in a resource. The root is 1; properties, items and map values each add one, junctors nothing.
    pub depth: usize,
    /// Whether it is in or under `allOf`, `anyOf`, `oneOf` or `not`.
    pub in_junctor: bool,
    /// Whether it is a property that its parent requires.
    pub is_required: bool,
}

impl<'a> SchemaNode<'a> {
    /// The schema with its path.
    pub fn located(&self) -> Located<'a> {
        Located { value: self.schema.value, path: self.path.clone() }
    }

    /// The value of `keyword` with its path, unless it is absent or null.
    pub fn get(&self, keyword: &str) -> Option<Located<'a>> {
        Some(Located { value: self.schema.keyword(keyword)?, path: self.path.child(keyword) })
    }

    /// The items of the list in `keyword`, with their paths.
    pub fn list(&self, keyword: &str) -> impl Iterator<Item = Located<'a>> + use<'a> {
        self.get(keyword).into_iter().flat_map(|list| list.items())
    }

    /// The schema that holds this one.
    pub fn parent(&self) -> Option<&SchemaNode<'a>> {
        self.parent.as_deref()
    }

    /// The parent, its parent and so on up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &SchemaNode<'a>> {
        self.lineage().skip(1)
    }

    /// This schema, and then its [ancestors](SchemaNode::ancestors).
    pub fn lineage(&self) -> impl Iterator<Item = &SchemaNode<'a>> {
        std::iter::successors(Some(self), |schema| schema.parent())
    }

    /// The field of a resource that it describes.
    pub fn field(&self) -> FieldPath {
        // The path of a map's values reads as that of the map's own keyword, until it goes on.
        self.path.child("type").field()
    }

    /// What the server keeps of the value that it describes. A schema in a junctor keeps nothing.
    pub fn slot(&self) -> Option<Slot<'a>> {
        let child = match self.edge {
            Edge::Root => return Some(Slot::resource(self.schema)),
            Edge::Property(name) => Child::Field(name),
            Edge::Values => Child::Other,
            Edge::Items => Child::Item,
            Edge::AllOf | Edge::AnyOf | Edge::OneOf | Edge::Not => return None,
        };
        self.parent()?.slot()?.child(child)
    }
}

impl<'a> Deref for SchemaNode<'a> {
    type Target = Schema<'a>;

    fn deref(&self) -> &Schema<'a> {
        &self.schema
    }
}

/// Every schema under some roots, parents first. It is built once, so that a rule pays only for the schemas that use
/// its keyword.
#[derive(Debug, Default)]
pub struct SchemaNodes<'a> {
    all: Vec<Arc<SchemaNode<'a>>>,
    by_keyword: HashMap<&'a str, Vec<usize>>,
}

impl<'a> SchemaNodes<'a> {
    /// Walks the trees under `roots`.
    pub fn new(roots: impl IntoIterator<Item = Located<'a>>) -> Self {
        let mut schemas = Self::default();
        for node in roots.into_iter().filter(|node| node.value.is_object()) {
            schemas.add(SchemaNode {
                schema: node.schema(),
                path: node.path,
                parent: None,
                edge: Edge::Root,
                depth: 1,
                in_junctor: false,
                is_required: false,
            });
        }
        schemas
    }

    fn add(&mut self, schema: SchemaNode<'a>) {
        let schema = Arc::new(schema);
        for keyword in schema.value.as_object().into_iter().flat_map(Map::keys) {
            self.by_keyword.entry(keyword).or_default().push(self.all.len());
        }
        self.all.push(schema.clone());
        let mut required: Vec<&str> = schema.required().collect();
        required.sort_unstable();
        for (edge, node) in schema.located().subschemas() {
            let depth = schema.depth + usize::from(!edge.is_junctor());
            let in_junctor = schema.in_junctor || edge.is_junctor();
            self.add(SchemaNode {
                schema: node.schema(),
                path: node.path,
                parent: Some(schema.clone()),
                edge,
                depth,
                in_junctor,
                is_required: matches!(edge, Edge::Property(name) if required.binary_search(&name).is_ok()),
            });
        }
    }

    /// Every schema.
    pub fn iter(&self) -> impl Iterator<Item = &SchemaNode<'a>> {
        self.all.iter().map(|schema| &**schema)
    }

    /// The schemas that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = &SchemaNode<'a>> {
        self.iter().filter(|schema| schema.edge == Edge::Root)
    }

    /// The schemas that have `keyword`, even as null.
    pub fn with(&self, keyword: &str) -> impl Iterator<Item = &SchemaNode<'a>> + use<'_, 'a> {
        self.by_keyword.get(keyword).into_iter().flatten().map(|index| &*self.all[*index])
    }

    /// Each keyword that some schema has, sorted.
    pub fn keywords(&self) -> Vec<&'a str> {
        let mut keywords: Vec<&str> = self.by_keyword.keys().copied().collect();
        keywords.sort_unstable();
        keywords
    }
}

/// Calls `visit` on `schema`, which is at `path`, and then on every schema that is inside it afterwards.
pub fn walk_mut(schema: &mut Value, path: &SchemaPath, visit: &mut impl FnMut(&mut Map<String, Value>, &SchemaPath)) {
    let Value::Object(keywords) = schema else { return };
    visit(keywords, path);
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        let path = path.child("properties");
        let mut properties: Vec<(&String, &mut Value)> = properties.iter_mut().collect();
        properties.sort_unstable_by_key(|(name, _)| *name);
        for (name, property) in properties {
            walk_mut(property, &path.child(name), visit);
        }
    }
    for (keyword, _) in NESTING {
        match keywords.get_mut(keyword) {
            Some(Value::Array(list)) => {
                for (index, item) in list.iter_mut().enumerate() {
                    walk_mut(item, &path.child(keyword).index(index), visit);
                }
            }
            Some(one) => walk_mut(one, &path.child(keyword), visit),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_walks_visit_schemas_and_not_data() {
        let mut schema = json!({
            "properties": {"not": {"items": [{}], "default": {"items": {}}}},
            "additionalProperties": true,
            "anyOf": [{"properties": {"a": {}}}],
        });
        let schemas = SchemaNodes::new([Located::root(&schema)]);
        let seen: Vec<_> = schemas.iter().map(|s| (s.path.to_string(), s.depth, s.in_junctor)).collect();
        let expected = [
            ("", 1, false),
            ("properties[not]", 2, false),
            ("properties[not].items[0]", 3, false),
            ("anyOf[0]", 1, true),
            ("anyOf[0].properties[a]", 2, true),
        ];
        assert_eq!(seen, expected.map(|(path, depth, inside)| (path.to_owned(), depth, inside)));
        assert_eq!(schemas.with("items").count(), 1);

        let mut paths = Vec::new();
        walk_mut(&mut schema, &SchemaPath::root(), &mut |_, path| paths.push(path.to_string()));
        assert_eq!(paths, expected.map(|(path, ..)| path));
    }
}
