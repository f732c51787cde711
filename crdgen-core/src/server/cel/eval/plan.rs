//! Turns a tree into the crate's form, with every written node passing through one of two hooks that meter it.

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedEntryExpr, ListExpr, LiteralValue, MapEntryExpr, MapExpr,
    SelectExpr,
};

use crate::crd::LIST_TYPE;
use crate::crd::cel_names;
use crate::server::cel::syntax::{ACCUMULATOR, ExprKind, Id, Loop};
use crate::server::cel::types::shape::Shape;
use crate::server::cel::types::{Type, library};
use crate::server::cel::{Program, literals};

/// `@step(cost, is_copied, value)` counts a step and gives the value back.
pub(super) const STEP: &str = "@step";
/// `@call(name, is_member, arguments…)` counts a call and makes it.
pub(super) const CALL: &str = "@call";

pub(super) fn plan(program: &Program, id: Id) -> IdedExpr {
    Planner { program, constant: literals::constants(program), owed: 0 }.node(id, true)
}

/// For a node that is known to be constant.
pub(super) fn plan_constant(program: &Program, id: Id) -> IdedExpr {
    Planner { program, constant: Vec::new(), owed: 0 }.node(id, true)
}

struct Planner<'p, 'a> {
    program: &'p Program<'a>,
    /// The nodes that cost the server nothing.
    constant: Vec<bool>,
    /// The cost of a macro's own nodes. Those keep their form, by which the crate knows to extend a list in place,
    /// so the next written node pays for them.
    owed: i64,
}

impl<'a> Planner<'_, 'a> {
    fn node(&mut self, id: Id, is_copied: bool) -> IdedExpr {
        let node = &self.program.tree[id];
        let own = match &node.kind {
            _ if self.constant.get(id).is_none_or(|constant| *constant) => 0,
            ExprKind::Ident(_) | ExprKind::Select { test: false, .. } => 1,
            ExprKind::Call { name, .. } => i64::from((!node.written || is_native(name)) && !is_free(name)),
            ExprKind::List(_) => 10,
            ExprKind::Map(_) => 30,
            _ => 0,
        };
        self.owed += own;
        if !node.written {
            return self.bare(id);
        }
        let cost = literal(LiteralValue::Int(std::mem::take(&mut self.owed).into()));
        call(STEP, vec![cost, boolean(is_copied), self.bare(id)])
    }

    fn bare(&mut self, id: Id) -> IdedExpr {
        let node = &self.program.tree[id];
        expression(match &node.kind {
            ExprKind::Literal(value) => Expr::Literal(value.clone()),
            ExprKind::Ident(name) => Expr::Ident(name.to_string()),
            // A dyn that turns out to have no fields does not have this one.
            ExprKind::Select { operand, field, test: true } if self.program.checked.types[*operand] == Type::Dyn => {
                return hooked("@has", false, vec![self.node(*operand, false), string(field)]);
            }
            ExprKind::Select { operand, field, test } => {
                let field = self.key(*operand, field);
                Expr::Select(SelectExpr { operand: Box::new(self.node(*operand, false)), field, test: *test })
            }
            ExprKind::Call { name, member, args } => return self.call(id, name, *member, args),
            ExprKind::List(entries) => Expr::List(ListExpr::new_with_optionals(
                entries.iter().map(|entry| self.node(entry.value, true)).collect(),
                (0..entries.len()).filter(|index| entries[*index].optional).collect(),
            )),
            ExprKind::Map(entries) => {
                let entries = entries.iter().map(|(key, entry)| {
                    let (key, value) = (self.node(*key, true), self.node(entry.value, true));
                    IdedEntryExpr {
                        id: 0,
                        expr: EntryExpr::MapEntry(MapEntryExpr { key, value, optional: entry.optional }),
                    }
                });
                Expr::Map(MapExpr { entries: entries.collect() })
            }
            ExprKind::Message { .. } => return hooked("@message", false, Vec::new()),
            ExprKind::Loop(fold) => return self.fold(fold),
        })
    }

    /// Objects are maps from escaped names, and newer servers also take a keyword as it is.
    fn key(&self, operand: Id, field: &str) -> String {
        let holder = match &self.program.checked.types[operand] {
            Type::Optional(inner) => inner,
            plain => plain,
        };
        let is_escaped = cel_names::is_keyword(field) && matches!(holder, Type::Object(_));
        if is_escaped { format!("__{field}__") } else { field.to_owned() }
    }

    fn call(&mut self, id: Id, name: &str, member: bool, args: &[Id]) -> IdedExpr {
        let tree = &self.program.tree;
        let written = tree[id].written;
        let is_hooked = !is_native(name) && (written || member || name == "optional.of");
        let is_copied = |position| !is_hooked && (position > 0 || !matches!(name, "_[_]" | "_[?_]" | "_?._"));
        let mut planned: Vec<_> = args.iter().enumerate().map(|(at, arg)| self.node(*arg, is_copied(at))).collect();
        match name {
            "_?._" => {
                let key = self.key(args[0], self.program.tree.string(args[1]).unwrap_or_default());
                planned[1] = string(&key);
                call(name, planned)
            }
            "sum" => {
                planned.push(zero(&self.program.checked.types[id]));
                hooked(name, member, planned)
            }
            "or" | "orValue" => alternative(name, planned),
            "_==_" | "_!=_" | "_+_" if written && self.is_unordered(args[0]) => hooked(name, true, planned),
            // The server cannot compare with the result of `add` or `sub` on the right.
            "_==_" | "_!=_" if matches!(&tree[args[1]].kind, ExprKind::Call { name, .. } if name == "add" || name == "sub") => {
                if name == "_!=_" {
                    boolean(true)
                } else {
                    hooked("== with a sum on the right", false, planned)
                }
            }
            // Times are read in UTC, whatever offset they were written with.
            _ if name.starts_with("get")
                && args.len() == 1
                && self.program.checked.types[args[0]] == Type::Timestamp =>
            {
                planned.push(string("UTC"));
                hooked(name, member, planned)
            }
            "@in" if matches!(&tree[args[1]].kind, ExprKind::List(entries) if entries.is_empty()) => boolean(false),
            "@in" if self.constant.get(args[1]) == Some(&true) => call(name, planned),
            _ if is_hooked => hooked(name, member, planned),
            _ => call(name, planned),
        }
    }

    /// Whether a node is a list that the schema makes a set or a keyed list.
    fn is_unordered(&self, id: Id) -> bool {
        self.shape(id).is_some_and(|shape| matches!(shape.keyword(LIST_TYPE).as_str(), Some("set" | "map")))
    }

    fn shape(&self, id: Id) -> Option<Shape<'a>> {
        match &self.program.tree[id].kind {
            ExprKind::Ident(name) if matches!(&**name, "self" | "oldSelf") => Some(self.program.shape),
            ExprKind::Select { operand, field, .. } => match &self.program.checked.types[*operand] {
                Type::Object(object) => object.field(&self.key(*operand, field)),
                _ => self.shape(*operand)?.element(),
            },
            ExprKind::Call { name, args, .. } if name == "_[_]" => self.shape(args[0])?.element(),
            _ => None,
        }
    }

    fn fold(&mut self, fold: &Loop) -> IdedExpr {
        // A macro's result is not a written node, so its weight is counted here.
        let weighed = |value| call(STEP, vec![literal(LiteralValue::Int(0.into())), boolean(true), value]);
        let [iter_range, accu_init, loop_cond, loop_step, result] =
            [fold.range, fold.init, fold.condition, fold.step, fold.result].map(|part| self.node(part, true));
        self.owed = 0;
        weighed(expression(Expr::Comprehension(Box::new(ComprehensionExpr {
            iter_var: fold.variables.first().cloned().unwrap_or_default(),
            iter_var2: fold.variables.get(1).cloned(),
            accu_var: fold.accumulator.to_string(),
            iter_range,
            accu_init,
            loop_cond,
            loop_step,
            result,
        }))))
    }
}

/// Whether the crate evaluates this operator itself, at a fixed cost.
fn is_native(name: &str) -> bool {
    library::operator(name).is_some()
        && !matches!(name, "_==_" | "_!=_" | "_<_" | "_<=_" | "_>_" | "_>=_" | "_+_" | "@in")
}

fn is_free(name: &str) -> bool {
    matches!(name, "_&&_" | "_||_" | "_?_:_")
}

/// `a.or(b)` and `a.orValue(b)`, which evaluate `b` only if `a` is empty.
fn alternative(name: &str, mut args: Vec<IdedExpr>) -> IdedExpr {
    let (otherwise, first) = (args.remove(1), args.remove(0));
    let bound = || expression(Expr::Ident(ACCUMULATOR.to_owned()));
    let present = if name == "or" { bound() } else { hooked("value", true, vec![bound()]) };
    expression(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: expression(Expr::List(ListExpr::default())),
        accu_var: ACCUMULATOR.to_owned(),
        accu_init: first,
        loop_cond: boolean(false),
        loop_step: bound(),
        result: call("_?_:_", vec![hooked("hasValue", true, vec![bound()]), present, otherwise]),
        ..ComprehensionExpr::default()
    })))
}

/// The sum of an empty list.
fn zero(of: &Type) -> IdedExpr {
    match of {
        Type::Uint => literal(LiteralValue::UInt(0.into())),
        Type::Double => literal(LiteralValue::Double(0.0.into())),
        Type::Duration => hooked("duration", false, vec![string("0")]),
        _ => literal(LiteralValue::Int(0.into())),
    }
}

fn hooked(name: &str, member: bool, args: Vec<IdedExpr>) -> IdedExpr {
    call(CALL, [string(name), boolean(member)].into_iter().chain(args).collect())
}

fn call(name: &str, args: Vec<IdedExpr>) -> IdedExpr {
    expression(Expr::Call(CallExpr { func_name: name.to_owned(), target: None, args }))
}

fn string(text: &str) -> IdedExpr {
    literal(LiteralValue::String(text.to_owned().into()))
}

fn boolean(value: bool) -> IdedExpr {
    literal(LiteralValue::Boolean(value.into()))
}

fn literal(value: LiteralValue) -> IdedExpr {
    expression(Expr::Literal(value))
}

fn expression(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}
