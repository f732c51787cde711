//! What a schema's own keywords say, apart from its references and branches.

use std::rc::Rc;

use serde_json::Value;

use super::{Reader, flattened, formats, options, portable};
use crate::crd::{EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS, strings};
use crate::schema::algebra::{merge, tuple, widen};
use crate::schema::check::{self, Check, keyword};
use crate::schema::consult::{APPLIES_WITH, KEY_FORMAT};
use crate::schema::rule::{CelRule, identifier};
use crate::schema::shape::{
    About, JsonKind, Keys, Limits, List, ListMerge, Object, OtherMembers, RangeEnd, SpellingHint, TypeShape, distinct,
};
use crate::schema::text;

/// The largest bound that survives the server's doubles and Terraform's integers.
const MAX_BOUND: f64 = (1_u64 << 53) as f64;

/// Validating keywords that no CRD can express.
const INEXPRESSIBLE: [&str; 4] = ["contains", "dependentSchemas", "dependencies", "unevaluatedItems"];

/// Every value of the kinds that the keyword `type` allows.
pub fn kinds(schema: &Value) -> TypeShape {
    let names: Vec<&str> = match &schema["type"] {
        _ if schema == false => Vec::new(),
        _ if is_int_or_string(schema) => vec!["integer", "string"],
        Value::String(name) => vec![name],
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        _ => return TypeShape::of(&JsonKind::ALL, true),
    };
    let has = |name: &str| names.contains(&name);
    let is_named = |kind: &JsonKind| has(kind.name()) || *kind == JsonKind::Number && has("integer");
    let lists_null = schema["type"].as_array().is_some_and(|names| names.iter().any(|name| name == "null"));
    let mut shape =
        TypeShape::of(&Vec::from_iter(JsonKind::ALL.into_iter().filter(is_named)), has("null") || lists_null);
    shape.limit(JsonKind::Number, |limits| limits.whole = !has("number"));
    shape
}

fn is_int_or_string(schema: &Value) -> bool {
    schema[INT_OR_STRING] == true || schema["format"] == "int-or-string"
}

/// The shape that admits everything, with the documentation, default and rules of `schema`.
pub fn annotations(schema: &Value) -> TypeShape {
    let text = |keyword: &str| schema[keyword].as_str().filter(|text| !text.is_empty()).map(text::prose);
    let present = |value: &Value| (!value.is_null()).then(|| value.clone());
    let about = About {
        title: text("title"),
        description: text("description"),
        facts: Vec::from_iter((schema["deprecated"] == true).then(|| "Deprecated.".to_owned())),
        example: present(&schema["example"]).or_else(|| present(&schema["examples"][0])),
        external_docs: present(&schema["externalDocs"]),
        ..About::default()
    };
    let mut shape = TypeShape { default: present(&schema["default"]), about, ..TypeShape::of(&JsonKind::ALL, true) };

    for entry in schema[VALIDATIONS].as_array().into_iter().flatten() {
        match CelRule::read(entry) {
            Some(rule) => shape.rules.push(confined(rule)),
            None => shape.about.unmet(format!("the validation {entry} has no `rule`")),
        }
    }
    options::annotate(schema, &mut shape);
    shape
}

/// `rule`, made to pass where the struct that declares it is absent.
fn confined(mut rule: CelRule) -> CelRule {
    let Some(fields) = rule.options.remove(APPLIES_WITH) else { return rule };
    rule.unless(&Vec::from_iter(strings(&fields).filter_map(identifier).map(|field| format!("!has(self.{field})"))))
}

/// Asks every value of `shape` to pass `test`.
pub fn require(shape: &mut TypeShape, test: &Check) {
    let limits = Limits { tests: vec![test.clone()], ..Limits::default() };
    JsonKind::ALL.into_iter().for_each(|kind| shape.limit(kind, |own| own.meet(&limits)));
}

/// `check` as a branch of `allOf`, where a null does not reach it.
pub fn nested(check: Check) -> Check {
    keyword("allOf", vec![check])
}

impl<'a> Reader<'a> {
    pub(super) fn keywords(&mut self, schema: &'a Value) -> TypeShape {
        let mut shape = merge(annotations(schema), kinds(schema));
        let values = schema["enum"].as_array().cloned().or_else(|| Some(vec![schema.get("const")?.clone()]));
        if let Some(values) = values {
            // schemars gives a unit enum inside a tagged variant the type of the variant.
            let is_flattened = shape.kind() == Some(JsonKind::Object) && values.iter().all(Value::is_string);
            shape = merge(shape, if is_flattened { flattened(listed(&values)) } else { listed(&values) });
        }
        for kind in shape.kinds() {
            let limits = limits(schema, kind, &mut shape.about);
            shape.limit(kind, |own| own.meet(&limits));
        }
        shape.limit(JsonKind::Number, round_inward);
        if is_int_or_string(schema) {
            shape.hint = SpellingHint::IntOrString;
        }
        let mut structure = if shape.lists.is_empty() { TypeShape::default() } else { self.list(schema) };
        structure.object = shape.object.is_some().then(|| Rc::new(self.object(schema, &mut shape.about)));
        conditions(schema, &mut shape);
        merge(shape, TypeShape { null: true, scalars: TypeShape::any().scalars, ..structure })
    }

    fn list(&mut self, schema: &'a Value) -> TypeShape {
        let (positions, rest) = match (&schema["prefixItems"], &schema["items"]) {
            (Value::Array(positions), rest) => (&positions[..], rest),
            (_, Value::Array(positions)) => (&positions[..], &schema["additionalItems"]),
            (_, items) => (&[][..], items),
        };
        let rest = (!rest.is_null()).then(|| self.child(rest));
        let mut shape = if positions.is_empty() {
            TypeShape { lists: vec![List { items: rest.map(Rc::new), ..List::default() }], ..TypeShape::default() }
        } else {
            let goes_on = schema["maxItems"].as_u64().is_none_or(|max| max > positions.len() as u64);
            let positions = positions.iter().map(|position| self.child(position)).collect();
            tuple(positions, goes_on.then(|| rest.unwrap_or_else(TypeShape::any)))
        };
        for list in &mut shape.lists {
            list.unordered = schema["uniqueItems"] == true;
            list.merge = match schema[LIST_TYPE].as_str() {
                Some("atomic") => Some(ListMerge::Atomic),
                Some("set") => Some(ListMerge::Set),
                Some("map") => Some(ListMerge::Keyed(distinct(names(&schema[LIST_KEYS])))),
                _ => None,
            };
            list.declared = list.merge.is_some();
        }
        shape
    }

    fn object(&mut self, schema: &'a Value, about: &mut About) -> Object {
        let mut object = Object {
            required: names(&schema["required"]).collect(),
            // kube's `StructMerge` writes a keyword that the server does not have.
            merge: [MAP_TYPE, "x-kubernetes-struct-type"]
                .iter()
                .find_map(|keyword| Some(schema[keyword].as_str()?.to_owned())),
            embedded: schema[EMBEDDED] == true,
            ..Object::default()
        };
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            object.fields.insert(name.clone(), Rc::new(self.child(field)));
        }
        let mut patterns: Vec<(&String, &Value)> =
            schema["patternProperties"].as_object().into_iter().flatten().collect();
        patterns.sort_by_key(|(pattern, _)| *pattern);
        let others = ["additionalProperties", "unevaluatedProperties"].iter().find_map(|keyword| schema.get(keyword));
        let is_closed = others.is_some_and(|others| others == false);
        let kept = patterns.iter().map(|(_, values)| *values).chain(others.filter(|_| !is_closed));
        let kept: Vec<TypeShape> = kept.map(|values| self.child(values)).collect();
        object.rest = match &kept[..] {
            [] if is_closed => OtherMembers::Denied,
            [] => OtherMembers::Ignored,
            [any] if any.is_unconstrained() && any.rules.is_empty() => OtherMembers::Kept(None),
            kept => OtherMembers::Kept(Some(Rc::new(widen(&kept.iter().collect::<Vec<_>>())))),
        };
        let patterns: Vec<&str> = patterns.iter().map(|(pattern, _)| pattern.as_str()).collect();
        object.keys = match patterns[..] {
            [pattern @ (r"^\d+$" | r"^-?\d+$")] if is_closed => Some(Keys::Integers {
                signed: pattern.contains('-'),
                format: schema[KEY_FORMAT].as_str().map(str::to_owned),
            }),
            [_, ..] if is_closed => Some(Keys::Matching(text::pattern(&patterns.join("|")))),
            _ => schema["propertyNames"]["pattern"].as_str().map(|pattern| Keys::Matching(text::pattern(pattern))),
        };
        if object.keys.is_none() && (!patterns.is_empty() || schema.get("propertyNames").is_some()) {
            about.loose("the keys of this map are not checked");
        }
        object
    }
}

/// Applies the keywords that speak of the whole value, branches and references included.
pub fn finish(schema: &Value, shape: &mut TypeShape) {
    if schema[PRESERVE] == true && shape.kinds() != JsonKind::ALL {
        shape.keep_unknown_fields();
    } else if schema[PRESERVE] == true {
        // The typeless spelling, which says `nullable` when it means it. With no checks at all it is a `Value`.
        shape.null &= ["anyOf", "not", "properties", "items"].iter().all(|keyword| schema.get(keyword).is_none());
        if schema.get("properties").is_none() && schema.get("additionalProperties").is_none() {
            shape.keep_unknown_fields();
        }
    }
    shape.null |= schema["nullable"] == true;
    options::apply(schema, shape);
}

/// A handwritten schema that has `properties` or `items` and forgets `type` describes a struct or a list.
pub fn infer_type(schema: &Value, shape: TypeShape) -> TypeShape {
    let kind = match (schema.get("properties"), schema.get("items")) {
        (Some(_), None) => JsonKind::Object,
        (None, Some(_)) => JsonKind::List,
        _ => return shape,
    };
    if shape.kinds() != JsonKind::ALL || schema[PRESERVE] == true {
        return shape;
    }
    merge(shape, TypeShape::of(&[kind], schema["nullable"] == true))
}

/// The strings in `list`.
pub fn names(list: &Value) -> impl Iterator<Item = String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned)
}

fn listed(values: &[Value]) -> TypeShape {
    let kinds = distinct(values.iter().filter_map(JsonKind::of));
    let mut shape = TypeShape::of(&kinds, values.contains(&Value::Null));
    for kind in kinds {
        let values: Vec<Value> = values.iter().filter(|value| JsonKind::of(value) == Some(kind)).cloned().collect();
        let whole = values.iter().all(Value::is_i64);
        shape.limit(kind, |limits| *limits = Limits { values: Some(values.clone()), whole, ..Limits::default() });
    }
    shape
}

fn limits(schema: &Value, kind: JsonKind, about: &mut About) -> Limits {
    let mut limits = match (kind, schema["format"].as_str()) {
        (JsonKind::Number, Some(format)) => formats::number(format),
        (JsonKind::String, Some(format)) => formats::string(format, about),
        _ => Limits::default(),
    };
    let Some([min, max]) = kind.bounds() else { return limits };
    let mut bound = |name: &str, exclusive: bool| {
        let value = schema[name].as_number().filter(|_| kind == JsonKind::Number || schema[name].is_u64())?;
        let bound = RangeEnd { value: value.clone(), exclusive };
        if bound.float().abs() > MAX_BOUND {
            about.loose(format!("`{name}: {value}` is left out: Terraform cannot install a bound beyond 2^53"));
        }
        (bound.float().abs() <= MAX_BOUND).then_some(bound)
    };
    let is_exclusive = |flag: &str| kind == JsonKind::Number && schema[flag] == true;
    let (min, max) = (bound(min, is_exclusive("exclusiveMinimum")), bound(max, is_exclusive("exclusiveMaximum")));
    limits.meet(&Limits { min, max, ..Limits::default() });
    let mut more = Limits::default();
    if kind == JsonKind::Number {
        (more.min, more.max) = (bound("exclusiveMinimum", true), bound("exclusiveMaximum", true));
        more.tests.extend(schema["multipleOf"].as_number().map(|factor| keyword("multipleOf", factor.clone())));
    } else if kind == JsonKind::String {
        more.tests.extend(schema["pattern"].as_str().map(|pattern| keyword("pattern", text::pattern(pattern))));
    }
    limits.meet(&more);
    limits
}

/// The server compares an integer with whole bounds only.
fn round_inward(limits: &mut Limits) {
    if limits.whole {
        for (end, round) in [(&mut limits.min, f64::ceil as fn(f64) -> f64), (&mut limits.max, f64::floor)] {
            if let Some(bound) = end.as_mut().filter(|bound| bound.value.is_f64()) {
                let exclusive = bound.exclusive && bound.float().fract() == 0.0;
                *bound = RangeEnd { exclusive, ..RangeEnd::at(round(bound.float()) as i64) };
            }
        }
    }
}

/// Reads `not`, `if` and `dependentRequired`, and says which validating keywords are lost.
fn conditions(schema: &Value, shape: &mut TypeShape) {
    let mut lost = Vec::from_iter(INEXPRESSIBLE.into_iter().filter(|keyword| schema.get(keyword).is_some()));
    match schema.get("not").map(portable::convert) {
        Some(Some(refused)) => require(shape, &check::not(refused)),
        Some(None) => lost.push("not"),
        None => {}
    }
    if schema.get("if").is_some() {
        let branch = |keyword: &str| schema.get(keyword).map_or(Some(Check::new()), portable::convert);
        match (branch("if"), branch("then"), branch("else")) {
            (Some(condition), Some(then), Some(otherwise)) => {
                let cases = [check::any([then, check::not(condition.clone())]), check::any([otherwise, condition])];
                cases.into_iter().filter(|case| !case.is_empty()).for_each(|case| require(shape, &nested(case)));
            }
            _ => lost.push("if"),
        }
    }
    let mut dependents: Vec<(&String, &Value)> =
        schema["dependentRequired"].as_object().into_iter().flatten().collect();
    dependents.sort_by_key(|(name, _)| *name);
    for (name, needed) in dependents {
        let test =
            check::any([check::required(&names(needed).collect::<Vec<_>>()), check::not(check::required([name]))]);
        shape.limit(JsonKind::Object, |limits| limits.tests.push(nested(test.clone())));
    }
    for keyword in lost {
        shape.about.unmet(format!("this `{keyword}` cannot be written in a CRD, so it is not checked"));
    }
}
