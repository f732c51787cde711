//! What the rules on OpenAPI v2 documents share.

use crdgen_core::crd::{SchemaNode, SchemaPath, Step};
use serde_json::Value;

/// Names the part of the document that holds `path`, which is what its owner has to mend.
pub fn owner(path: &SchemaPath) -> String {
    let names: Vec<&str> = path.steps().into_iter().map_while(Step::name).take(2).collect();
    match names[..] {
        ["definitions", name] => format!("the definition `{name}`"),
        ["paths", name] => format!("a schema under the path `{name}`"),
        [section, name] => format!("`{name}` in `{section}`"),
        _ => "the document".to_owned(),
    }
}

/// Whether the provider's parser reads `schema`'s keywords. It reads nothing beside a `$ref`.
pub fn is_read_by_provider(schema: &SchemaNode<'_>) -> bool {
    !schema.lineage().any(|schema| schema.keyword("$ref").is_some_and(Value::is_string))
}
