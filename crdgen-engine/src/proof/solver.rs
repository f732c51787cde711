//! Looks for a resource of which some formulas are all true, by assuming facts and taking them back.

use std::collections::BTreeMap;

use super::domain::Domain;
use super::{Formula, PlaceId, Predicate};
use crate::sample::strings::Strings;

pub struct Solver<'s> {
    /// What has been assumed of each place. After a success, the resource that was found.
    pub domains: Vec<Domain>,
    pub steps_left: usize,
    /// The domains that assumptions replaced, oldest first.
    replaced: Vec<(PlaceId, Domain)>,
    strings: &'s mut Strings,
}

impl<'s> Solver<'s> {
    pub fn new(places: usize, steps: usize, strings: &'s mut Strings) -> Self {
        Self { domains: vec![Domain::default(); places], steps_left: steps, replaced: Vec::new(), strings }
    }

    /// False only if the conditions cannot all be true. The caller then takes back what was assumed.
    pub fn solve(&mut self, mut conditions: Vec<Formula>) -> bool {
        loop {
            let Some(open) = self.propagate(conditions) else { return false };
            if self.steps_left == 0 {
                return true;
            }
            // Solving unrelated groups apart keeps a dead end in one from retrying every choice in the others.
            let mut groups = independent_groups(open);
            if groups.len() != 1 {
                return groups.into_iter().all(|group| self.solve(group));
            }
            conditions = groups.remove(0);

            let (place, test) = busiest_fact(&conditions);
            let mark = self.replaced.len();
            if self.assume(place, &test, true) && self.solve(conditions.clone()) {
                return true;
            }
            for (place, domain) in self.replaced.drain(mark..).rev() {
                self.domains[place] = domain;
            }
            if !self.assume(place, &test, false) {
                return false;
            }
        }
    }

    /// Assumes every fact that is forced, and gives what remains to be decided. `None` on a contradiction.
    fn propagate(&mut self, mut conditions: Vec<Formula>) -> Option<Vec<Formula>> {
        loop {
            let (mut open, assumed) = (Vec::new(), self.replaced.len());
            for condition in conditions {
                let condition = self.simplify(condition);
                self.require(condition, true, &mut open).then_some(())?;
            }
            if self.replaced.len() == assumed || self.steps_left == 0 {
                return Some(open);
            }
            conditions = open;
        }
    }

    /// Makes `formula` be `truth` as far as that leaves no choice, and adds the rest to `open`.
    fn require(&mut self, formula: Formula, truth: bool, open: &mut Vec<Formula>) -> bool {
        let (least, most, parts) = match formula {
            Formula::Constant(constant) => return constant == truth,
            Formula::Fact(place, test) => return self.assume(place, &test, truth),
            Formula::Count { least, most, parts } => (least, most, parts),
        };
        let each = match truth {
            true if least == parts.len() => true,
            true if most == 0 => false,
            false if least == 1 && most == parts.len() => false,
            false if least == 0 && most + 1 == parts.len() => true,
            _ => {
                let count = Formula::Count { least, most, parts };
                open.push(if truth { count } else { !count });
                return true;
            }
        };
        parts.into_iter().all(|part| self.require(part, each, open))
    }

    fn simplify(&mut self, formula: Formula) -> Formula {
        self.steps_left = self.steps_left.saturating_sub(1);
        match formula {
            Formula::Fact(place, ref test) => {
                let domain = &self.domains[place];
                self.steps_left = self.steps_left.saturating_sub(domain.cost());
                domain.decide(test).map_or(formula, Formula::Constant)
            }
            Formula::Count { least, most, parts } => {
                Formula::count(least, most, parts.into_iter().map(|part| self.simplify(part)))
            }
            constant => constant,
        }
    }

    fn assume(&mut self, place: PlaceId, test: &Predicate, truth: bool) -> bool {
        if let Some(known) = self.domains[place].decide(test) {
            return known == truth;
        }
        let Some(narrower) = self.domains[place].with(test, truth, self.strings) else { return false };
        self.replaced.push((place, std::mem::replace(&mut self.domains[place], narrower)));
        true
    }
}

/// Splits conditions into groups that share no place.
fn independent_groups(conditions: Vec<Formula>) -> Vec<Vec<Formula>> {
    fn leader(leaders: &mut [usize], mut member: usize) -> usize {
        while leaders[member] != member {
            leaders[member] = leaders[leaders[member]];
            member = leaders[member];
        }
        member
    }
    let mut leaders: Vec<usize> = (0..conditions.len()).collect();
    let mut first_mention = BTreeMap::new();
    for (index, condition) in conditions.iter().enumerate() {
        condition.visit(&mut |place, _| {
            let earlier = leader(&mut leaders, *first_mention.entry(place).or_insert(index));
            let this = leader(&mut leaders, index);
            leaders[earlier.max(this)] = earlier.min(this);
        });
    }
    let mut groups: BTreeMap<usize, Vec<Formula>> = BTreeMap::new();
    for (index, condition) in conditions.into_iter().enumerate() {
        groups.entry(leader(&mut leaders, index)).or_default().push(condition);
    }
    groups.into_values().collect()
}

/// The first fact about the place that is mentioned most. In a union that is the tag, which settles the most.
fn busiest_fact(conditions: &[Formula]) -> (PlaceId, Predicate) {
    let mut mentions: BTreeMap<PlaceId, (usize, &Predicate)> = BTreeMap::new();
    for condition in conditions {
        condition.visit(&mut |place, test| mentions.entry(place).or_insert((0, test)).0 += 1);
    }
    let busiest = mentions.into_iter().rev().max_by_key(|(_, (count, _))| *count);
    busiest.map(|(place, (_, test))| (place, test.clone())).expect("an open condition holds a fact")
}
