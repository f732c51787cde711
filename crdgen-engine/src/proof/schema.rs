//! Schema keywords as formulas, with the meaning that the server gives them.

use std::collections::BTreeMap;

use crdgen_core::crd::{AdditionalProperties, Child, JsonType, Schema, Slot, StringFormat};
use crdgen_core::server::Feature;
use serde_json::Value;

use super::{Formula, JsonKinds, PlaceId, Predicate, Question, Values, stored_child};

/// A keyword that checks a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Enum,
    Minimum,
    Maximum,
    MultipleOf,
    MinLength,
    MaxLength,
    Pattern,
    Format,
    MinItems,
    MaxItems,
    MinProperties,
    MaxProperties,
    AllOf,
    AnyOf,
    OneOf,
    Not,
}

impl Keyword {
    /// Those whose argument is a number.
    pub const LIMITS: [Self; 9] = [
        Self::Minimum,
        Self::Maximum,
        Self::MultipleOf,
        Self::MinLength,
        Self::MaxLength,
        Self::MinItems,
        Self::MaxItems,
        Self::MinProperties,
        Self::MaxProperties,
    ];

    pub const JUNCTORS: [Self; 4] = [Self::AllOf, Self::AnyOf, Self::OneOf, Self::Not];

    /// How a schema spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enum => "enum",
            Self::Minimum => "minimum",
            Self::Maximum => "maximum",
            Self::MultipleOf => "multipleOf",
            Self::MinLength => "minLength",
            Self::MaxLength => "maxLength",
            Self::Pattern => "pattern",
            Self::Format => "format",
            Self::MinItems => "minItems",
            Self::MaxItems => "maxItems",
            Self::MinProperties => "minProperties",
            Self::MaxProperties => "maxProperties",
            Self::AllOf => "allOf",
            Self::AnyOf => "anyOf",
            Self::OneOf => "oneOf",
            Self::Not => "not",
        }
    }

    /// Its argument in `schema`.
    pub fn argument(self, schema: Schema<'_>) -> Option<&Value> {
        schema.keyword(self.name())
    }

    /// Whether it is a bound of `schema` that is itself outside the range.
    pub fn is_exclusive(self, schema: Schema<'_>) -> bool {
        let bound = match self {
            Self::Minimum => schema.minimum(),
            Self::Maximum => schema.maximum(),
            _ => None,
        };
        bound.is_some_and(|bound| bound.exclusive)
    }
}

/// Whether `schema` passes a null that reaches it. The server then checks only `type` and `enum`, and no `enum` takes
/// null, even if it lists it.
pub fn takes_null(schema: Schema<'_>) -> bool {
    schema.choices().is_empty() && (schema.is_nullable() || JsonKinds::typed(schema) == !JsonKinds::BLANK)
}

impl Question<'_, '_> {
    /// That the value at `place`, which is not null, passes one keyword of `schema`.
    pub fn keyword(&mut self, place: PlaceId, schema: Schema<'_>, keyword: Keyword) -> Formula {
        let Some(argument) = keyword.argument(schema) else { return Formula::Constant(true) };
        let check = match keyword {
            Keyword::Enum => Some(Formula::listed(place, schema.choices())),
            Keyword::Pattern => schema.pattern().map(|pattern| if_string(place, Predicate::Matches(pattern.into()))),
            Keyword::Format => Some(self.format(place, schema)),
            Keyword::AllOf => self.branches(place, schema.all_of()).map(Formula::all),
            Keyword::AnyOf => self.branches(place, schema.any_of()).map(Formula::any),
            Keyword::OneOf => self.branches(place, schema.one_of()).map(|branches| Formula::count(1, 1, branches)),
            Keyword::Not => schema.negated().map(|negated| !self.branch(place, negated)),
            _ => argument.as_f64().map(|number| self.limit(place, keyword, number, keyword.is_exclusive(schema))),
        };
        check.unwrap_or(Formula::Constant(true))
    }

    fn format(&self, place: PlaceId, schema: Schema<'_>) -> Formula {
        let version = self.prover.version;
        match schema.string_format() {
            Some(StringFormat::Password) => formatted(place, schema),
            Some(format) if format.applies_to_resources(version) => {
                formatted(place, schema) & if_string(place, Predicate::Format(format))
            }
            _ if !Feature::NumericFormats.is_in(version) => Formula::Constant(true),
            _ => match (schema.json_type(), schema.format()) {
                (Some(JsonType::Integer), Some("int32")) => Formula::between(place, i32::MIN.into(), i32::MAX.into()),
                (Some(JsonType::Number), Some("float")) => Formula::between(place, f32::MIN.into(), f32::MAX.into()),
                _ => Formula::Constant(true),
            },
        }
    }

    /// One of [`Keyword::LIMITS`].
    fn limit(&mut self, place: PlaceId, keyword: Keyword, number: f64, is_exclusive: bool) -> Formula {
        // To check a number that is written as an integer, the server cuts the argument's fraction off: `minimum: 0.5`
        // lets 0 in, and `multipleOf: 0.5` lets no integer in.
        let for_numbers = |check: &dyn Fn(JsonKinds, f64) -> Formula| {
            if number.fract() == 0.0 {
                return check(JsonKinds::NUMBER, number);
            }
            let is_cut = Formula::is(place, JsonKinds::INTEGER) & !Formula::Fact(place, Predicate::HasPoint);
            let when_cut = is_cut.clone().implies(check(JsonKinds::INTEGER, number.trunc()));
            when_cut & (is_cut | check(JsonKinds::NUMBER, number))
        };
        match keyword {
            Keyword::Minimum => for_numbers(&|of, bound| at_least(place, of, bound, is_exclusive)),
            Keyword::Maximum => {
                let within = for_numbers(&|of, bound| at_most(place, of, bound, is_exclusive));
                if number < -(i64::MIN as f64) {
                    return within;
                }
                // Whether such a bound overflows, and so refuses every integer, depends on the server's processor.
                within & Formula::is(place, JsonKinds::INTEGER).implies(self.unknown("large bounds saturate".into()))
            }
            Keyword::MultipleOf => for_numbers(&|of, factor| {
                let is_multiple = Formula::Constant(factor > 0.0) & Formula::Fact(place, Predicate::MultipleOf(factor));
                Formula::is(place, of).implies(is_multiple)
            }),
            Keyword::MinLength => at_least(place, JsonKinds::STRING, number, false),
            Keyword::MaxLength => at_most(place, JsonKinds::STRING, number, false),
            Keyword::MinItems => at_least(place, JsonKinds::ARRAY, number, false),
            Keyword::MaxItems => at_most(place, JsonKinds::ARRAY, number, false),
            Keyword::MinProperties => at_least(place, JsonKinds::OBJECT, number, false),
            Keyword::MaxProperties => at_most(place, JsonKinds::OBJECT, number, false),
            _ => Formula::Constant(true),
        }
    }

    /// That the value is no object, or one with the field `name`.
    pub fn requires(&mut self, place: PlaceId, name: &str) -> Formula {
        let field = self.child(place, Child::Field(name));
        Formula::is(place, JsonKinds::OBJECT).implies(!Formula::is(field, JsonKinds::ABSENT))
    }

    /// That the value passes each keyword of `schema` that checks it on its own.
    pub(super) fn plain_keywords(&mut self, place: PlaceId, schema: Schema<'_>) -> Formula {
        let keywords = [Keyword::Enum].into_iter().chain(Keyword::LIMITS).chain([Keyword::Pattern, Keyword::Format]);
        Formula::all(keywords.map(|keyword| self.keyword(place, schema, keyword)))
    }

    pub(super) fn junctors(&mut self, place: PlaceId, schema: Schema<'_>) -> Formula {
        Formula::all(Keyword::JUNCTORS.map(|keyword| self.keyword(place, schema, keyword)))
    }

    /// `None` if there is no branch, since the junctor then checks nothing.
    fn branches<'s>(&mut self, place: PlaceId, schemas: impl Iterator<Item = Schema<'s>>) -> Option<Vec<Formula>> {
        let branches: Vec<Formula> = schemas.map(|branch| self.branch(place, branch)).collect();
        if branches.is_empty() { None } else { Some(branches) }
    }

    /// That the value at `place`, which is not null, passes `schema`, a part of `allOf`, `anyOf`, `oneOf` or `not`.
    pub fn branch(&mut self, place: PlaceId, schema: Schema<'_>) -> Formula {
        let mut checks = vec![self.plain_keywords(place, schema), self.junctors(place, schema)];
        if schema.type_name().is_some() {
            checks.push(Formula::is(place, JsonKinds::typed(schema)));
        }
        checks.extend(schema.required().map(|name| self.requires(place, name)));
        let properties: BTreeMap<&str, Schema<'_>> = schema.properties().collect();
        for (name, property) in &properties {
            let field = self.child(place, Child::Field(name));
            checks.push(self.blank_or_branch(field, *property));
        }
        if schema.additional_properties() == AdditionalProperties::Forbidden {
            checks.push(self.has_only(place, &Vec::from_iter(properties.into_keys())));
        }
        if let Some(items) = schema.items() {
            let item = self.child(place, Child::Item);
            let body = self.blank_or_branch(item, items);
            checks.push(Formula::is(place, JsonKinds::ARRAY).implies(self.every(place, body)));
        }
        Formula::all(checks)
    }

    /// That the value has no fields but `names`, which are sorted.
    fn has_only(&mut self, place: PlaceId, names: &[&str]) -> Formula {
        let Some(slot) = self.slot(place) else { return Formula::Constant(true) };
        let mut checks = Vec::new();
        let gained =
            self.places[place].new_slot.into_iter().flat_map(Slot::names).filter(|name| slot.field(name).is_none());
        for surplus in slot.names().chain(gained).filter(|name| names.binary_search(name).is_err()) {
            checks.push(Formula::is(self.child(place, Child::Field(surplus)), JsonKinds::ABSENT));
        }
        if stored_child(slot, Child::Other).is_some() {
            checks.push(self.unknown(format!("#{place} has no unnamed field but {names:?}")));
        }
        Formula::all(checks)
    }

    fn blank_or_branch(&mut self, place: PlaceId, schema: Schema<'_>) -> Formula {
        let passed_over = if takes_null(schema) { JsonKinds::BLANK } else { JsonKinds::ABSENT };
        // An `enum` that lists null would otherwise seem to take it.
        Formula::is(place, passed_over) | (!Formula::is(place, JsonKinds::NULL) & self.branch(place, schema))
    }
}

impl Formula {
    /// That the value is one of `choices`, if there are any.
    pub fn listed(place: PlaceId, choices: &[Value]) -> Self {
        Formula::Constant(choices.is_empty()) | Formula::Fact(place, Predicate::Among(Values::new(choices)))
    }

    /// That the value is no number, or one from `least` to `most`.
    pub fn between(place: PlaceId, least: f64, most: f64) -> Self {
        at_least(place, JsonKinds::NUMBER, least, false) & at_most(place, JsonKinds::NUMBER, most, false)
    }

    /// That the value is no list, or one of at most `count` items.
    pub fn at_most_items(place: PlaceId, count: u32) -> Self {
        at_most(place, JsonKinds::ARRAY, count.into(), false)
    }
}

fn if_string(place: PlaceId, predicate: Predicate) -> Formula {
    Formula::is(place, JsonKinds::STRING).implies(Formula::Fact(place, predicate))
}

/// Where a schema has no type, a string format stands in for one. The server lets lists through it too.
fn formatted(place: PlaceId, schema: Schema<'_>) -> Formula {
    let has_type = JsonKinds::typed(schema) != !JsonKinds::BLANK;
    Formula::Constant(has_type) | Formula::is(place, JsonKinds::STRING | JsonKinds::ARRAY)
}

/// True of other kinds than `of`, like the keywords.
fn at_least(place: PlaceId, of: JsonKinds, bound: f64, exclusive: bool) -> Formula {
    Formula::is(place, of).implies(Formula::Fact(place, Predicate::Reaches { of, bound, strictly: exclusive }))
}

fn at_most(place: PlaceId, of: JsonKinds, bound: f64, exclusive: bool) -> Formula {
    !Formula::Fact(place, Predicate::Reaches { of, bound, strictly: !exclusive })
}
