//! What the schema guarantees of the places that a question mentions.

use crdgen_core::crd::Child;

use super::question::Link;
use super::{Formula, JsonKinds, Keyword, PlaceId, Predicate, Question, stored_child, sure_fields, takes_null};

/// What is taken for granted of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Premises {
    /// It has the types, required fields, defaults and listed values of its schema. This is the quickest.
    Structure,
    /// It passes every keyword.
    Keywords,
    /// Besides, no rule is false of it, though one may end in an error.
    NoRuleIsFalse,
    /// The server accepts it.
    Valid,
}

impl Question<'_, '_> {
    /// `wanted`, and all that is known of the places that it mentions, and of those that this mentions in turn.
    pub(super) fn conditions(&mut self, wanted: Formula, premises: Premises) -> Vec<Formula> {
        let mut known = vec![wanted];
        for (parent, stop) in self.route.stops[self.first_stop + 1..].iter().enumerate() {
            known.push(Formula::is(parent, JsonKinds::holding(stop.child)));
        }
        let mut described = 0;
        while described < self.places.len() {
            known.push(self.guarantee(described, premises));
            described += 1;
        }

        let mut ties = Vec::new();
        if !self.quantifiers.is_empty() {
            known.iter().for_each(|formula| self.tie_items(formula, true, false, &mut ties));
        }
        known.append(&mut ties);

        let mut counted: Vec<(PlaceId, Predicate)> = Vec::new();
        for formula in known.iter().filter(|_| !self.prover.is_spent()) {
            formula.visit(&mut |place, predicate| {
                let counts_fields = matches!(predicate, Predicate::Reaches { of: JsonKinds::OBJECT, .. });
                if counts_fields && !counted.contains(&(place, predicate.clone())) {
                    counted.push((place, predicate.clone()));
                }
            });
        }
        known.extend(counted.into_iter().map(|(place, predicate)| self.field_count(place, predicate)));
        known
    }

    /// What the schema guarantees of the value at `place`, and of its parent if it is there. Its children speak for
    /// themselves once they are mentioned.
    fn guarantee(&mut self, place: PlaceId, premises: Premises) -> Formula {
        let Some(slot) = self.slot(place) else { return Formula::is(place, JsonKinds::ABSENT) };
        let schema = slot.schema;
        let is_member = matches!(self.places[place].from, Some((_, Link::Field(_) | Link::Other)));
        let keeps_null = slot.keeps_null(if is_member { Child::Other } else { Child::Item });
        let blank = if keeps_null && takes_null(schema) { JsonKinds::BLANK } else { JsonKinds::ABSENT };

        let mut checks = vec![Formula::is(place, JsonKinds::typed(schema))];
        if premises == Premises::Structure {
            checks.push(self.keyword(place, schema, Keyword::Enum));
        } else {
            checks.push(self.plain_keywords(place, schema));
        }
        // A union or a rule can be large, and every proof near it would have to put it again.
        if premises != Premises::Structure && !self.prover.is_spent() {
            checks.push(self.junctors(place, schema));
        }
        if !self.places[place].is_before && !self.prover.is_spent() {
            match premises {
                Premises::Structure | Premises::Keywords => {}
                Premises::NoRuleIsFalse => checks.extend(schema.rules().map(|rule| !self.rule_is_false(place, rule))),
                Premises::Valid => checks.extend(schema.rules().map(|rule| self.rule(place, rule))),
            }
        }
        self.tie_to_parent(place) & (Formula::is(place, blank) | Formula::all(checks))
    }

    /// When the value at `place` is there, given its parent.
    fn tie_to_parent(&self, place: PlaceId) -> Formula {
        let absent = Formula::is(place, JsonKinds::ABSENT);
        let has_items = |list: PlaceId, count: usize| {
            Formula::Fact(list, Predicate::Reaches { of: JsonKinds::ARRAY, bound: count as f64, strictly: false })
        };
        match self.places[place].from {
            None | Some((_, Link::Before | Link::Unknown(_))) => Formula::Constant(true),
            Some((list, Link::Item(0))) => Formula::count(1, 1, [absent, has_items(list, 1)]),
            Some((list, Link::Item(index))) => absent | has_items(list, index + 1),
            Some((object, _)) if self.is_sure(place) => {
                Formula::count(1, 1, [absent, Formula::is(object, JsonKinds::OBJECT)])
            }
            Some((object, _)) => absent | Formula::is(object, JsonKinds::OBJECT),
        }
    }

    /// Ties the claims about lists in `formula` to their items, as far as it may have to hold or to fail.
    ///
    /// One item stands for all. That is exact for what is true of every item, but only one claim that fails can have that
    /// item as its culprit. The first that may have to fail does.
    fn tie_items(&mut self, formula: &Formula, may_hold: bool, may_fail: bool, ties: &mut Vec<Formula>) {
        match formula {
            Formula::Fact(list, Predicate::Every(number)) => {
                let (item, holds) = self.quantifiers[*number].clone();
                if may_hold {
                    ties.push(formula.clone().implies(holds.clone()));
                }
                let is_culprit = may_fail && !self.places[item].is_chosen;
                if is_culprit {
                    self.places[item].is_chosen = true;
                    ties.push((Formula::is(*list, JsonKinds::ARRAY) & holds.clone()).implies(formula.clone()));
                }
                self.tie_items(&holds, may_hold, is_culprit, ties);
            }
            Formula::Count { least, most, parts } => {
                let (needs_true_parts, needs_false_parts) = (*least > 0, *most < parts.len());
                let hold = (needs_true_parts && may_hold) || (needs_false_parts && may_fail);
                let fail = (needs_true_parts && may_fail) || (needs_false_parts && may_hold);
                parts.iter().for_each(|part| self.tie_items(part, hold, fail, ties));
            }
            _ => {}
        }
    }

    /// Ties a test of an object's size to which of its fields are there.
    fn field_count(&self, object: PlaceId, predicate: Predicate) -> Formula {
        let (&Predicate::Reaches { bound, strictly, .. }, Some(slot)) = (&predicate, self.slot(object)) else {
            return Formula::Constant(true);
        };
        self.prover.spend(slot.schema.property_count());
        let is_field = |place: &PlaceId| matches!(self.places[*place].from, Some((up, Link::Field(_))) if up == object);
        let mentioned: Vec<PlaceId> = (0..self.places.len()).filter(is_field).collect();
        let is_unmentioned = |name: &&str| !self.children.contains_key(&(object, Link::Field((*name).to_owned())));
        // That the mentioned fields make the count, together with so many others.
        let reached_with = |others: usize| {
            let least = (bound as usize).saturating_add(usize::from(strictly)).saturating_sub(others);
            Formula::count(least, usize::MAX, mentioned.iter().map(|field| !Formula::is(*field, JsonKinds::ABSENT)))
        };

        let reaches = Formula::Fact(object, predicate.clone());
        let sure = sure_fields(slot).into_iter().filter(is_unmentioned).count();
        let if_enough = (Formula::is(object, JsonKinds::OBJECT) & reached_with(sure)).implies(reaches.clone());
        if stored_child(slot, Child::Other).is_some() {
            return if_enough;
        }
        if_enough & reaches.implies(reached_with(slot.names().filter(is_unmentioned).count()))
    }
}
