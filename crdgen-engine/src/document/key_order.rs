//! The order in which people expect the keys of a CRD.

/// One order serves every object of a CRD: what names a thing, then its short settings, then what nests.
#[rustfmt::skip]
const ORDER: &[&str] = &[
    // Objects, and the CRD's spec
    "apiVersion", "group", "names", "kind", "listKind", "plural", "singular", "shortNames", "categories", "scope",
    "metadata", "name", "namespace", "labels", "annotations", "spec", "strategy", "conversion", "versions",
    // A version
    "served", "storage", "deprecated", "deprecationWarning", "subresources", "additionalPrinterColumns",
    "selectableFields", "schema",
    // A schema, or a printer column
    "title", "description", "type", "format", "jsonPath", "nullable", "default", "enum", "pattern",
    "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
    "minItems", "maxItems", "minProperties", "maxProperties",
    "x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource",
    "x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type",
    "required", "properties", "additionalProperties", "items", "allOf", "anyOf", "oneOf", "not",
    "x-kubernetes-validations",
    // A validation rule
    "rule", "message", "messageExpression",
];

/// Where a field goes among its siblings. Fields with no conventional place come last.
pub fn rank(field: &str) -> usize {
    ORDER.iter().position(|known| *known == field).unwrap_or(ORDER.len())
}
