//! A typed view of one schema.

use serde_json::{Number, Value};

use super::keywords::{
    EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS, items, member, strings,
};
use super::{IntegerFormat, JsonType, StringFormat, ValidationRule};

/// One schema of a CRD. A keyword that is null or of the wrong type counts as absent, so any JSON can be viewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schema<'a> {
    /// The schema as it is written.
    pub value: &'a Value,
}

/// How server-side apply merges a list, and which of its items may repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListType {
    /// It is replaced whole. This is the default.
    Atomic,
    /// No item repeats.
    Set,
    /// Its items are objects, told apart by their [keys](Schema::list_keys).
    Map,
}

/// How server-side apply merges an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapType {
    /// Field by field. This is the default.
    Granular,
    /// It is replaced whole.
    Atomic,
}

/// What `additionalProperties` says of the members that `properties` does not name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdditionalProperties<'a> {
    /// Nothing: they are pruned, unless unknown fields are preserved.
    Unset,
    /// `true`: they are kept, but every object in them is emptied.
    Allowed,
    /// `false`: the server refuses them.
    Forbidden,
    /// They are the values of a map.
    Values(Schema<'a>),
}

/// One end of a number's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound<'a> {
    /// The end.
    pub value: &'a Number,
    /// Whether the end itself is outside the range.
    pub exclusive: bool,
}

/// The bounds on a number of characters, items or members. The server lets them be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SizeBounds {
    /// The fewest.
    pub min: Option<i64>,
    /// The most.
    pub max: Option<i64>,
}

impl<'a> Schema<'a> {
    /// The schema that says nothing.
    pub const EMPTY: Schema<'static> = Schema { value: &Value::Null };

    /// Views `value` as a schema.
    pub fn new(value: &'a Value) -> Self {
        Self { value }
    }

    /// The value of a keyword, unless it is absent or null. This is for code that treats many keywords alike.
    pub fn keyword(self, keyword: &str) -> Option<&'a Value> {
        Some(member(self.value, keyword)).filter(|value| !value.is_null())
    }

    /// Whether it has that keyword, with a value that is not null.
    pub fn has(self, keyword: &str) -> bool {
        self.keyword(keyword).is_some()
    }

    /// `type` as it is written, even if the server does not know it.
    pub fn type_name(self) -> Option<&'a str> {
        self.text("type")
    }

    /// `type`.
    pub fn json_type(self) -> Option<JsonType> {
        JsonType::named(self.type_name()?)
    }

    /// Whether `type` is `wanted`.
    pub fn is(self, wanted: JsonType) -> bool {
        self.type_name() == Some(wanted.name())
    }

    /// `nullable`.
    pub fn is_nullable(self) -> bool {
        *member(self.value, "nullable") == true
    }

    /// `x-kubernetes-int-or-string`.
    pub fn is_int_or_string(self) -> bool {
        *member(self.value, INT_OR_STRING) == true
    }

    /// `x-kubernetes-preserve-unknown-fields`.
    pub fn preserves_unknown_fields(self) -> bool {
        *member(self.value, PRESERVE) == true
    }

    /// `x-kubernetes-embedded-resource`.
    pub fn is_embedded_resource(self) -> bool {
        *member(self.value, EMBEDDED) == true
    }

    /// `description`.
    pub fn description(self) -> Option<&'a str> {
        self.text("description")
    }

    /// `default`.
    pub fn default(self) -> Option<&'a Value> {
        self.keyword("default")
    }

    /// The values that `enum` lists. An empty list allows any value.
    pub fn choices(self) -> &'a [Value] {
        items(member(self.value, "enum"))
    }

    /// `format` as it is written, even if the server does not know it.
    pub fn format(self) -> Option<&'a str> {
        self.text("format")
    }

    /// `format`, if it is one that some server checks strings against.
    pub fn string_format(self) -> Option<StringFormat> {
        StringFormat::named(self.format()?)
    }

    /// The type of integer that `format` names, if the schema takes integers.
    pub fn integer_format(self) -> Option<IntegerFormat> {
        let named = self.format().and_then(IntegerFormat::named);
        if self.is_int_or_string() {
            named.or(Some(IntegerFormat::INT32))
        } else {
            named.filter(|_| self.is(JsonType::Integer))
        }
    }

    /// `pattern`.
    pub fn pattern(self) -> Option<&'a str> {
        self.text("pattern")
    }

    /// `minimum` and `exclusiveMinimum`.
    pub fn minimum(self) -> Option<Bound<'a>> {
        self.bound("minimum", "exclusiveMinimum")
    }

    /// `maximum` and `exclusiveMaximum`.
    pub fn maximum(self) -> Option<Bound<'a>> {
        self.bound("maximum", "exclusiveMaximum")
    }

    /// `multipleOf`.
    pub fn multiple_of(self) -> Option<&'a Number> {
        member(self.value, "multipleOf").as_number()
    }

    /// `minLength` and `maxLength`.
    pub fn length(self) -> SizeBounds {
        self.size_bounds("minLength", "maxLength")
    }

    /// `minItems` and `maxItems`.
    pub fn item_count(self) -> SizeBounds {
        self.size_bounds("minItems", "maxItems")
    }

    /// `minProperties` and `maxProperties`.
    pub fn member_count(self) -> SizeBounds {
        self.size_bounds("minProperties", "maxProperties")
    }

    /// `items`.
    pub fn items(self) -> Option<Schema<'a>> {
        self.subschema("items")
    }

    /// `x-kubernetes-list-type`.
    pub fn list_type(self) -> ListType {
        match self.text(LIST_TYPE) {
            Some("set") => ListType::Set,
            Some("map") => ListType::Map,
            _ => ListType::Atomic,
        }
    }

    /// `x-kubernetes-list-map-keys`.
    pub fn list_keys(self) -> impl Iterator<Item = &'a str> {
        strings(member(self.value, LIST_KEYS))
    }

    /// `x-kubernetes-map-type`.
    pub fn map_type(self) -> MapType {
        if *member(self.value, MAP_TYPE) == "atomic" { MapType::Atomic } else { MapType::Granular }
    }

    /// The members of `properties`, in the order that the map keeps.
    pub fn properties(self) -> impl Iterator<Item = (&'a str, Schema<'a>)> {
        let properties = member(self.value, "properties").as_object().into_iter().flatten();
        properties.map(|(name, property)| (name.as_str(), Schema::new(property)))
    }

    /// How many members `properties` has.
    pub fn property_count(self) -> usize {
        member(self.value, "properties").as_object().map_or(0, |properties| properties.len())
    }

    /// Whether `properties` has any member.
    pub fn has_properties(self) -> bool {
        self.property_count() > 0
    }

    /// The member `name` of `properties`.
    pub fn property(self, name: &str) -> Option<Schema<'a>> {
        member(self.value, "properties").get(name).map(Schema::new)
    }

    /// `additionalProperties`.
    pub fn additional_properties(self) -> AdditionalProperties<'a> {
        match member(self.value, "additionalProperties") {
            values @ Value::Object(_) => AdditionalProperties::Values(Schema::new(values)),
            Value::Bool(true) => AdditionalProperties::Allowed,
            Value::Bool(false) => AdditionalProperties::Forbidden,
            _ => AdditionalProperties::Unset,
        }
    }

    /// The schema of a map's values.
    pub fn values(self) -> Option<Schema<'a>> {
        self.subschema("additionalProperties")
    }

    /// The schema that is written for an object's member: its property, or else that of a map's values.
    pub fn member(self, name: &str) -> Option<Schema<'a>> {
        self.property(name).or_else(|| self.values())
    }

    /// Where the step `.name` leads in a path that the server checks: a rule's `fieldPath`, or a selectable field. A
    /// schema with properties has only those, and any name leads into a map.
    pub fn follow(self, name: &str) -> Option<Schema<'a>> {
        if self.has_properties() { self.property(name) } else { self.keyword("additionalProperties").map(Schema::new) }
    }

    /// The names in `required`.
    pub fn required(self) -> impl Iterator<Item = &'a str> {
        strings(member(self.value, "required"))
    }

    /// Whether `required` lists `name`.
    pub fn requires(self, name: &str) -> bool {
        self.required().any(|required| required == name)
    }

    /// The branches of `allOf`.
    pub fn all_of(self) -> impl ExactSizeIterator<Item = Schema<'a>> + Clone {
        self.branches("allOf")
    }

    /// The branches of `anyOf`.
    pub fn any_of(self) -> impl ExactSizeIterator<Item = Schema<'a>> + Clone {
        self.branches("anyOf")
    }

    /// The branches of `oneOf`.
    pub fn one_of(self) -> impl ExactSizeIterator<Item = Schema<'a>> + Clone {
        self.branches("oneOf")
    }

    /// The schema under `not`.
    pub fn negated(self) -> Option<Schema<'a>> {
        self.subschema("not")
    }

    /// The entries of `x-kubernetes-validations`.
    pub fn rules(self) -> impl ExactSizeIterator<Item = ValidationRule<'a>> + Clone {
        items(member(self.value, VALIDATIONS)).iter().map(|value| ValidationRule { value })
    }

    /// The server does not tell an empty string from an absent one.
    fn text(self, keyword: &str) -> Option<&'a str> {
        member(self.value, keyword).as_str().filter(|text| !text.is_empty())
    }

    fn subschema(self, keyword: &str) -> Option<Schema<'a>> {
        Some(member(self.value, keyword)).filter(|value| value.is_object()).map(Schema::new)
    }

    fn branches(self, keyword: &'static str) -> impl ExactSizeIterator<Item = Schema<'a>> + Clone {
        items(member(self.value, keyword)).iter().map(Schema::new)
    }

    fn bound(self, keyword: &str, exclusive: &str) -> Option<Bound<'a>> {
        Some(Bound {
            value: member(self.value, keyword).as_number()?,
            exclusive: *member(self.value, exclusive) == true,
        })
    }

    fn size_bounds(self, min: &str, max: &str) -> SizeBounds {
        SizeBounds { min: member(self.value, min).as_i64(), max: member(self.value, max).as_i64() }
    }
}
