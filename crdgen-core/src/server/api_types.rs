//! The fields of a CRD and their types, as the server's Go structs declare them.

use super::Feature;
use crate::crd::{EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS};

/// The type of a field. Null is accepted for each.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    Bool,
    Text,
    Number,
    Int32,
    Int64,
    Time,
    Bytes,
    List(&'static Shape),
    Map(&'static Shape),
    Struct(Fields),
    /// A field that older servers do not know.
    Since(Feature, &'static Shape),
    Schema,
    /// This and the next have decoders of their own, which skip unknown fields all the way down.
    SchemaOrBool,
    /// A schema or a list of that shape. A value of any other kind is ignored.
    SchemaOr(&'static Shape),
}

pub(super) type Fields = &'static [(&'static str, Shape)];

use Shape::*;

const TEXTS: Shape = List(&Text);

pub(super) const CRD: Shape =
    Struct(&[("apiVersion", Text), ("kind", Text), ("metadata", OBJECT_META), ("spec", SPEC), ("status", STATUS)]);

pub(super) const OBJECT_META: Shape = Struct(&[
    ("name", Text),
    ("generateName", Text),
    ("namespace", Text),
    ("selfLink", Text),
    ("uid", Text),
    ("resourceVersion", Text),
    ("generation", Int64),
    ("creationTimestamp", Time),
    ("deletionTimestamp", Time),
    ("deletionGracePeriodSeconds", Int64),
    ("labels", Map(&Text)),
    ("annotations", Map(&Text)),
    ("ownerReferences", List(&OWNER)),
    ("finalizers", TEXTS),
    ("managedFields", List(&MANAGED_FIELDS)),
]);

const OWNER: Shape = Struct(&[
    ("apiVersion", Text),
    ("kind", Text),
    ("name", Text),
    ("uid", Text),
    ("controller", Bool),
    ("blockOwnerDeletion", Bool),
]);

const MANAGED_FIELDS: Shape = Struct(&[
    ("manager", Text),
    ("operation", Text),
    ("apiVersion", Text),
    ("time", Time),
    ("fieldsType", Text),
    ("fieldsV1", Any),
    ("subresource", Text),
]);

const SPEC: Shape = Struct(&[
    ("group", Text),
    ("names", NAMES),
    ("scope", Text),
    ("versions", List(&VERSION)),
    ("conversion", Struct(&[("strategy", Text), ("webhook", WEBHOOK)])),
    ("preserveUnknownFields", Bool),
]);

const NAMES: Shape = Struct(&[
    ("plural", Text),
    ("singular", Text),
    ("shortNames", TEXTS),
    ("kind", Text),
    ("listKind", Text),
    ("categories", TEXTS),
]);

const VERSION: Shape = Struct(&[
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

const SCALE: Shape = Struct(&[("specReplicasPath", Text), ("statusReplicasPath", Text), ("labelSelectorPath", Text)]);

const COLUMN: Shape = Struct(&[
    ("name", Text),
    ("type", Text),
    ("format", Text),
    ("description", Text),
    ("priority", Int32),
    ("jsonPath", Text),
]);

const WEBHOOK: Shape = Struct(&[
    ("clientConfig", Struct(&[("url", Text), ("service", SERVICE), ("caBundle", Bytes)])),
    ("conversionReviewVersions", TEXTS),
]);

const SERVICE: Shape = Struct(&[("namespace", Text), ("name", Text), ("path", Text), ("port", Int32)]);

const STATUS: Shape = Struct(&[
    ("conditions", List(&CONDITION)),
    ("acceptedNames", NAMES),
    ("storedVersions", TEXTS),
    ("observedGeneration", Since(Feature::ObservedGeneration, &Int64)),
]);

const CONDITION: Shape = Struct(&[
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

const VALIDATION: Shape = Struct(&[
    ("rule", Text),
    ("message", Text),
    ("messageExpression", Text),
    ("reason", Text),
    ("fieldPath", Text),
    ("optionalOldSelf", Bool),
]);
