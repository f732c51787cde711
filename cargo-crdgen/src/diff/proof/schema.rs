//! Schema keywords as formulas, with the meaning that the server gives them.

use serde_json::Value;

use super::{Formula, Kinds, PlaceId, Problem, Test};
use crate::diff::slot::Key;
use crate::diff::values::Values;
use crdgen_core::crd::Located;
use crdgen_core::crd::strings;
use crdgen_core::server::{Feature, Format};

/// The keywords that check a value on their own.
pub(super) const LIMITS: [&str; 12] = [
    "enum",
    "minimum",
    "maximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];

pub(super) const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

impl Problem<'_, '_> {
    /// That the value at `place`, which is not null, passes one keyword of `schema`.
    pub fn keyword(&mut self, place: PlaceId, schema: &Value, keyword: &str) -> Formula {
        let argument = &schema[keyword];
        let only_if = |kind, test| Formula::is(place, kind).implies(Formula::Fact(place, test));
        match (keyword, argument) {
            ("enum", Value::Array(values)) if !values.is_empty() => {
                Formula::Fact(place, Test::Among(Values::new(values)))
            }
            ("pattern", Value::String(pattern)) => only_if(Kinds::STRING, Test::Matches(pattern.as_str().into())),
            ("format", Value::String(name)) => match Format::named(name) {
                Some(format) if format.name == "password" => formatted(place, schema),
                Some(format) if format.applies_to_resources(self.prover.version) => {
                    formatted(place, schema) & only_if(Kinds::STRING, Test::Format(format.name))
                }
                _ if Feature::NumericFormats.is_in(self.prover.version) => Self::number_format(place, schema),
                _ => Formula::Constant(true),
            },
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) if !branches.is_empty() => {
                let branches: Vec<Formula> = branches.iter().map(|branch| self.branch(place, branch)).collect();
                match keyword {
                    "allOf" => Formula::all(branches),
                    "anyOf" => Formula::any(branches),
                    _ => Formula::count(1, 1, branches),
                }
            }
            ("not", Value::Object(_)) => !self.branch(place, argument),
            // Whether such a bound overflows, and so refuses every integer, depends on the server's processor.
            ("maximum", _) if argument.as_f64().is_some_and(|bound| bound >= -(i64::MIN as f64)) => {
                let fits = Formula::is(place, Kinds::INTEGER).implies(self.unknown("large bounds saturate".into()));
                fits & bound(place, schema, keyword, argument.as_f64().unwrap_or_default())
            }
            (_, Value::Number(number)) => {
                number.as_f64().map_or(Formula::Constant(true), |number| bound(place, schema, keyword, number))
            }
            _ => Formula::Constant(true),
        }
    }

    /// That a number fits the width that the `format` of `schema` names.
    pub fn number_format(place: PlaceId, schema: &Value) -> Formula {
        match (schema["type"].as_str(), schema["format"].as_str()) {
            (Some("integer"), Some("int32")) => Self::between(place, i32::MIN.into(), i32::MAX.into()),
            (Some("number"), Some("float")) => Self::between(place, f32::MIN.into(), f32::MAX.into()),
            _ => Formula::Constant(true),
        }
    }

    /// That the value is no number, or one from `least` to `most`.
    pub fn between(place: PlaceId, least: f64, most: f64) -> Formula {
        at_least(place, Kinds::NUMBER, least, false) & at_most(place, Kinds::NUMBER, most, false)
    }

    /// That the value is no object, or one with the field `name`.
    pub fn requires(&mut self, place: PlaceId, name: &str) -> Formula {
        let field = self.child(place, Key::Field(name));
        Formula::is(place, Kinds::OBJECT).implies(!Formula::is(field, Kinds::ABSENT))
    }

    /// That the value passes each of these `keywords`.
    pub(super) fn keywords(&mut self, place: PlaceId, schema: &Value, keywords: &[&str]) -> Formula {
        Formula::all(keywords.iter().map(|keyword| self.keyword(place, schema, keyword)))
    }

    /// That the value at `place`, which is not null, passes `schema`, a part of `allOf`, `anyOf`, `oneOf` or `not`.
    pub fn branch(&mut self, place: PlaceId, schema: &Value) -> Formula {
        let mut checks = vec![self.keywords(place, schema, &LIMITS), self.keywords(place, schema, &JUNCTORS)];
        if schema["type"].is_string() {
            checks.push(Formula::is(place, Kinds::typed(schema)));
        }
        checks.extend(strings(&schema["required"]).map(|name| self.requires(place, name)));
        for (name, property) in Located::root(&schema["properties"]).members() {
            let field = self.child(place, Key::Field(name));
            checks.push(self.blank_or_branch(field, property.value));
        }
        if schema["additionalProperties"] == false {
            checks.push(self.has_only(place, &schema["properties"]));
        }
        if schema["items"].is_object() {
            let item = self.child(place, Key::Item);
            let body = self.blank_or_branch(item, &schema["items"]);
            checks.push(Formula::is(place, Kinds::ARRAY).implies(self.every(place, body)));
        }
        Formula::all(checks)
    }

    /// That the value has no fields but those in `properties`.
    fn has_only(&mut self, place: PlaceId, properties: &Value) -> Formula {
        let Some(slot) = self.slot(place) else { return Formula::Constant(true) };
        let surplus: Vec<&str> = slot.names().filter(|name| properties.get(name).is_none()).collect();
        let mut checks: Vec<Formula> =
            surplus.into_iter().map(|name| Formula::is(self.child(place, Key::Field(name)), Kinds::ABSENT)).collect();
        if slot.child(Key::Other).is_some() {
            let names: Vec<&str> = Located::root(properties).members().map(|(name, _)| name).collect();
            checks.push(self.unknown(format!("#{place} has no unnamed field but {names:?}")));
        }
        Formula::all(checks)
    }

    fn blank_or_branch(&mut self, place: PlaceId, schema: &Value) -> Formula {
        let passed_over = if Self::takes_null(schema) { Kinds::BLANK } else { Kinds::ABSENT };
        // An `enum` that lists null would otherwise seem to take it.
        Formula::is(place, passed_over) | (!Formula::is(place, Kinds::NULL) & self.branch(place, schema))
    }
}

/// Where a schema has no type, a string format stands in for one. The server lets lists through it too.
fn formatted(place: PlaceId, schema: &Value) -> Formula {
    match Kinds::typed(schema) == !Kinds::BLANK {
        true => Formula::is(place, Kinds::STRING | Kinds::ARRAY),
        false => Formula::Constant(true),
    }
}

/// A keyword whose argument is a number.
fn bound(place: PlaceId, schema: &Value, keyword: &str, number: f64) -> Formula {
    // To check a number that is written as an integer, the server cuts the argument's fraction off: `minimum: 0.5`
    // lets 0 in, and `multipleOf: 0.5` lets no integer in.
    let for_numbers = |check: &dyn Fn(Kinds, f64) -> Formula| match number.fract() == 0.0 {
        true => check(Kinds::NUMBER, number),
        false => {
            let is_cut = Formula::is(place, Kinds::INTEGER) & !Formula::Fact(place, Test::HasPoint);
            is_cut.clone().implies(check(Kinds::INTEGER, number.trunc())) & (is_cut | check(Kinds::NUMBER, number))
        }
    };
    match keyword {
        "minimum" => for_numbers(&|of, bound| at_least(place, of, bound, schema["exclusiveMinimum"] == true)),
        "maximum" => for_numbers(&|of, bound| at_most(place, of, bound, schema["exclusiveMaximum"] == true)),
        "multipleOf" => for_numbers(&|of, factor| {
            let is_multiple =
                if factor > 0.0 { Formula::Fact(place, Test::MultipleOf(factor)) } else { Formula::Constant(false) };
            Formula::is(place, of).implies(is_multiple)
        }),
        "minLength" => at_least(place, Kinds::STRING, number, false),
        "maxLength" => at_most(place, Kinds::STRING, number, false),
        "minItems" => at_least(place, Kinds::ARRAY, number, false),
        "maxItems" => at_most(place, Kinds::ARRAY, number, false),
        "minProperties" => at_least(place, Kinds::OBJECT, number, false),
        "maxProperties" => at_most(place, Kinds::OBJECT, number, false),
        _ => Formula::Constant(true),
    }
}

/// True of other kinds than `of`, like the keywords.
fn at_least(place: PlaceId, of: Kinds, bound: f64, exclusive: bool) -> Formula {
    Formula::is(place, of).implies(Formula::Fact(place, Test::Reaches { of, bound, strictly: exclusive }))
}

fn at_most(place: PlaceId, of: Kinds, bound: f64, exclusive: bool) -> Formula {
    !Formula::Fact(place, Test::Reaches { of, bound, strictly: !exclusive })
}
