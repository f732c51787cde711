//! Turns a checked tree into operations, and works out which of them the server charges for.
//!
//! The server runs a chain such as `self.a[0].b` as one *attribute*, which costs 1 and then 1 for each step. The first 1
//! is not charged where another attribute resolves it: under `has`, as an index, or as a branch of `?:`.

use cel::common::ast::LiteralValue;

use super::tariff::Tariff;
use crate::crd::{KubeVersion, cel_names};
use crate::server::cel::syntax::{Entry, ExprKind, Id, Loop};
use crate::server::cel::types::Type;
use crate::server::cel::{Program, literals};
use crate::server::regex::Pattern;

#[derive(Debug)]
pub(super) enum Op {
    Literal(LiteralValue),
    Type(Box<str>),
    /// A part that the server works out beforehand, so that it costs nothing.
    Constant(Box<Op>),
    /// The start of an attribute.
    Attribute(Box<Op>),
    /// A variable, by its position among those in scope.
    Variable(usize),
    Select {
        operand: Box<Op>,
        field: Box<str>,
        property: Box<str>,
        access: Access,
    },
    Index {
        operand: Box<Op>,
        key: Box<Op>,
        access: Access,
    },
    /// `&&` if `decisive` is false, and `||` if it is true.
    Logical {
        operands: Box<[Op; 2]>,
        decisive: bool,
    },
    Conditional(Box<[Op; 3]>),
    NotStrictlyFalse(Box<Op>),
    Equality {
        operands: Box<[Op; 2]>,
        is_negated: bool,
        tariff: Tariff,
    },
    /// `in` with a list of constant scalars.
    Among {
        item: Box<Op>,
        constants: Vec<Op>,
    },
    /// `or`, or `orValue` if it `unwraps`.
    Alternative {
        operands: Box<[Op; 2]>,
        unwraps: bool,
    },
    Call {
        name: Box<str>,
        args: Vec<Op>,
        tariff: Tariff,
        pattern: Option<Box<Pattern>>,
    },
    List(Vec<Element>),
    Map(Vec<(Op, Element)>),
    /// A `google.protobuf.Duration`, or a `Timestamp`.
    Message {
        is_duration: bool,
        fields: Vec<(Box<str>, Element)>,
    },
    Fold(Box<Fold>),
    /// Adds to the list or map that a macro is gathering in a variable, without copying that.
    Gather {
        variable: usize,
        parts: Vec<Op>,
    },
}

/// What a step does about a missing field, key or item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Required,
    Optional,
    /// It gives whether there is one.
    Test,
}

/// A value in a literal.
#[derive(Debug)]
pub(super) struct Element {
    pub value: Op,
    pub is_optional: bool,
}

/// While it runs, its accumulator and then its variables follow those that are in scope around it.
#[derive(Debug)]
pub(super) struct Fold {
    pub range: Op,
    pub variables: usize,
    pub init: Op,
    pub condition: Op,
    pub step: Op,
    pub result: Op,
}

pub(super) fn plan(program: &Program<'_>, version: KubeVersion) -> Op {
    let constant = literals::constants(program);
    Planner { program, version, constant, scope: vec!["self", "oldSelf"] }.expression(program.tree.root())
}

/// For a node that is known to be constant.
pub(super) fn plan_constant(program: &Program<'_>, id: Id, version: KubeVersion) -> Op {
    Planner { program, version, constant: Vec::new(), scope: Vec::new() }.expression(id)
}

struct Planner<'p, 'a> {
    program: &'p Program<'a>,
    version: KubeVersion,
    constant: Vec<bool>,
    scope: Vec<&'p str>,
}

impl<'p> Planner<'p, '_> {
    fn expression(&mut self, id: Id) -> Op {
        let op = self.resolved(id);
        if self.starts_attribute(id) { Op::Attribute(Box::new(op)) } else { op }
    }

    /// Whether evaluating this node is charged as an attribute.
    fn starts_attribute(&self, id: Id) -> bool {
        match &self.program.tree[id].kind {
            ExprKind::Ident(name) => self.variable(name).is_some(),
            ExprKind::Select { test: true, .. } => false,
            _ => self.qualified(id).is_some_and(|operand| !self.rests_on_conditional(operand)),
        }
    }

    /// The operand, if this node is a step of an attribute.
    fn qualified(&self, id: Id) -> Option<Id> {
        match &self.program.tree[id].kind {
            ExprKind::Select { operand, .. } => Some(*operand),
            ExprKind::Call { name, args, .. } if matches!(&**name, "_[_]" | "_[?_]" | "_?._") => Some(args[0]),
            _ => None,
        }
    }

    fn rests_on_conditional(&self, id: Id) -> bool {
        let start = std::iter::successors(Some(id), |step| self.qualified(*step)).last().unwrap_or(id);
        matches!(&self.program.tree[start].kind, ExprKind::Call { name, .. } if name == "_?_:_")
    }

    fn variable(&self, name: &str) -> Option<usize> {
        self.scope.iter().rposition(|variable| *variable == name)
    }

    fn is_constant(&self, id: Id) -> bool {
        self.constant.get(id) == Some(&true)
    }

    /// A node, without the charge for starting an attribute.
    fn resolved(&mut self, id: Id) -> Op {
        let program = self.program;
        let op = match &program.tree[id].kind {
            ExprKind::Literal(value) => return Op::Literal(value.clone()),
            ExprKind::Ident(name) => self.variable(name).map_or_else(|| Op::Type((&**name).into()), Op::Variable),
            ExprKind::Select { operand, field, test } => {
                self.select(*operand, field, if *test { Access::Test } else { Access::Required })
            }
            ExprKind::Call { name, args, .. } => self.call(id, name, args),
            ExprKind::List(entries) => Op::List(entries.iter().map(|entry| self.element(*entry)).collect()),
            ExprKind::Map(entries) => {
                Op::Map(entries.iter().map(|(key, entry)| (self.expression(*key), self.element(*entry))).collect())
            }
            ExprKind::Message { fields, .. } => Op::Message {
                is_duration: program.checked.types[id] == Type::Duration,
                fields: fields.iter().map(|(name, entry)| (name.as_str().into(), self.element(*entry))).collect(),
            },
            ExprKind::Loop(fold) => self.fold(fold),
        };
        if self.is_constant(id) { Op::Constant(Box::new(op)) } else { op }
    }

    fn element(&mut self, entry: Entry) -> Element {
        Element { value: self.expression(entry.value), is_optional: entry.optional }
    }

    fn pair(&mut self, args: &[Id]) -> Box<[Op; 2]> {
        Box::new([self.expression(args[0]), self.expression(args[1])])
    }

    fn select(&mut self, operand: Id, field: &str, access: Access) -> Op {
        let property = cel_names::unescape(field).as_deref().unwrap_or(field).into();
        Op::Select { operand: Box::new(self.resolved(operand)), field: field.into(), property, access }
    }

    fn call(&mut self, id: Id, name: &str, args: &[Id]) -> Op {
        let (tree, checked) = (&self.program.tree, &self.program.checked);
        let tariff = Tariff::of(name, &checked.overloads[id], self.version);
        match name {
            "_?._" => self.select(args[0], tree.string(args[1]).unwrap_or_default(), Access::Optional),
            "_[_]" | "_[?_]" => Op::Index {
                operand: Box::new(self.resolved(args[0])),
                key: Box::new(self.resolved(args[1])),
                access: if name == "_[_]" { Access::Required } else { Access::Optional },
            },
            "_&&_" | "_||_" => Op::Logical { operands: self.pair(args), decisive: name == "_||_" },
            "_?_:_" => {
                Op::Conditional(Box::new([self.expression(args[0]), self.resolved(args[1]), self.resolved(args[2])]))
            }
            "@not_strictly_false" => Op::NotStrictlyFalse(Box::new(self.expression(args[0]))),
            "_==_" | "_!=_" => Op::Equality { operands: self.pair(args), is_negated: name == "_!=_", tariff },
            "or" | "orValue" => Op::Alternative { operands: self.pair(args), unwraps: name == "orValue" },
            "@in" if let Some(entries) = self.constant_scalars(args[1]) => self.among(args[0], entries),
            "_+_" | "cel.@mapInsert" if let Some(gather) = self.gather(id, args) => gather,
            _ => {
                let is_search = matches!(name, "matches" | "find" | "findAll");
                let source = args.get(1).and_then(|arg| tree.string(*arg)).filter(|_| is_search);
                let mut args: Vec<Op> = args.iter().map(|arg| self.expression(*arg)).collect();
                if name == "sum" {
                    args.push(zero(&checked.types[id]));
                }
                Op::Call {
                    name: name.into(),
                    args,
                    tariff,
                    pattern: source.map(|source| Box::new(Pattern::new(source))),
                }
            }
        }
    }

    /// The entries of a constant list that the server turns into a set.
    fn constant_scalars(&self, id: Id) -> Option<&'p [Entry]> {
        let ExprKind::List(entries) = &self.program.tree[id].kind else { return None };
        let is_scalar = |entry: &Entry| {
            let found = &self.program.checked.types[entry.value];
            matches!(found, Type::Bool | Type::Int | Type::Uint | Type::Double | Type::String)
        };
        (self.is_constant(id) && entries.iter().all(is_scalar)).then_some(entries)
    }

    fn among(&mut self, item: Id, entries: &[Entry]) -> Op {
        if entries.is_empty() {
            // The server does not evaluate the item then.
            return Op::Literal(LiteralValue::Boolean(false.into()));
        }
        let constants = entries.iter().map(|entry| self.expression(entry.value)).collect();
        Op::Among { item: Box::new(self.expression(item)), constants }
    }

    /// The step of a macro that builds a list or a map, if this call is one.
    fn gather(&mut self, id: Id, args: &[Id]) -> Option<Op> {
        let tree = &self.program.tree;
        let ExprKind::Ident(accumulator) = &tree[args[0]].kind else { return None };
        let is_collection = matches!(self.program.checked.types[id], Type::List(_) | Type::Map(_));
        let variable = self.variable(accumulator).filter(|_| is_collection && !tree[id].written)?;
        Some(Op::Gather { variable, parts: args[1..].iter().map(|arg| self.expression(*arg)).collect() })
    }

    fn fold(&mut self, fold: &'p Loop) -> Op {
        let (range, init, outside) = (self.expression(fold.range), self.expression(fold.init), self.scope.len());
        self.scope.push(&fold.accumulator);
        self.scope.extend(fold.variables.iter().map(String::as_str));
        let (condition, step) = (self.expression(fold.condition), self.expression(fold.step));
        self.scope.truncate(outside + 1);
        let result = self.expression(fold.result);
        self.scope.truncate(outside);
        Op::Fold(Box::new(Fold { range, variables: fold.variables.len(), init, condition, step, result }))
    }
}

/// The sum of an empty list.
fn zero(of: &Type<'_>) -> Op {
    match of {
        Type::Uint => Op::Literal(LiteralValue::UInt(0.into())),
        Type::Double => Op::Literal(LiteralValue::Double(0.0.into())),
        Type::Duration => Op::Constant(Box::new(Op::Message { is_duration: true, fields: Vec::new() })),
        _ => Op::Literal(LiteralValue::Int(0.into())),
    }
}
