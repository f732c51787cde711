//! Whether one rule is another with guards or alternatives added, going by their shape alone.
//!
//! This reaches where formulas do not, such as a loop inside a loop. It rests on two facts about CEL: an expression that
//! has a value still has it when a part that was an error gains one, and reading a field that is missing is an error.

use cel::common::ast::{LiteralValue, operators as op};
use crdgen_core::server::cel::syntax::{ExprKind, Id, Loop, Tree};

use super::shapes::{call, quantified, selections, strict_operands};

/// The most pairs of expressions that are compared for one pair of rules.
const MAX_STEPS: usize = 20_000;

/// Whether `new` is sure to be true wherever `old` is. In neither may `oldSelf` be an optional.
pub fn only_loosens(old: &Tree, new: &Tree) -> bool {
    let mut rules = RulePair { old, new, variables: Vec::new(), steps_left: MAX_STEPS };
    rules.implies((old.root(), true), (new.root(), true))
}

/// That an expression is true, or that it is false.
type Claim = (Id, bool);

struct RulePair<'t> {
    old: &'t Tree,
    new: &'t Tree,
    /// The names that the two rules give to each variable of the loops around.
    variables: Vec<[&'t str; 2]>,
    steps_left: usize,
}

/// Whether `id` leads from a variable through fields and indices, so that it is no optional.
fn is_plain_read(tree: &Tree, id: Id) -> bool {
    match (&tree[id].kind, call(tree, id)) {
        (&ExprKind::Select { operand, test: false, .. }, _) | (_, Some((op::INDEX, &[operand, _]))) => {
            is_plain_read(tree, operand)
        }
        (kind, _) => matches!(kind, ExprKind::Ident(_)),
    }
}

/// `list`, if `id` is `list.filter(x, has(x.field))`, which is never an error of its own. Otherwise `id`.
fn unfiltered(tree: &Tree, id: Id) -> Id {
    let ExprKind::Loop(fold) = &tree[id].kind else { return id };
    let is_variable = |id: Id| matches!(&tree[id].kind, ExprKind::Ident(name) if fold.variables == [name.as_ref()]);
    if let Some((op::CONDITIONAL, &[guard, append, _])) = call(tree, fold.step)
        && let Some((op::ADD, &[_, appended])) = call(tree, append)
        && matches!(tree.children(appended)[..], [item] if is_variable(item))
        && matches!(tree[guard].kind, ExprKind::Select { operand, test: true, .. } if is_variable(operand))
    {
        return fold.range;
    }
    id
}

/// A claim about `&&` or `||`, as claims about its sides.
enum Parts {
    All(Vec<Claim>),
    Any(Vec<Claim>),
    /// The claim is about something else. Negations are taken off.
    One(Claim),
}

impl Parts {
    fn of(tree: &Tree, (id, outcome): Claim) -> Self {
        let (is_all, sides) = match call(tree, id) {
            Some((op::LOGICAL_NOT, &[inner])) => return Self::of(tree, (inner, !outcome)),
            Some((op::LOGICAL_AND, sides)) => (outcome, sides),
            Some((op::LOGICAL_OR, sides)) => (!outcome, sides),
            _ => return Self::One((id, outcome)),
        };
        let mut claims = Vec::new();
        for &side in sides {
            match (Self::of(tree, (side, outcome)), is_all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => claims.extend(inner),
                _ => claims.push((side, outcome)),
            }
        }
        if is_all { Self::All(claims) } else { Self::Any(claims) }
    }
}

impl<'t> RulePair<'t> {
    fn take_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    /// Whether the claim about the new rule holds wherever that about the old one does.
    fn implies(&mut self, old: Claim, new: Claim) -> bool {
        if !self.take_step() {
            return false;
        }
        match (Parts::of(self.old, old), Parts::of(self.new, new)) {
            (_, Parts::All(parts)) => parts.into_iter().all(|part| self.implies(old, part)),
            (Parts::Any(parts), _) => parts.into_iter().all(|part| self.implies(part, new)),
            (Parts::All(given), Parts::Any(wanted)) => {
                wanted.into_iter().any(|part| self.implies(old, part))
                    || given.into_iter().any(|part| self.implies(part, new))
            }
            (Parts::One(_), Parts::Any(wanted)) => wanted.into_iter().any(|part| self.implies(old, part)),
            (Parts::All(given), Parts::One(wanted)) => {
                self.implies_branch(old, wanted) || given.into_iter().any(|part| self.implies(part, new))
            }
            (Parts::One(given), Parts::One(wanted)) => {
                self.implies_simply(given, wanted) || self.implies_branch(old, wanted)
            }
        }
    }

    /// [`implies`](Self::implies), where the new claim is about a conditional.
    fn implies_branch(&mut self, old: Claim, (new, outcome): Claim) -> bool {
        let Some((op::CONDITIONAL, &[condition, then, otherwise])) = call(self.new, new) else { return false };
        let (by_then, by_otherwise) = (self.implies(old, (then, outcome)), self.implies(old, (otherwise, outcome)));
        // `has` of a variable's own field is never an error, so one of the branches is taken.
        let is_decided = matches!(self.new[condition].kind, ExprKind::Select { operand, test: true, .. }
            if matches!(self.new[operand].kind, ExprKind::Ident(_)));
        (by_then && by_otherwise && is_decided)
            || (by_then && self.implies(old, (condition, true)))
            || (by_otherwise && self.implies(old, (condition, false)))
    }

    /// [`implies`](Self::implies), where neither claim is about `!`, `&&` or `||`.
    fn implies_simply(&mut self, (old, was): Claim, (new, is): Claim) -> bool {
        let (old_tree, new_tree) = (self.old, self.new);
        match (&old_tree[old].kind, &new_tree[new].kind) {
            (_, ExprKind::Literal(LiteralValue::Boolean(value))) => return *value.inner() == is,
            (_, ExprKind::Select { test: true, .. }) if is && self.needs(old, new) => return true,
            (ExprKind::Loop(before), ExprKind::Loop(after)) if was == is => {
                if let (Some((joint, given)), Some((same, wanted))) =
                    (quantified(old_tree, before), quantified(new_tree, after))
                {
                    // What is true of all items, or of none, is still so of fewer.
                    let range =
                        if (joint == op::LOGICAL_AND) == is { unfiltered(new_tree, after.range) } else { after.range };
                    return joint == same
                        && self.agrees(before.range, range)
                        && self.inside(before, after, |rules| rules.implies((given, was), (wanted, is)));
                }
            }
            _ => {}
        }
        if let (Some((op::CONDITIONAL, &[condition, then, otherwise])), Some((op::CONDITIONAL, after))) =
            (call(old_tree, old), call(new_tree, new))
        {
            return self.agrees(condition, after[0])
                && self.implies((then, was), (after[1], is))
                && self.implies((otherwise, was), (after[2], is));
        }
        was == is && self.has_same_shape(old, new)
    }

    /// Whether `new` has the value of `old` wherever that has one.
    fn agrees(&mut self, old: Id, new: Id) -> bool {
        if matches!(call(self.new, new), Some((op::LOGICAL_NOT | op::LOGICAL_AND | op::LOGICAL_OR, _))) {
            return self.implies((old, true), (new, true)) && self.implies((old, false), (new, false));
        }
        self.take_step() && self.has_same_shape(old, new)
    }

    /// [`agrees`](Self::agrees), because the two do the same to parts that agree, or `new` only adds a fallback.
    fn has_same_shape(&mut self, old: Id, new: Id) -> bool {
        let (old_tree, new_tree) = (self.old, self.new);
        match call(new_tree, new) {
            Some((op::CONDITIONAL, &[guard, then, _])) if self.is_needed_guard(old, guard) => {
                return self.agrees(old, then);
            }
            Some(("orValue", &[optional, _])) if !matches!(call(old_tree, old), Some(("orValue", _))) => {
                return self.reads(old, optional);
            }
            _ => {}
        }
        let is_alike = match (&old_tree[old].kind, &new_tree[new].kind) {
            (ExprKind::Loop(before), ExprKind::Loop(after)) => {
                let of_body = |rules: &mut Self| {
                    rules.agrees(before.condition, after.condition)
                        && rules.agrees(before.step, after.step)
                        && rules.agrees(before.result, after.result)
                };
                let of_start = self.agrees(before.range, after.range) && self.agrees(before.init, after.init);
                return of_start && self.inside(before, after, of_body);
            }
            (ExprKind::Ident(before), ExprKind::Ident(after)) => self.is_same_variable(before, after),
            (ExprKind::Literal(before), ExprKind::Literal(after)) => before == after,
            (ExprKind::Select { field, test, .. }, ExprKind::Select { field: other, test: tests, .. }) => {
                (field, test) == (other, tests)
            }
            (ExprKind::Call { name, member, .. }, ExprKind::Call { name: other, member: is_member, .. }) => {
                name == other && (member == is_member || name == "size")
            }
            (ExprKind::List(before), ExprKind::List(after)) => {
                before.iter().map(|entry| entry.optional).eq(after.iter().map(|entry| entry.optional))
            }
            (ExprKind::Map(before), ExprKind::Map(after)) => {
                before.iter().map(|(_, entry)| entry.optional).eq(after.iter().map(|(_, entry)| entry.optional))
            }
            _ => false,
        };
        let (before, after) = (old_tree.children(old), new_tree.children(new));
        is_alike && before.len() == after.len() && before.into_iter().zip(after).all(|(old, new)| self.agrees(old, new))
    }

    /// Whether `check` holds with the variables of the two loops taken for the same.
    fn inside(&mut self, old: &'t Loop, new: &'t Loop, check: impl FnOnce(&mut Self) -> bool) -> bool {
        let outer = self.variables.len();
        self.variables.extend(old.variables.iter().zip(&new.variables).map(|(old, new)| [old.as_str(), new.as_str()]));
        self.variables.push([&old.accumulator, &new.accumulator]);
        let holds = old.variables.len() == new.variables.len() && check(self);
        self.variables.truncate(outer);
        holds
    }

    fn is_same_variable(&self, old: &str, new: &str) -> bool {
        let bound = |side: usize, name: &str| self.variables.iter().rposition(|names| names[side] == name);
        match (bound(0, old), bound(1, new)) {
            (None, None) => old == new,
            (before, after) => before == after,
        }
    }

    /// Whether `guard` is made of `has` and `&&`, and is true wherever `old` has a value.
    fn is_needed_guard(&mut self, old: Id, guard: Id) -> bool {
        let tree = self.new;
        match (&tree[guard].kind, call(tree, guard)) {
            (ExprKind::Select { test: true, .. }, _) => self.needs(old, guard),
            (_, Some((op::LOGICAL_AND, sides))) => sides.iter().all(|side| self.is_needed_guard(old, *side)),
            _ => false,
        }
    }

    /// Whether `old` is an error unless the `has` at `test` is true.
    fn needs(&mut self, old: Id, test: Id) -> bool {
        let (old_tree, new_tree) = (self.old, self.new);
        if let (
            ExprKind::Select { operand, field, test: false },
            ExprKind::Select { operand: holder, field: tested, .. },
        ) = (&old_tree[old].kind, &new_tree[test].kind)
            && field == tested
            && is_plain_read(old_tree, *operand)
            && self.agrees(*operand, *holder)
        {
            return true;
        }
        strict_operands(old_tree, old).into_iter().any(|operand| self.needs(operand, test))
    }

    /// Whether `old` is a plain read, such as `x.a.b`, of the field that `new` selects in any way.
    fn reads(&self, old: Id, new: Id) -> bool {
        let mut start = old;
        while let ExprKind::Select { operand, test: false, .. } = self.old[start].kind {
            start = operand;
        }
        match (&self.old[start].kind, selections(self.old, old), selections(self.new, new)) {
            (ExprKind::Ident(_), Some((from, read)), Some((to, field))) => {
                !read.is_empty() && read == field && self.is_same_variable(from, to)
            }
            _ => false,
        }
    }
}
