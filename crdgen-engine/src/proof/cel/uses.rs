//! The fields that a rule reads, and when a read makes the rule fail with "no such key".
//!
//! A read fails if its field is missing and nothing above forgives that. `&&` forgives an error if its other side is
//! false, `||` if its other side is true, and a conditional if it takes the other branch. The formulas here only aim a
//! search for an example, so unlike the rest of `cel` they may guess.

use std::ops::Range;

use cel::common::ast::operators as op;
use crdgen_core::crd::{Child, JsonType};
use crdgen_core::server::cel::syntax::{ExprKind, Id, Loop};
use serde_json::Value;

use super::{Binding, Purpose, RuleReader};
use crate::proof::question::Link;
use crate::proof::{Formula, JsonKinds, PlaceId};

/// One mention of a field in a rule.
pub struct FieldUse {
    pub place: PlaceId,
    /// The field as the rule spells it, such as `self.tls.mode`.
    pub spelling: String,
    /// Its last name or key, as the rule spells that.
    pub name: String,
    /// An expression that is true if it is there, such as `has(self.tls.mode)`.
    pub guard: String,
    /// The bytes of the rule to point at.
    pub span: Range<usize>,
    pub access: Access,
}

pub enum Access {
    /// `has(…)`, or `?.`.
    Tested,
    /// Its value is read. The rule fails for the lack of it if `misses` is true.
    Read { misses: Formula },
}

/// What must be so for an error to come out of the expression that is being visited.
enum Condition {
    Known(Formula),
    /// An expression, with so many variables in scope, must pass this test. Most are never needed.
    Pending {
        id: Id,
        scope: usize,
        test: OutcomeTest,
    },
}

#[derive(Clone, Copy)]
enum OutcomeTest {
    True,
    False,
    NotTrue,
    NotFalse,
}

pub(super) struct UseFinder<'f, 'r, 'a, 'p> {
    reader: &'f mut RuleReader<'r, 'a, 'p>,
    conditions: Vec<Condition>,
    /// The list of each loop around the expression.
    ranges: Vec<PlaceId>,
    /// The item that the outermost loop over a list is about.
    first_item: usize,
    uses: Vec<FieldUse>,
}

impl<'f, 'r, 'a, 'p> UseFinder<'f, 'r, 'a, 'p> {
    /// The uses in the rule of `reader`, which runs if `runs` is true.
    pub fn find(reader: &'f mut RuleReader<'r, 'a, 'p>, runs: Formula, first_item: usize) -> Vec<FieldUse> {
        let root = reader.tree.root();
        let mut finder =
            Self { reader, conditions: vec![Condition::Known(runs)], ranges: Vec::new(), first_item, uses: Vec::new() };
        finder.visit(root);
        finder.uses
    }

    fn visit(&mut self, id: Id) {
        let tree = self.reader.tree;
        match (&tree[id].kind, self.reader.call(id)) {
            (_, Some((joint @ (op::LOGICAL_AND | op::LOGICAL_OR), &[a, b]))) => {
                let test = if joint == op::LOGICAL_AND { OutcomeTest::NotFalse } else { OutcomeTest::NotTrue };
                self.visit_if(a, b, test);
                self.visit_if(b, a, test);
            }
            (_, Some((op::CONDITIONAL, &[condition, then, otherwise]))) => {
                self.visit(condition);
                self.visit_if(then, condition, OutcomeTest::True);
                self.visit_if(otherwise, condition, OutcomeTest::False);
            }
            (ExprKind::Loop(fold), _) => self.visit_loop(fold),
            _ => {
                tree.children(id).into_iter().for_each(|child| self.visit(child));
                self.record(id);
            }
        }
    }

    /// Visits `id`, whose errors count only if `other` passes `test`.
    fn visit_if(&mut self, id: Id, other: Id, test: OutcomeTest) {
        self.conditions.push(Condition::Pending { id: other, scope: self.reader.scope.len(), test });
        self.visit(id);
        self.conditions.pop();
    }

    fn visit_loop(&mut self, fold: &'r Loop) {
        self.visit(fold.range);
        self.visit(fold.init);
        let (scope, conditions, ranges) = (self.reader.scope.len(), self.conditions.len(), self.ranges.len());
        let within = self.reader.within;
        self.enter(fold);
        self.visit(if fold.variables.is_empty() { fold.result } else { fold.step });
        self.reader.scope.truncate(scope);
        self.conditions.truncate(conditions);
        self.ranges.truncate(ranges);
        self.reader.within = within;
    }

    /// Binds the variables of `fold` to one of the things that it loops over.
    fn enter(&mut self, fold: &'r Loop) {
        let unnamed = || Binding::Named(format!("variable of {}", fold.step));
        let element = self.element(fold.range).unwrap_or_else(unnamed);
        let bindings = match (fold.variables.len(), element) {
            (2, key @ Binding::Key { value, .. }) => vec![key, Binding::Place(value)],
            (2, item) => vec![unnamed(), item],
            (_, element) => vec![element],
        };
        self.reader.scope.extend(fold.variables.iter().map(String::as_str).zip(bindings));
        // A loop without variables only binds its accumulator, as `optMap` does.
        let bound = self.reader.any_place(fold.init).filter(|_| fold.variables.is_empty());
        let accumulator = bound.map_or_else(|| Binding::Named(format!("accumulator of {}", fold.step)), Binding::Place);
        self.reader.scope.push((&*fold.accumulator, accumulator));
    }

    /// One item of the list `range`, or one key of the map, with the conditions for it to be there.
    fn element(&mut self, range: Id) -> Option<Binding> {
        let tree = self.reader.tree;
        if let ExprKind::Loop(inner) = &tree[range].kind {
            return self.gathered(inner);
        }
        let holder = self.reader.any_place(range)?;
        let question = &mut *self.reader.question;
        let (element, binding) = if question.declared(holder)?.schema.is(JsonType::Array) {
            let enclosing = self.ranges.iter().filter(|range| **range == holder).count();
            let item = question.intern(holder, Link::Item(self.first_item + enclosing));
            (item, Binding::Place(item))
        } else {
            let value = question.child(holder, Child::Other);
            (value, Binding::Key { map: holder, value })
        };
        self.conditions.push(Condition::Known(!Formula::is(element, JsonKinds::BLANK)));
        self.ranges.push(holder);
        self.reader.within = Some(element);
        Some(binding)
    }

    /// One item of the list that a `filter` or a `map` gives.
    fn gathered(&mut self, fold: &'r Loop) -> Option<Binding> {
        let (guard, append) = match self.reader.call(fold.step)? {
            (op::CONDITIONAL, &[guard, append, _]) => (Some(guard), append),
            _ => (None, fold.step),
        };
        let (op::ADD, &[_, appended]) = self.reader.call(append)? else { return None };
        let &[value] = &self.reader.tree.children(appended)[..] else { return None };

        let scope = self.reader.scope.len();
        self.enter(fold);
        if let Some(guard) = guard.filter(|_| self.reader.purpose == Purpose::Uses) {
            let passes = self.reader.truth(guard).yes;
            self.conditions.push(Condition::Known(passes));
        }
        let binding = self.reader.binding(value).or_else(|| self.reader.any_place(value).map(Binding::Place));
        self.reader.scope.truncate(scope);
        binding
    }

    /// Records `id`, if it selects a field.
    fn record(&mut self, id: Id) {
        let tree = self.reader.tree;
        let (holder, name, is_field) = match (&tree[id].kind, self.reader.call(id)) {
            (ExprKind::Select { operand, field, .. }, _) => (*operand, Some(field.as_str()), true),
            (_, Some((op::OPT_SELECT, &[operand, field]))) => (operand, tree.string(field), true),
            (_, Some((op::INDEX, &[map, key]) | (op::IN, &[key, map]))) => (map, tree.string(key), false),
            _ => return,
        };
        let Some(name) = name else { return };
        let (place, access) = if let Some(place) = self.reader.any_place(id) {
            (place, Access::Read { misses: self.misses(place) })
        } else if let Some(place) = self.reader.tested_place(id).or_else(|| self.reader.optional_place(id)) {
            (place, Access::Tested)
        } else {
            return;
        };
        let (holder, at) = (self.spelling(holder), tree[id].at);
        let (spelling, guard, length) = if is_field {
            (format!("{holder}.{name}"), format!("has({holder}.{name})"), name.len())
        } else {
            (format!("{holder}['{name}']"), format!("'{name}' in {holder}"), 1)
        };
        self.uses.push(FieldUse { place, spelling, name: name.to_owned(), guard, span: at..at + length, access });
    }

    /// When the field at `place` is missing from its parent, and the rule fails for that.
    fn misses(&mut self, place: PlaceId) -> Formula {
        if self.reader.purpose != Purpose::Uses {
            return Formula::Constant(false);
        }
        let question = &*self.reader.question;
        let is_nullable = question.slot(place).is_some_and(|slot| slot.schema.is_nullable());
        let Some(parent) = question.parent(place).filter(|_| is_nullable || !question.is_sure(place)) else {
            return Formula::Constant(false);
        };
        // Leaving a field out is the usual way to miss it. A null is the only way for one that is always there.
        let missing = if question.is_sure(place) { JsonKinds::NULL } else { JsonKinds::ABSENT };
        let is_missing = Formula::is(parent, JsonKinds::OBJECT) & Formula::is(place, missing) & !question.is_set(place);

        let mut parts = vec![is_missing];
        for position in (0..self.conditions.len()).rev() {
            let condition = self.condition(position);
            let value = (missing == JsonKinds::NULL).then_some(&Value::Null);
            let left = self.reader.question.assuming(&condition, place, value);
            if left == Formula::Constant(false) {
                return left;
            }
            parts.push(left);
        }
        Formula::all(parts)
    }

    fn condition(&mut self, position: usize) -> Formula {
        let formula = match self.conditions[position] {
            Condition::Known(ref formula) => return formula.clone(),
            Condition::Pending { id, scope, test } => {
                let inner = self.reader.scope.split_off(scope);
                let within = self.reader.within;
                if !inner.is_empty() {
                    self.reader.within = None;
                }
                let truth = self.reader.truth(id);
                self.reader.within = within;
                self.reader.scope.extend(inner);
                match test {
                    OutcomeTest::True => truth.yes,
                    OutcomeTest::False => truth.no,
                    OutcomeTest::NotTrue => !truth.yes,
                    OutcomeTest::NotFalse => !truth.no,
                }
            }
        };
        self.conditions[position] = Condition::Known(formula.clone());
        formula
    }

    fn spelling(&self, id: Id) -> String {
        let tree = self.reader.tree;
        match (&tree[id].kind, self.reader.call(id)) {
            (ExprKind::Ident(name), _) => name.to_string(),
            (ExprKind::Select { operand, field, .. }, _) => format!("{}.{field}", self.spelling(*operand)),
            (_, Some((op::INDEX, &[operand, index]))) => {
                format!("{}[{}]", self.spelling(operand), self.spelling(index))
            }
            (_, Some((op::OPT_SELECT, &[operand, field]))) => {
                format!("{}.?{}", self.spelling(operand), tree.string(field).unwrap_or_default())
            }
            (_, Some((name, &[operand]))) => format!("{}.{name}()", self.spelling(operand)),
            _ => match self.reader.literal(id) {
                Some(Value::String(text)) => format!("'{text}'"),
                literal => literal.map_or_else(|| "…".to_owned(), |literal| literal.to_string()),
            },
        }
    }
}
