//! The fields of a CRD and their types, as the server's Go structs declare them.

use super::Feature;
use crate::crd::{EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS};

/// The type of a field. Null is accepted for each.
#[derive(Clone, Copy)]
pub(super) enum GoType {
    Any,
    Bool,
    Text,
    Number,
    Int32,
    Int64,
    Time,
    Bytes,
    List(&'static GoType),
    Map(&'static GoType),
    Struct(Fields),
    /// A field that older servers do not know.
    Since(Feature, &'static GoType),
    /// What [`metadata::schema`](crate::crd::metadata::schema) describes.
    Metadata,
    Schema,
    /// This and the next have decoders of their own, which skip unknown fields all the way down.
    SchemaOrBool,
    /// A schema or a list of that type. A value of any other kind is ignored.
    SchemaOr(&'static GoType),
}

pub(super) type Fields = &'static [(&'static str, GoType)];

use GoType::*;

const TEXTS: GoType = List(&Text);

pub(super) const CRD: GoType =
    Struct(&[("apiVersion", Text), ("kind", Text), ("metadata", Metadata), ("spec", SPEC), ("status", STATUS)]);

const SPEC: GoType = Struct(&[
    ("group", Text),
    ("names", NAMES),
    ("scope", Text),
    ("versions", List(&VERSION)),
    ("conversion", Struct(&[("strategy", Text), ("webhook", WEBHOOK)])),
    ("preserveUnknownFields", Bool),
]);

const NAMES: GoType = Struct(&[
    ("plural", Text),
    ("singular", Text),
    ("shortNames", TEXTS),
    ("kind", Text),
    ("listKind", Text),
    ("categories", TEXTS),
]);

const VERSION: GoType = Struct(&[
    ("name", Text),
    ("served", Bool),
    ("storage", Bool),
    ("deprecated", Bool),
    ("deprecationWarning", Text),
    ("schema", Struct(&[("openAPIV3Schema", Schema)])),
    ("subresources", Struct(&[("status", Struct(&[])), ("scale", SCALE)])),
    ("additionalPrinterColumns", List(&COLUMN)),
    ("selectableFields", Since(Feature::SelectableFieldsDecoded, &List(&Struct(&[("jsonPath", Text)])))),
]);

const SCALE: GoType = Struct(&[("specReplicasPath", Text), ("statusReplicasPath", Text), ("labelSelectorPath", Text)]);

const COLUMN: GoType = Struct(&[
    ("name", Text),
    ("type", Text),
    ("format", Text),
    ("description", Text),
    ("priority", Int32),
    ("jsonPath", Text),
]);

const WEBHOOK: GoType = Struct(&[
    ("clientConfig", Struct(&[("url", Text), ("service", SERVICE), ("caBundle", Bytes)])),
    ("conversionReviewVersions", TEXTS),
]);

const SERVICE: GoType = Struct(&[("namespace", Text), ("name", Text), ("path", Text), ("port", Int32)]);

const STATUS: GoType = Struct(&[
    ("conditions", List(&CONDITION)),
    ("acceptedNames", NAMES),
    ("storedVersions", TEXTS),
    ("observedGeneration", Since(Feature::ObservedGeneration, &Int64)),
]);

const CONDITION: GoType = Struct(&[
    ("type", Text),
    ("status", Text),
    ("lastTransitionTime", Time),
    ("reason", Text),
    ("message", Text),
    ("observedGeneration", Since(Feature::ObservedGeneration, &Int64)),
]);

/// The commonest come first, as they are searched in order.
pub(super) const SCHEMA: Fields = &[
    ("type", Text),
    ("description", Text),
    ("properties", Map(&Schema)),
    ("required", TEXTS),
    ("items", SchemaOr(&List(&Schema))),
    ("format", Text),
    ("default", Any),
    ("enum", List(&Any)),
    ("pattern", Text),
    ("nullable", Bool),
    ("additionalProperties", SchemaOrBool),
    (MAP_TYPE, Text),
    (LIST_TYPE, Text),
    (LIST_KEYS, TEXTS),
    (INT_OR_STRING, Bool),
    (PRESERVE, Bool),
    (EMBEDDED, Bool),
    (VALIDATIONS, List(&VALIDATION)),
    ("minLength", Int64),
    ("maxLength", Int64),
    ("minItems", Int64),
    ("maxItems", Int64),
    ("minProperties", Int64),
    ("maxProperties", Int64),
    ("minimum", Number),
    ("maximum", Number),
    ("exclusiveMinimum", Bool),
    ("exclusiveMaximum", Bool),
    ("multipleOf", Number),
    ("uniqueItems", Bool),
    ("allOf", List(&Schema)),
    ("anyOf", List(&Schema)),
    ("oneOf", List(&Schema)),
    ("not", Schema),
    ("title", Text),
    ("example", Any),
    ("externalDocs", Struct(&[("description", Text), ("url", Text)])),
    ("id", Text),
    ("$schema", Text),
    ("$ref", Text),
    ("definitions", Map(&Schema)),
    ("dependencies", Map(&SchemaOr(&TEXTS))),
    ("patternProperties", Map(&Schema)),
    ("additionalItems", SchemaOrBool),
];

const VALIDATION: GoType = Struct(&[
    ("rule", Text),
    ("message", Text),
    ("messageExpression", Text),
    ("reason", Text),
    ("fieldPath", Text),
    ("optionalOldSelf", Bool),
]);
