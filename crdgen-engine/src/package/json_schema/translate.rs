//! From a CRD's schema to JSON Schema.

use std::collections::BTreeSet;

use crdgen_core::crd::{
    Child, Declaration, JsonType, KubeVersion, ListType, RESOURCE_FIELDS, Schema, Slot, StringFormat, Version,
};
use crdgen_core::server::Validator;
use serde_json::{Map, Value, json};

use super::{nulls, pattern};

/// Keywords that only describe, and mean the same in both languages.
const ANNOTATIONS: [&str; 3] = ["default", "description", "title"];

/// Checks that mean the same in both.
const SHARED_CHECKS: [&str; 4] = ["maxItems", "maxLength", "minItems", "minLength"];

/// Formats that mean the same in both. `duration` and `uri`, for two, do not, and the server's `ipv4` takes more.
const SHARED_FORMATS: [StringFormat; 3] = [StringFormat::Date, StringFormat::DateTime, StringFormat::Ipv6];

/// The keywords of the JSON Schema for a whole resource of `version`.
pub fn resource(version: Version<'_>) -> Map<String, Value> {
    let root = version.slot();
    let mut keywords = Translation::of(root.schema, root, SchemaUse::Declaration).keywords;
    // On create the server drops the status before it validates, so only an unknown field in it is refused.
    if version.has_status_subresource()
        && let Some(status) = root.field("status").filter(|status| status.is_described())
    {
        keywords["properties"]["status"] = Translation::of(status.schema, status, SchemaUse::Unchecked).keywords.into();
    }
    keywords
}

/// What a schema is to the value that it describes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SchemaUse {
    /// It declares the value.
    Declaration,
    /// It is in or under a junctor, and only checks the value.
    Branch,
    /// It declares a value that the server does not validate.
    Unchecked,
}

/// The JSON Schema for one schema, right for every value but null, which is its parent's to settle.
struct Translation<'a> {
    schema: Schema<'a>,
    /// The field that `schema` describes.
    slot: Slot<'a>,
    usage: SchemaUse,
    keywords: Map<String, Value>,
    /// Whether it also refuses all that `schema` does. Only then may it be negated, or counted in a `oneOf`.
    is_exact: bool,
}

impl<'a> Translation<'a> {
    fn of(schema: Schema<'a>, slot: Slot<'a>, usage: SchemaUse) -> Self {
        let mut this = Self { schema, slot, usage, keywords: Map::new(), is_exact: true };
        this.copy(&ANNOTATIONS);
        if let Some(example) = schema.keyword("example") {
            this.set("examples", vec![example.clone()]);
        }
        this.fields();
        this.other_members();
        if let Some(items) = schema.items() {
            let items = this.child(items, Child::Item, false);
            this.set("items", items);
        }
        if usage != SchemaUse::Unchecked {
            this.value_checks();
            this.string_checks();
            this.member_count();
            this.junctors();
        }
        this
    }

    fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.keywords.insert(keyword.to_owned(), value.into());
    }

    fn copy(&mut self, keywords: &[&str]) {
        for keyword in keywords {
            if let Some(value) = self.schema.keyword(keyword) {
                self.set(keyword, value.clone());
            }
        }
    }

    /// The JSON Schema for `child`, nulls included.
    fn child(&mut self, schema: Schema<'a>, child: Child<'_>, is_required: bool) -> Value {
        let slot = self.slot.child(child).unwrap_or(Slot::value(Schema::EMPTY));
        let mut inner = Self::of(schema, slot, self.usage);
        self.is_exact &= inner.is_exact;
        let takes_null = match nulls::in_place_of_null(slot, child) {
            _ if self.usage == SchemaUse::Unchecked => true,
            None => !is_required,
            Some(Value::Null) => nulls::passes(schema),
            // The server has checked each default against the schema that declares it.
            Some(default) => self.usage == SchemaUse::Declaration || is_valid(schema, default),
        };
        if takes_null {
            nulls::allow(&mut inner.keywords);
        } else {
            nulls::refuse(&mut inner.keywords);
        }
        inner.keywords.into()
    }

    /// `properties` and `required`.
    fn fields(&mut self) {
        let (schema, slot) = (self.schema, self.slot);
        let is_resource = slot.is_resource() && self.usage != SchemaUse::Branch;
        let default_of = |name: &str| slot.schema.property(name).and_then(Schema::default);

        let mut required: BTreeSet<&str> = schema.required().collect();
        if is_resource {
            required.extend(["apiVersion", "kind"]);
        }
        required.retain(|name| default_of(name).is_none());
        let mut properties = Map::new();
        for (name, property) in schema.properties() {
            // The server checks a default in place of a field that is left out. If that fails, the field must be given.
            if self.usage == SchemaUse::Branch && default_of(name).is_some_and(|it| !is_valid(property, it)) {
                required.insert(name);
            }
            properties.insert(name.to_owned(), self.child(property, Child::Field(name), required.contains(name)));
        }
        if is_resource {
            for name in RESOURCE_FIELDS {
                let types = if name == "metadata" { json!(["object", "null"]) } else { json!("string") };
                properties.entry(name).or_insert(json!({"type": types}));
            }
        }
        // A null that the server drops does not meet `required`.
        for name in required.iter().filter(|_| self.usage == SchemaUse::Branch) {
            if slot.field(name).is_some_and(|field| nulls::in_place_of_null(field, Child::Field(name)).is_none()) {
                properties.entry(*name).or_insert(json!({"not": {"type": "null"}}));
            }
        }

        if !properties.is_empty() {
            self.set("properties", properties);
        }
        if !required.is_empty() && self.usage != SchemaUse::Unchecked {
            self.set("required", Vec::from_iter(required));
        }
    }

    /// `additionalProperties`, which a branch cannot have.
    fn other_members(&mut self) {
        if self.usage == SchemaUse::Branch {
            return;
        }
        match self.slot.child(Child::Other) {
            Some(values) if values.is_described() => {
                let values = self.child(values.schema, Child::Other, false);
                self.set("additionalProperties", values);
            }
            Some(others) if others.declaration == Declaration::Forbidden => self.set("additionalProperties", false),
            None if self.schema.is(JsonType::Object) => self.set("additionalProperties", false),
            _ => {}
        }
    }

    fn value_checks(&mut self) {
        let schema = self.schema;
        if schema.is_int_or_string() {
            self.set("type", ["integer", "string"]);
        } else if let Some(json_type) = schema.json_type() {
            self.set("type", json_type.name());
        }
        if !schema.choices().is_empty() {
            self.set("enum", Value::from_iter(schema.choices().iter().filter(|choice| !choice.is_null()).cloned()));
        }
        self.copy(&SHARED_CHECKS);
        if schema.list_type() != ListType::Atomic {
            self.set("uniqueItems", true);
        }
        if let Some(bound) = schema.minimum() {
            self.set(if bound.exclusive { "exclusiveMinimum" } else { "minimum" }, bound.value.clone());
        }
        if let Some(bound) = schema.maximum() {
            self.set(if bound.exclusive { "exclusiveMaximum" } else { "maximum" }, bound.value.clone());
        }
        match schema.multiple_of() {
            // The server allows for rounding, and validators need not: to some, 0.3 is no multiple of 0.1.
            Some(factor) if factor.as_f64().is_some_and(|it| it.fract() != 0.0) => self.is_exact = false,
            Some(factor) => self.set("multipleOf", factor.clone()),
            None => {}
        }
    }

    fn string_checks(&mut self) {
        match self.schema.pattern().map(pattern::for_ecmascript) {
            Some(Some(respelled)) => self.set("pattern", respelled),
            Some(None) => self.is_exact = false,
            None => {}
        }
        if let Some(format) = self.schema.string_format() {
            // A validator is free to ignore even a format that it knows.
            self.is_exact = false;
            if SHARED_FORMATS.contains(&format) {
                self.set("format", format.name());
            }
        }
    }

    /// The server counts an object's members once it has dropped the nulls and filled in the defaults.
    fn member_count(&mut self) {
        let count = self.schema.member_count();
        if count.min.zip(count.max).is_some_and(|(min, max)| min > max) {
            return self.copy(&["minProperties", "maxProperties"]);
        }
        if let Some(min) = count.min {
            let defaulted = self.slot.schema.properties().filter(|(_, field)| field.default().is_some()).count();
            self.set("minProperties", usize::try_from(min).unwrap_or_default().saturating_sub(defaulted));
            self.is_exact = false;
        }
        if let Some(max) = count.max {
            self.set("if", json!({"additionalProperties": {"not": {"type": "null"}}}));
            self.set("then", json!({"maxProperties": max}));
            self.is_exact = false;
        }
    }

    fn junctors(&mut self) {
        let (mut all_of, _) = self.branches(self.schema.all_of());
        let (any_of, _) = self.branches(self.schema.any_of());
        match self.branches(self.schema.one_of()) {
            (one_of, _) if one_of.is_empty() => {}
            (one_of, true) => self.set("oneOf", one_of),
            // Branches that take too much could match together, where the server matches one.
            (one_of, false) => all_of.push(Value::from_iter([("anyOf", one_of)])),
        }
        if let (mut negated, true) = self.branches(self.schema.negated().into_iter())
            && let Some(negated) = negated.pop()
        {
            self.set("not", negated);
        }
        for (keyword, branches) in [("allOf", all_of), ("anyOf", any_of)] {
            if !branches.is_empty() {
                self.set(keyword, branches);
            }
        }
    }

    /// The JSON Schema of each of `branches`, and whether all of them are exact.
    fn branches(&mut self, branches: impl Iterator<Item = Schema<'a>>) -> (Vec<Value>, bool) {
        let translated: Vec<Self> = branches.map(|branch| Self::of(branch, self.slot, SchemaUse::Branch)).collect();
        let are_exact = translated.iter().all(|branch| branch.is_exact);
        self.is_exact &= are_exact;
        (translated.into_iter().map(|branch| branch.keywords.into()).collect(), are_exact)
    }
}

fn is_valid(schema: Schema<'_>, value: &Value) -> bool {
    !Validator::new(schema, KubeVersion::default()).validate(value).is_refused()
}
