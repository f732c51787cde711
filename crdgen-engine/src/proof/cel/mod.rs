//! CEL rules as formulas.
//!
//! An expression is true, false or an error, and a rule passes only when it is true. So each expression becomes two
//! formulas. One that is not understood becomes unknowns that are named by its text, so it still agrees with itself.

mod constants;
mod loosening;
mod operands;
mod shapes;
mod uses;

use cel::common::ast::{LiteralValue, operators as op};
use crdgen_core::crd::{Child, JsonType, Schema, StringFormat, ValidationRule};
use crdgen_core::server::cel::syntax::{ExprKind, Id, Loop, Tree};
use serde_json::Value;

pub use loosening::only_loosens;
pub use shapes::{call, selections};
pub use uses::{Access, FieldUse};

use super::values::stored;
use super::{Formula, JsonKinds, PlaceId, Predicate, Question, Values};
use shapes::quantified;
use uses::UseFinder;

/// Putting a conditional repeats its parts, so past this much formula the rest of a rule is left unknown.
const MAX_FACTS: usize = 5_000;

/// The format of `schema`, if it makes CEL see a string as another type.
pub fn cel_format(schema: Schema<'_>) -> Option<StringFormat> {
    use StringFormat::{Byte, Date, DateTime, Duration};
    schema
        .string_format()
        .filter(|format| schema.is(JsonType::String) && matches!(format, Byte | Date | DateTime | Duration))
}

/// What a rule is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// What it says of the values that the schema stores.
    AsItWas,
    /// What it says of them after the upgrade, when the same text may mean something else.
    AfterUpgrade,
    /// Which fields it uses.
    Mentions,
    /// That, and when each is missed.
    Uses,
}

impl<'a, 'p> Question<'a, 'p> {
    /// That the value at `place` passes `rule`.
    pub fn rule(&mut self, place: PlaceId, rule: ValidationRule<'_>) -> Formula {
        self.passes(place, rule, Purpose::AsItWas)
    }

    /// That it passes `rule` of the new schema, defaults aside.
    pub fn new_rule(&mut self, place: PlaceId, rule: ValidationRule<'_>) -> Formula {
        self.passes(place, rule, Purpose::AfterUpgrade)
    }

    fn passes(&mut self, place: PlaceId, rule: ValidationRule<'_>, purpose: Purpose) -> Formula {
        let passes = self.read(place, rule, purpose, |reader, runs| !runs | reader.truth(reader.tree.root()).yes);
        passes.unwrap_or_else(|| self.unknown(format!("#{place} {}", rule.expression())))
    }

    /// That `rule` runs and gives false, and not an error.
    pub(super) fn rule_is_false(&mut self, place: PlaceId, rule: ValidationRule<'_>) -> Formula {
        let is_false =
            self.read(place, rule, Purpose::AsItWas, |reader, runs| runs & reader.truth(reader.tree.root()).no);
        is_false.unwrap_or(Formula::Constant(false))
    }

    /// Each use of a field in `rule`, which is on the value at `place`.
    pub fn uses(&mut self, place: PlaceId, rule: ValidationRule<'_>) -> Vec<FieldUse> {
        let is_there = !Formula::is(place, JsonKinds::BLANK);
        let uses = self.read(place, rule, Purpose::Uses, |reader, runs| UseFinder::find(reader, is_there & runs, 0));
        uses.unwrap_or_default()
    }

    /// The same, without working out when a read misses its field.
    pub fn mentions(&mut self, place: PlaceId, rule: ValidationRule<'_>) -> Vec<FieldUse> {
        self.read(place, rule, Purpose::Mentions, |reader, runs| UseFinder::find(reader, runs, 0)).unwrap_or_default()
    }

    /// Mentions each field of `rule`, in two items of each list, so that a search for an example varies them all.
    pub fn mention_all(&mut self, place: PlaceId, rule: ValidationRule<'_>) {
        for first_item in 0..2 {
            self.read(place, rule, Purpose::Mentions, |reader, runs| UseFinder::find(reader, runs, first_item));
        }
    }

    /// Gives `job` a reader for `rule`, and when the server runs the rule. `None` if it does not parse.
    fn read<T>(
        &mut self,
        place: PlaceId,
        rule: ValidationRule<'_>,
        purpose: Purpose,
        job: impl FnOnce(&mut RuleReader<'_, 'a, 'p>, Formula) -> T,
    ) -> Option<T> {
        let tree = self.prover.tree(rule)?;
        let mut scope = vec![("self", Binding::Place(place))];
        let mut runs = Formula::Constant(true);
        if tree.nodes.iter().any(|node| matches!(&node.kind, ExprKind::Ident(name) if name == "oldSelf")) {
            let before = self.before(place);
            if rule.has_optional_old_self() {
                scope.push(("oldSelf", Binding::Optional(before)));
            } else {
                scope.push(("oldSelf", Binding::Place(before)));
                runs = !Formula::is(before, JsonKinds::BLANK);
            }
        }
        Some(job(&mut RuleReader { question: self, tree: &tree, scope, purpose, within: None, facts: 0 }, runs))
    }
}

/// When an expression is true, and when it is false. Otherwise it is an error.
#[derive(Clone)]
struct Truth {
    yes: Formula,
    no: Formula,
}

impl Truth {
    /// It is an error unless `defined`, and then as true as `holds`.
    fn new(defined: Formula, holds: Formula) -> Self {
        Self { yes: defined.clone() & holds.clone(), no: defined & !holds }
    }

    fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    fn defined(&self) -> Formula {
        self.yes.clone() | self.no.clone()
    }

    /// `self ? then : otherwise`.
    fn choose(self, then: Truth, otherwise: Truth) -> Self {
        Self {
            yes: (self.yes.clone() & then.yes) | (self.no.clone() & otherwise.yes),
            no: (self.yes & then.no) | (self.no & otherwise.no),
        }
    }
}

#[derive(Clone)]
enum Binding {
    Place(PlaceId),
    /// An optional that holds the value at this place, if there is one.
    Optional(PlaceId),
    /// The key of the entry `value` in `map`.
    Key {
        map: PlaceId,
        value: PlaceId,
    },
    /// A value that is known only by this name.
    Named(String),
}

/// How a value is compared with another. The other operators are negations of these.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    Less,
    Greater,
}

impl Relation {
    /// The relation with its sides swapped.
    fn mirrored(self) -> Self {
        match self {
            Self::Equal => Self::Equal,
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
        }
    }
}

struct RuleReader<'r, 'a, 'p> {
    question: &'r mut Question<'a, 'p>,
    tree: &'r Tree,
    scope: Vec<(&'r str, Binding)>,
    purpose: Purpose,
    /// The item that the innermost `all` or `exists` is about.
    within: Option<PlaceId>,
    facts: usize,
}

impl<'r> RuleReader<'r, '_, '_> {
    fn truth(&mut self, id: Id) -> Truth {
        if self.facts < MAX_FACTS
            && let Some(truth) = self.understand(id)
        {
            self.facts = self.facts.max(truth.yes.size() + truth.no.size());
            if self.facts < MAX_FACTS {
                return truth;
            }
        }
        let text = self.text(id);
        Truth::new(self.unknown("defined", &text) & self.finds_its_fields(id), self.unknown("true", &text))
    }

    fn unknown(&mut self, aspect: &str, text: &str) -> Formula {
        self.question.unknown(format!("{aspect} {text}"))
    }

    fn understand(&mut self, id: Id) -> Option<Truth> {
        let (name, args) = match &self.tree[id].kind {
            ExprKind::Literal(_) => {
                return Some(Truth::new(Formula::Constant(true), Formula::Constant(self.literal(id)?.as_bool()?)));
            }
            _ if let Some(field) = self.tested_place(id) => {
                let holder = self.question.parent(field)?;
                return Some(Truth::new(Formula::is(holder, JsonKinds::OBJECT), self.question.is_set(field)));
            }
            ExprKind::Loop(fold) => return self.quantifier(fold).or_else(|| self.exists_one(fold)),
            ExprKind::Call { name, args, .. } => (&**name, &args[..]),
            _ => return self.test(id, JsonKinds::BOOLEAN, Predicate::Among(Values::new([&Value::Bool(true)]))),
        };
        if let Some(truth) = self.constant_truth(id) {
            return Some(Truth::new(self.finds_its_fields(id), Formula::Constant(truth)));
        }
        match (name, args) {
            (op::LOGICAL_NOT, &[inner]) => Some(self.truth(inner).negated()),
            (op::LOGICAL_AND, &[a, b]) => {
                let (a, b) = (self.truth(a), self.truth(b));
                Some(Truth { yes: a.yes & b.yes, no: a.no | b.no })
            }
            (op::LOGICAL_OR, &[a, b]) => {
                let (a, b) = (self.truth(a), self.truth(b));
                Some(Truth { yes: a.yes | b.yes, no: a.no & b.no })
            }
            (op::CONDITIONAL, &[condition, then, otherwise]) => {
                Some(self.truth(condition).choose(self.truth(then), self.truth(otherwise)))
            }
            (op::EQUALS, &[a, b]) => Some(self.compare(a, Relation::Equal, b)),
            (op::NOT_EQUALS, &[a, b]) => Some(self.compare(a, Relation::Equal, b).negated()),
            (op::LESS, &[a, b]) | (op::GREATER, &[b, a]) => Some(self.compare(a, Relation::Less, b)),
            (op::GREATER_EQUALS, &[a, b]) | (op::LESS_EQUALS, &[b, a]) => {
                Some(self.compare(a, Relation::Less, b).negated())
            }
            (op::IN, &[value, list]) => {
                let ExprKind::List(entries) = &self.tree[list].kind else { return None };
                let values = entries.iter().map(|entry| self.literal(entry.value)).collect::<Option<Vec<Value>>>()?;
                self.test(value, !JsonKinds::BLANK, Predicate::Among(Values::new(&values)))
            }
            ("matches" | "startsWith" | "endsWith" | "contains", &[value, argument]) => {
                let argument = self.tree.string(argument)?;
                let pattern = match name {
                    "matches" => argument.to_owned(),
                    "startsWith" => format!("^{}", regex::escape(argument)),
                    "endsWith" => format!("{}$", regex::escape(argument)),
                    _ => regex::escape(argument),
                };
                self.test(value, JsonKinds::STRING, Predicate::Matches(pattern.into()))
            }
            ("hasValue", &[optional]) => self
                .optional_place(optional)
                .map(|place| Truth::new(Formula::Constant(true), self.question.is_set(place))),
            _ => None,
        }
    }

    /// `test` of the value of `id`, which is an error unless that value is of these `kinds`.
    fn test(&mut self, id: Id, kinds: JsonKinds, test: Predicate) -> Option<Truth> {
        let place = self.place(id)?;
        Some(Truth::new(Formula::is(place, kinds), Formula::Fact(place, test)))
    }

    fn compare(&mut self, a: Id, relation: Relation, b: Id) -> Truth {
        let mirrored = relation.mirrored();
        let against_constant =
            self.compare_to_constant(a, relation, b).or_else(|| self.compare_to_constant(b, mirrored, a));
        if let Some(truth) = against_constant {
            return truth;
        }
        if relation == Relation::Equal && self.is_boolean(a) && self.is_boolean(b) {
            let b = self.truth(b);
            return self.truth(a).choose(b.clone(), b.negated());
        }
        let opaque = self.compare_unknown(a, relation, b);
        // `a > b` and `a <= b` come here with their sides swapped.
        for (count, relation, bound) in [(a, relation, b), (b, mirrored, a)] {
            let Some(bound) = self.tree.int(bound) else { continue };
            let Some(is_zero) = self.picks_nothing(count) else { continue };
            let holds = match relation {
                Relation::Equal => bound == 0,
                Relation::Less => bound > 0,
                Relation::Greater => bound < 0,
            };
            // What is unknown of the count holds too, so that a rule which has not changed still agrees with itself.
            let (yes, no) = (is_zero.clone() & Formula::Constant(holds), is_zero & Formula::Constant(!holds));
            return Truth { yes: opaque.yes | yes, no: opaque.no | no };
        }
        opaque
    }

    /// That the predicate is false of every item, if `id` is `list.filter(x, …).size()` in a new rule.
    fn picks_nothing(&mut self, id: Id) -> Option<Formula> {
        let tree = self.tree;
        let ("size", &[filtered]) = self.call(id).filter(|_| self.purpose == Purpose::AfterUpgrade)? else {
            return None;
        };
        let ExprKind::Loop(fold) = &tree[filtered].kind else { return None };
        let (op::CONDITIONAL, &[predicate, _, _]) = self.call(fold.step)? else { return None };
        let (list, body) = self.of_each_item(fold, predicate)?;
        Some(self.question.every(list, body.no))
    }

    fn compare_unknown(&mut self, a: Id, relation: Relation, b: Id) -> Truth {
        let mirrored = relation.mirrored();
        // Three outcomes from two unknowns, so that `a < b` is known to imply `b >= a`.
        let has_fields = self.finds_its_fields(a) & self.finds_its_fields(b);
        let (a, b) = (self.text(a), self.text(b));
        let (pair, relation) = if a <= b { (format!("{a}, {b}"), relation) } else { (format!("{b}, {a}"), mirrored) };
        let (defined, equal) = (self.unknown("defined", &pair) & has_fields, self.unknown("equal", &pair));
        let less = self.unknown("less", &pair);
        match relation {
            Relation::Equal => Truth::new(defined, equal),
            Relation::Less => Truth::new(defined & self.unknown("ordered", &pair), !equal & less),
            Relation::Greater => Truth::new(defined & self.unknown("ordered", &pair), !equal & !less),
        }
    }

    /// `None` unless `other` is a literal, or a new field that always has its default.
    fn compare_to_constant(&mut self, id: Id, relation: Relation, other: Id) -> Option<Truth> {
        if let Some(literal) = self.literal(other) {
            return self.compare_with(id, relation, &literal);
        }
        let place = self.place(other).filter(|_| self.purpose == Purpose::AfterUpgrade)?;
        let default = self.question.fixed_value(place).filter(|value| !value.is_object() && !value.is_array())?;
        let (truth, is_set) = (self.compare_with(id, relation, default)?, self.question.is_set(place));
        Some(Truth { yes: is_set.clone() & truth.yes, no: is_set & truth.no })
    }

    fn compare_with(&mut self, id: Id, relation: Relation, constant: &Value) -> Option<Truth> {
        // Beyond this a double does not hold every integer.
        let number = constant.as_f64().filter(|number| number.abs() < 2f64.powi(53));
        let measure = |place, of| {
            let reaches = |strictly| Some(Formula::Fact(place, Predicate::Reaches { of, bound: number?, strictly }));
            let holds = match relation {
                Relation::Equal => reaches(false)? & !reaches(true)?,
                Relation::Less => !reaches(false)?,
                Relation::Greater => reaches(true)?,
            };
            Some(Truth::new(Formula::is(place, of), holds))
        };
        if let Some(parts) = self.tally(id) {
            let count = usize::try_from(constant.as_u64()?).ok()?;
            return Some(match relation {
                Relation::Equal => counted(count, count, parts),
                Relation::Less => counted(count, usize::MAX, parts).negated(),
                Relation::Greater => counted(0, count, parts).negated(),
            });
        }
        match self.call(id) {
            Some(("size", &[value])) => {
                let place = self.place(value)?;
                let typed = JsonKinds::typed(self.question.declared(place)?.schema);
                measure(place, typed & (JsonKinds::STRING | JsonKinds::ARRAY | JsonKinds::OBJECT))
            }
            Some(("orValue", &[optional, fallback])) => {
                let (place, fallback) = (self.optional_place(optional)?, self.literal(fallback)?);
                let (set, fallback_holds) = match relation {
                    Relation::Equal => (equals(place, constant), stored(&fallback) == stored(constant)),
                    Relation::Less => (measure(place, JsonKinds::NUMBER)?, fallback.as_f64()? < number?),
                    Relation::Greater => (measure(place, JsonKinds::NUMBER)?, fallback.as_f64()? > number?),
                };
                let unset = Truth::new(Formula::Constant(true), Formula::Constant(fallback_holds));
                Some(Truth::new(Formula::Constant(true), self.question.is_set(place)).choose(set, unset))
            }
            _ if relation == Relation::Equal => self.place(id).map(|place| equals(place, constant)),
            _ => measure(self.place(id)?, JsonKinds::NUMBER),
        }
    }

    /// `list.all(x, …)` and `list.exists(x, …)`.
    fn quantifier(&mut self, fold: &'r Loop) -> Option<Truth> {
        let (joint, predicate) = quantified(self.tree, fold)?;
        let (list, body) = self.of_each_item(fold, predicate)?;

        // `exists(p)` is `!all(!p)`.
        let body = if joint == op::LOGICAL_AND { body } else { body.negated() };
        let (all_true, none_false) = (self.question.every(list, body.yes), self.question.every(list, !body.no));
        let all = Truth { yes: all_true, no: Formula::is(list, JsonKinds::ARRAY) & !none_false };
        Some(if joint == op::LOGICAL_AND { all } else { all.negated() })
    }

    /// The list that `fold` loops over, and what `predicate` says of its item.
    fn of_each_item(&mut self, fold: &'r Loop, predicate: Id) -> Option<(PlaceId, Truth)> {
        let [variable] = &fold.variables[..] else { return None };
        let list = self.place(fold.range)?;
        // One item stands for all, so an inner loop must be over something that depends on the outer one's item.
        let is_own = self.within.is_none_or(|outer| self.question.is_within(list, outer));
        (is_own && self.question.declared(list)?.schema.is(JsonType::Array)).then_some(())?;

        let item = self.question.child(list, Child::Item);
        self.scope.push((variable, Binding::Place(item)));
        let outer = self.within.replace(item);
        let body = self.truth(predicate);
        self.within = outer;
        self.scope.pop();
        Some((list, body))
    }

    /// `[a, b].exists_one(x, x)`.
    fn exists_one(&mut self, fold: &Loop) -> Option<Truth> {
        let (op::EQUALS, _) = self.call(fold.result)? else { return None };
        Some(counted(1, 1, self.picked(fold)?))
    }

    /// The conditions that `id` counts, if it is `(a ? 1 : 0) + …` or `[a, …].filter(x, x).size()`.
    fn tally(&mut self, id: Id) -> Option<Vec<Truth>> {
        match self.call(id)? {
            (op::ADD, &[a, b]) => Some([self.tally(a)?, self.tally(b)?].concat()),
            (op::CONDITIONAL, &[condition, one, zero]) => {
                ((self.tree.int(one)?, self.tree.int(zero)?) == (1, 0)).then(|| vec![self.truth(condition)])
            }
            ("size", &[list]) if let ExprKind::Loop(fold) = &self.tree[list].kind => {
                let (_, &[_, appended, _]) = self.call(fold.step)? else { return None };
                // `filter` appends the item itself, which cannot fail, as what `map` appends can.
                let appends = self.tree.children(*self.call(appended)?.1.get(1)?);
                (appends.len() == 1 && matches!(self.tree[appends[0]].kind, ExprKind::Ident(_))).then_some(())?;
                self.picked(fold)
            }
            _ => None,
        }
    }

    /// The items of a list of conditions, if `fold` takes those that are true.
    fn picked(&mut self, fold: &Loop) -> Option<Vec<Truth>> {
        let (op::CONDITIONAL, &[condition, _, _]) = self.call(fold.step)? else { return None };
        match (&self.tree[fold.range].kind, &self.tree[condition].kind, &fold.variables[..]) {
            (ExprKind::List(entries), ExprKind::Ident(name), [variable]) if name == variable => {
                entries.iter().map(|entry| (!entry.optional).then(|| self.truth(entry.value))).collect()
            }
            _ => None,
        }
    }

    fn is_boolean(&self, id: Id) -> bool {
        let is_logic =
            |name| [op::LOGICAL_NOT, op::LOGICAL_AND, op::LOGICAL_OR, op::EQUALS, op::NOT_EQUALS].contains(&name);
        matches!(self.tree[id].kind, ExprKind::Select { test: true, .. } | ExprKind::Literal(LiteralValue::Boolean(_)))
            || self.call(id).is_some_and(|(name, _)| is_logic(name))
    }
}

fn equals(place: PlaceId, constant: &Value) -> Truth {
    Truth::new(!Formula::is(place, JsonKinds::BLANK), Formula::Fact(place, Predicate::Among(Values::new([constant]))))
}

/// That from `least` to `most` of the parts are true. An error in any part is an error of the whole.
fn counted(least: usize, most: usize, parts: Vec<Truth>) -> Truth {
    let defined = Formula::all(parts.iter().map(Truth::defined));
    Truth::new(defined, Formula::count(least, most, parts.into_iter().map(|part| part.yes)))
}
