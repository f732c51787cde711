//! What the parts of an expression stand for: constants, places in the resource, or only their own text.

use cel::common::ast::{LiteralValue, operators as op};
use crdgen_core::crd::{Child, cel_names};
use crdgen_core::server::cel::syntax::{ExprKind, Id};
use serde_json::Value;

use super::shapes::{call, strict_operands};
use super::{Binding, Purpose, RuleReader, cel_format};
use crate::proof::question::Link;
use crate::proof::{Formula, PlaceId};

/// The last item of a list that an example is built up to, because a rule names it.
const MAX_INDEX: usize = 3;

impl<'r> RuleReader<'r, '_, '_> {
    pub(super) fn call(&self, id: Id) -> Option<(&'r str, &'r [Id])> {
        call(self.tree, id)
    }

    pub(super) fn literal(&self, id: Id) -> Option<Value> {
        match &self.tree[id].kind {
            ExprKind::Literal(LiteralValue::Boolean(value)) => Some((*value.inner()).into()),
            ExprKind::Literal(LiteralValue::Int(value)) => Some((*value.inner()).into()),
            ExprKind::Literal(LiteralValue::Double(value)) => {
                serde_json::Number::from_f64(*value.inner()).map(Value::from)
            }
            _ => self.tree.string(id).map(Value::from),
        }
    }

    /// The place whose value `id` is, if CEL sees that value as JSON has it.
    pub(super) fn place(&mut self, id: Id) -> Option<PlaceId> {
        let place = self.any_place(id)?;
        self.is_plain(place).then_some(place)
    }

    fn is_plain(&self, place: PlaceId) -> bool {
        // The server runs no rule for which `self` or `oldSelf` is null.
        let is_self = self.scope.iter().take(2).any(|(name, binding)| {
            matches!(*name, "self" | "oldSelf") && matches!(binding, Binding::Place(bound) if *bound == place)
        });
        let was_plain = self.question.declared(place).is_none_or(|slot| {
            let shows_null = slot.schema.is_nullable() && !is_self && !self.question.hides_null(place);
            !shows_null && cel_format(slot.schema).is_none()
        });
        let upgraded = self.question.places[place].new_slot.filter(|_| self.purpose == Purpose::AfterUpgrade);
        was_plain && upgraded.is_none_or(|slot| cel_format(slot.schema).is_none())
    }

    /// What `id` stands for, if it is a variable.
    pub(super) fn binding(&self, id: Id) -> Option<Binding> {
        let ExprKind::Ident(name) = &self.tree[id].kind else { return None };
        self.scope.iter().rfind(|(bound, _)| bound == name).map(|(_, binding)| binding.clone())
    }

    /// The place whose value `id` is, as whatever type CEL sees it.
    pub(super) fn any_place(&mut self, id: Id) -> Option<PlaceId> {
        match (&self.tree[id].kind, self.call(id)) {
            (ExprKind::Select { operand, field, test: false }, _) => {
                let parent = self.any_place(*operand)?;
                self.field(parent, field)
            }
            (_, Some((op::INDEX, &[holder, index]))) => self.indexed(holder, index),
            (_, Some(("value", &[optional]))) => self.optional_place(optional),
            _ if let Some(Binding::Place(place)) = self.binding(id) => Some(place),
            _ => None,
        }
    }

    /// The place of `holder[index]`.
    fn indexed(&mut self, holder: Id, index: Id) -> Option<PlaceId> {
        let holder = self.any_place(holder)?;
        if let Some(Binding::Key { map, value }) = self.binding(index) {
            return (map == holder).then_some(value);
        }
        // In a proof the first item stands for all of them, so only a search for an example may take it at its word.
        if matches!(self.purpose, Purpose::Mentions | Purpose::Uses)
            && let Some(index @ ..=MAX_INDEX) = self.tree.int(index).and_then(|index| usize::try_from(index).ok())
        {
            return Some(self.question.intern(holder, Link::Item(index)));
        }
        self.entry(holder, index)
    }

    /// The entry of `map` under the literal `key`.
    fn entry(&mut self, map: PlaceId, key: Id) -> Option<PlaceId> {
        let key = self.tree.string(key)?;
        self.question.declared(map)?.schema.values()?;
        Some(self.question.child(map, Child::Field(key)))
    }

    /// The field that `has(a.b)` or `'b' in a` tests.
    pub(super) fn tested_place(&mut self, id: Id) -> Option<PlaceId> {
        match (&self.tree[id].kind, self.call(id)) {
            (ExprKind::Select { operand, field, test: true }, _) => {
                let parent = self.place(*operand)?;
                self.field(parent, field)
            }
            (_, Some((op::IN, &[key, map]))) => {
                let map = self.place(map)?;
                self.entry(map, key)
            }
            _ => None,
        }
    }

    /// The place that `self.?a.b` may have the value of.
    pub(super) fn optional_place(&mut self, id: Id) -> Option<PlaceId> {
        let (parent, name) = match (&self.tree[id].kind, self.call(id)) {
            (ExprKind::Select { operand, field, test: false }, _) => (self.optional_place(*operand)?, field.as_str()),
            (_, Some((op::OPT_SELECT, &[operand, field]))) => {
                let parent = match self.binding(operand) {
                    Some(Binding::Place(_)) => self.place(operand)?,
                    _ => self.optional_place(operand)?,
                };
                (parent, self.tree.string(field)?)
            }
            _ if let Some(Binding::Optional(place)) = self.binding(id) => {
                return Some(place).filter(|it| self.is_plain(*it));
            }
            _ => return None,
        };
        self.field(parent, name).filter(|place| self.is_plain(*place))
    }

    /// That each field is there without which `id` is an error.
    pub(super) fn finds_its_fields(&mut self, id: Id) -> Formula {
        match self.any_place(id) {
            Some(place) if self.binding(id).is_none() => self.question.is_set(place),
            _ => Formula::all(strict_operands(self.tree, id).into_iter().map(|operand| self.finds_its_fields(operand))),
        }
    }

    /// `None` for a key of a map that looks escaped, since only the fields of structs are.
    pub(super) fn field(&mut self, parent: PlaceId, spelled: &str) -> Option<PlaceId> {
        let name = cel_names::unescape(spelled)?;
        let field = self.question.child(parent, Child::Field(&name));
        (name == spelled || self.question.hides_null(field)).then_some(field)
    }

    /// A name for the value at `place`, which is another if the upgrade changes what CEL sees there.
    fn name(&self, place: PlaceId) -> String {
        let is_changed = self.purpose == Purpose::AfterUpgrade && self.question.reads_differently(place);
        format!("#{place}{}", if is_changed { " upgraded" } else { "" })
    }

    /// A spelling of `id` that depends neither on layout, nor on what its variables are called.
    pub(super) fn text(&mut self, id: Id) -> String {
        if let Some(place) = self.any_place(id) {
            return self.name(place);
        }
        let outer = self.scope.len();
        let mut children = self.tree.children(id);
        let head = match &self.tree[id].kind {
            ExprKind::Literal(literal) => format!("{literal:?}"),
            ExprKind::Ident(name) => match self.binding(id) {
                Some(Binding::Named(text)) => text,
                Some(Binding::Optional(place)) => format!("optional {}", self.name(place)),
                Some(Binding::Key { value, .. }) => format!("key of {}", self.name(value)),
                Some(Binding::Place(_)) | None => name.to_string(),
            },
            ExprKind::Select { field, test, .. } => format!(".{field} {test}"),
            ExprKind::Call { name, member, .. } => format!("{name} {}", *member && name != "size"),
            ExprKind::List(entries) => format!("list {:?}", Vec::from_iter(entries.iter().map(|entry| entry.optional))),
            ExprKind::Map(entries) => {
                format!("map {:?}", Vec::from_iter(entries.iter().map(|(_, entry)| entry.optional)))
            }
            ExprKind::Message { name, fields } => {
                format!("{name} {:?}", Vec::from_iter(fields.iter().map(|(name, entry)| (name, entry.optional))))
            }
            ExprKind::Loop(fold) => {
                let head = format!("loop {} {} {}", fold.variables.len(), self.text(fold.range), self.text(fold.init));
                children = vec![fold.condition, fold.step, fold.result];
                for name in fold.variables.iter().map(String::as_str).chain([&*fold.accumulator]) {
                    let depth = self.scope.iter().filter(|(_, binding)| matches!(binding, Binding::Named(_))).count();
                    self.scope.push((name, Binding::Named(format!("${depth}"))));
                }
                head
            }
        };
        let parts: Vec<String> = children.into_iter().map(|child| self.text(child)).collect();
        self.scope.truncate(outer);
        format!("({head} {})", parts.join(" "))
    }
}
