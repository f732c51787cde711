//! What a statement says once the new schema has filled in its defaults.
//!
//! A place is the value that the old schema stored. The server checks a request against the new schema only after that
//! has filled in what the request left out, so each fact about such a field is replaced by what is true of its default.

use serde_json::Value;

use super::domain::evaluate;
use super::question::Link;
use super::{Filling, Formula, JsonKinds, PlaceId, Predicate, Question, Values};

impl<'a> Question<'a, '_> {
    /// That `formula` is true of what the new schema makes of the same request.
    pub fn after_defaults(&mut self, formula: Formula) -> Formula {
        if !self.places[self.subject()].difference.is_some_and(|difference| difference.fills_inside) {
            return formula;
        }
        match formula {
            Formula::Constant(_) => formula,
            Formula::Fact(place, predicate) => self.fact_after_defaults(place, predicate),
            Formula::Count { least, most, parts } => {
                Formula::count(least, most, parts.into_iter().map(|part| self.after_defaults(part)))
            }
        }
    }

    fn fact_after_defaults(&mut self, place: PlaceId, predicate: Predicate) -> Formula {
        let mut on_default = Formula::Fact(place, predicate.clone());
        let mut result = match (predicate, self.places[place].difference.filter(|it| it.fills_inside)) {
            (Predicate::Every(number), _) => {
                // The claim about each item may also speak of fields outside the list.
                let (item, holds) = self.quantifiers[number].clone();
                let holds = self.after_defaults(holds);
                self.quantify(place, item, holds)
            }
            (Predicate::Reaches { of: JsonKinds::OBJECT, bound, strictly }, Some(difference)) => {
                let added = difference.children().filter(|(_, field)| field.new_default().is_some()).count();
                Formula::Fact(
                    place,
                    Predicate::Reaches { of: JsonKinds::OBJECT, bound: bound - added as f64, strictly },
                )
            }
            (Predicate::Among(values), Some(_)) => self.unknown(format!("#{place} is filled to one of {values:?}")),
            (predicate, _) => Formula::Fact(place, predicate),
        };
        if matches!(result, Formula::Fact(_, Predicate::Every(_))) {
            on_default = result.clone();
        }
        for field in self.refilled_around(place) {
            let Some((before, after)) = self.refilling(field) else { continue };
            let filled = self.assuming(&on_default, field, after.value());
            let is_left_out = self.was_left_out(field, before);
            result = (is_left_out.clone() & filled) | (!is_left_out & result);
        }
        result
    }

    /// `place` and the fields that hold it, as far as their defaults have changed, from the nearest outwards. The
    /// subject and what is above it do not count: the server holds their defaults to its checks when it takes the CRD.
    fn refilled_around(&self, place: PlaceId) -> Vec<PlaceId> {
        let inside = self.upwards(place).take_while(|up| *up > self.subject());
        inside.filter(|up| self.parent(*up).is_some() && self.refilling(*up).is_some()).collect()
    }

    fn refilling(&self, place: PlaceId) -> Option<&'a (Filling, Filling)> {
        self.places[place].difference?.refilling.as_ref()
    }

    /// That the request had the parent of `field` and not the field, which the old schema then stored as `before`.
    fn was_left_out(&self, field: PlaceId, before: &Filling) -> Formula {
        match (before.value(), self.parent(field)) {
            (None, Some(parent)) => Formula::is(parent, JsonKinds::OBJECT) & Formula::is(field, JsonKinds::ABSENT),
            // A stored object keeps the default that it was given.
            (Some(default), _) if !self.places[field].is_before => Formula::left_out(field, default),
            _ => Formula::Constant(false),
        }
    }

    /// The value that `place` has whenever it has one, if it is a new field or lies in one.
    pub(super) fn fixed_value(&self, place: PlaceId) -> Option<&'a Value> {
        let &[field] = &self.refilled_around(place)[..] else { return None };
        self.value_inside(self.places[field].difference?.new_default(), field, place)?
    }

    /// Whether CEL may see another value at `place` after the upgrade, though the old schema had the field.
    pub(super) fn reads_differently(&self, place: PlaceId) -> bool {
        let changes = |place: PlaceId| self.places[place].difference.is_some_and(|it| it.changes_default);
        let is_retyped = self.places[place].difference.is_some_and(|difference| difference.retypes);
        is_retyped || changes(place) || self.refilled_around(place).into_iter().any(changes)
    }

    /// What is left of `formula` when `place` has this `value`, or has none.
    pub fn assuming(&mut self, formula: &Formula, place: PlaceId, value: Option<&Value>) -> Formula {
        let (inner, predicate) = match formula {
            Formula::Count { least, most, parts } => {
                return Formula::count(*least, *most, parts.iter().map(|part| self.assuming(part, place, value)));
            }
            Formula::Fact(inner, predicate) => (*inner, predicate),
            Formula::Constant(_) => return formula.clone(),
        };
        if !self.is_within(inner, place) {
            let Predicate::Every(number) = predicate else { return formula.clone() };
            let (item, holds) = self.quantifiers[*number].clone();
            let holds = self.assuming(&holds, place, value);
            return self.quantify(inner, item, holds);
        }
        let truth = match (self.value_inside(value, place, inner), predicate) {
            (Some(Some(Value::Array(items))), Predicate::Every(number)) => {
                let (item, holds) = self.quantifiers[*number].clone();
                let of_items = Formula::all(items.iter().map(|one| self.assuming(&holds, item, Some(one))));
                return self.assuming(&of_items, place, value);
            }
            (Some(_), Predicate::HasPoint | Predicate::LeftOut) => Some(false),
            (Some(Some(found)), _) => evaluate(predicate, found),
            (Some(None), _) => Some(matches!(predicate, Predicate::Is(kinds) if kinds.meets(JsonKinds::ABSENT))),
            (None, _) => None,
        };
        truth.map_or_else(|| self.unknown(format!("{formula:?} in a default")), Formula::Constant)
    }

    /// What is at `inner` when `outer` has this `value`. `None` if that depends on which item or entry is meant.
    fn value_inside<'v>(&self, value: Option<&'v Value>, outer: PlaceId, inner: PlaceId) -> Option<Option<&'v Value>> {
        if inner == outer {
            return Some(value);
        }
        let (parent, link) = self.places[inner].from.as_ref()?;
        match (self.value_inside(value, outer, *parent)?, link) {
            (None, _) => Some(None),
            (Some(object), Link::Field(name)) => Some(object.get(name)),
            _ => None,
        }
    }
}

impl Formula {
    /// That a request left the field at `place` out, so that it has its `default`.
    pub fn left_out(place: PlaceId, default: &Value) -> Self {
        Formula::Fact(place, Predicate::LeftOut) & Formula::Fact(place, Predicate::Among(Values::new([default])))
    }
}
