//! What the parts of an expression stand for: constants, places in the resource, or only their own text.

use cel::common::ast::{LiteralValue, operators as op};
use crdgen_core::crd::{Child, cel_names};
use crdgen_core::server::cel::syntax::{ExprKind, Id};
use serde_json::Value;

use super::{Binding, Formula, JsonKinds, PlaceId, RuleReader, cel_format};

impl<'r> RuleReader<'r, '_, '_> {
    pub(super) fn call(&self, id: Id) -> Option<(&'r str, &'r [Id])> {
        match &self.tree[id].kind {
            ExprKind::Call { name, args, .. } => Some((name, args)),
            _ => None,
        }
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
        let is_self = matches!(self.scope[0].1, Binding::Place(this) if this == place);
        self.question.slot(place).is_none_or(|slot| {
            let shows_null = slot.schema.is_nullable() && !is_self && !self.question.hides_null(place);
            !shows_null && cel_format(slot.schema).is_none()
        })
    }

    fn any_place(&mut self, id: Id) -> Option<PlaceId> {
        match &self.tree[id].kind {
            ExprKind::Ident(name) => match self.scope.iter().rfind(|(bound, _)| bound == name)? {
                (_, Binding::Place(place)) => Some(*place),
                _ => None,
            },
            ExprKind::Select { operand, field, test: false } => {
                let parent = self.any_place(*operand)?;
                self.field(parent, field)
            }
            _ => None,
        }
    }

    /// The place that `self.?a.b` may have the value of.
    pub(super) fn optional_place(&mut self, id: Id) -> Option<PlaceId> {
        let (parent, name) = match (&self.tree[id].kind, self.call(id)) {
            (ExprKind::Select { operand, field, test: false }, _) => (self.optional_place(*operand)?, field.as_str()),
            (_, Some((op::OPT_SELECT, &[operand, field]))) => {
                let is_variable = matches!(self.tree[operand].kind, ExprKind::Ident(_));
                (
                    if is_variable { self.place(operand)? } else { self.optional_place(operand)? },
                    self.tree.string(field)?,
                )
            }
            _ => return None,
        };
        self.field(parent, name).filter(|place| self.is_plain(*place))
    }

    /// `None` for a key of a map that looks escaped, since only the fields of structs are.
    pub(super) fn field(&mut self, parent: PlaceId, spelled: &str) -> Option<PlaceId> {
        let name = cel_names::unescape(spelled)?;
        let field = self.question.child(parent, Child::Field(&name));
        (name == spelled || self.question.hides_null(field)).then_some(field)
    }

    pub(super) fn is_set(&self, field: PlaceId) -> Formula {
        !Formula::is(field, if self.question.hides_null(field) { JsonKinds::BLANK } else { JsonKinds::ABSENT })
    }

    /// A spelling of `id` that depends neither on layout, nor on what its variables are called.
    pub(super) fn text(&mut self, id: Id) -> String {
        if let Some(place) = self.any_place(id) {
            return format!("#{place}");
        }
        let outer = self.scope.len();
        let mut children = self.tree.children(id);
        let head = match &self.tree[id].kind {
            ExprKind::Literal(literal) => format!("{literal:?}"),
            ExprKind::Ident(name) => match self.scope.iter().rfind(|(bound, _)| bound == name) {
                Some((_, Binding::Named(text))) => text.clone(),
                _ => name.to_string(),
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
