//! The worst-case cost of one run of an expression, to the unit as the server estimates it.
//!
//! Where this looks wrong, it follows the server; `tests/live/cel.rs` holds it to that.

use cel::common::ast::LiteralValue;

use super::paths::{self, SizePath, SizePaths, SizeStep, Target};
use super::size::{Size, Sizes};
use crate::server::Feature;
use crate::server::cel::Program;
use crate::server::cel::syntax::{ACCUMULATOR, ExprKind, Id, Loop};
use crate::server::cel::types::Type;
use crate::server::cel::types::decl::DeclType;

// What it costs to build each kind of value.
pub(in crate::server::cel) const LIST: u64 = 10;
pub(in crate::server::cel) const MAP: u64 = 30;
pub(in crate::server::cel) const MESSAGE: u64 = 40;

/// A cost that only a value of unknown size leads to.
pub(super) const UNBOUNDED: u64 = u64::MAX / 1000;

/// What an estimate rested on, for advice.
#[derive(Default)]
pub(super) struct Basis<'a> {
    /// The values whose size it looked up, each with its path from `self`.
    pub decls: Vec<(DeclType<'a>, String)>,
    /// The offset of the first value whose unknown size made the cost unbounded.
    pub unknown: Option<usize>,
}

pub(super) fn estimate<'a>(program: &Program<'a>, sizes: &mut Sizes<'a>, basis: Option<&mut Basis<'a>>) -> u64 {
    let tracks_entries = Feature::CelEntrySizes.is_in(sizes.version);
    let facts = vec![Facts::default(); program.tree.nodes.len()];
    let mut estimator =
        Estimator { program, sizes, basis, tracks_entries, facts, paths: SizePaths::default(), locals: Vec::new() };
    estimator.cost(program.tree.root())
}

/// The sizes of the keys and values of a list or map that the rule built.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entries {
    is_list: bool,
    key: Size,
    value: Size,
}

#[derive(Debug, Clone, Copy, Default)]
struct Facts {
    path: SizePath,
    size: Option<Size>,
    entries: Option<Entries>,
}

struct Local<'t> {
    name: &'t str,
    range: Id,
    facts: Facts,
}

/// An argument of a call, with what was known when it had just been costed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Operand {
    pub id: Id,
    pub cost: u64,
    pub size: Option<Size>,
    path: SizePath,
}

pub(super) struct Estimator<'t, 'a> {
    pub program: &'t Program<'a>,
    pub sizes: &'t mut Sizes<'a>,
    basis: Option<&'t mut Basis<'a>>,
    /// Newer servers carry sizes through literals, macros and variables.
    tracks_entries: bool,
    facts: Vec<Facts>,
    paths: SizePaths<'t>,
    locals: Vec<Local<'t>>,
}

impl<'t, 'a> Estimator<'t, 'a> {
    pub fn type_of(&self, id: Id) -> &'t Type<'a> {
        &self.program.checked.types[id]
    }

    fn cost(&mut self, id: Id) -> u64 {
        match &self.program.tree.nodes[id].kind {
            ExprKind::Literal(_) => 0,
            ExprKind::Ident(name) => {
                self.facts[id].path = self.path_of_name(name);
                1
            }
            ExprKind::Select { operand, test: true, .. } => self.cost(*operand),
            ExprKind::Select { operand, field, .. } => {
                let cost = self.cost(*operand);
                self.facts[id].path = self.paths.append(self.facts[*operand].path, SizeStep::Name(field));
                cost.saturating_add(matches!(self.type_of(*operand), Type::Map(_) | Type::Object(_)).into())
            }
            ExprKind::Call { name, member, args } => self.call(id, name, *member, args),
            ExprKind::List(entries) => self.literal(id, true, entries.iter().map(|entry| (None, entry.value))),
            ExprKind::Map(entries) => {
                self.literal(id, false, entries.iter().map(|(key, entry)| (Some(*key), entry.value)))
            }
            ExprKind::Message { fields, .. } => {
                fields.iter().fold(MESSAGE, |sum, (_, entry)| sum.saturating_add(self.cost(entry.value)))
            }
            ExprKind::Loop(fold) if self.tracks_entries && fold.variables.is_empty() => self.binding(id, fold),
            ExprKind::Loop(fold) => self.fold(id, fold),
        }
    }

    fn local(&self, name: &str) -> Option<&Local<'t>> {
        self.locals.iter().rfind(|local| local.name == name)
    }

    fn path_of_name(&mut self, name: &'t str) -> SizePath {
        match self.local(name) {
            None => self.paths.append(SizePath::default(), SizeStep::Name(name)),
            Some(local) if self.tracks_entries => local.facts.path,
            Some(&Local { range, .. }) => match self.type_of(range) {
                Type::List(_) => self.paths.append(self.facts[range].path, SizeStep::Element),
                Type::Map(_) => self.paths.append(self.facts[range].path, SizeStep::Key),
                _ => SizePath::default(),
            },
        }
    }

    fn literal(&mut self, id: Id, is_list: bool, entries: impl Iterator<Item = (Option<Id>, Id)>) -> u64 {
        let (mut cost, mut seen) = (if is_list { LIST } else { MAP }, None);
        for (key, value) in entries {
            cost = key.into_iter().chain([value]).fold(cost, |sum, part| sum.saturating_add(self.cost(part)));
            if self.tracks_entries {
                let key = key.map_or(Size::exactly(1), |key| self.size(key).unwrap_or(Size::UNKNOWN));
                let entry = Some(Entries { is_list, key, value: self.size(value).unwrap_or(Size::UNKNOWN) });
                seen = union(seen.or(entry), entry);
            }
        }
        let empty = Entries { is_list, key: Size::exactly(is_list.into()), value: Size::exactly(0) };
        self.facts[id].entries = self.tracks_entries.then(|| seen.unwrap_or(empty));
        cost
    }

    fn call(&mut self, id: Id, name: &str, member: bool, args: &[Id]) -> u64 {
        if name == "dyn" && self.tracks_entries {
            let cost = self.cost(args[0]);
            self.copy_sizes(args[0], id);
            return cost.saturating_add(1);
        }
        // The server costs the receiver last.
        let (receiver, rest) = args.split_at(member.into());
        let mut operands: Vec<_> = rest.iter().chain(receiver).map(|arg| self.operand(*arg)).collect();
        operands.rotate_right(member.into());
        let sum = operands.iter().fold(0_u64, |sum, operand| sum.saturating_add(operand.cost));
        let operands_cost = match (name, &*operands) {
            ("_?_:_", [condition, yes, no]) => condition.cost.saturating_add(yes.cost.max(no.cost)),
            _ => sum,
        };
        let overloads = &self.program.checked.overloads[id];
        // `.?` has no signature, and costs what any call does.
        let (mut own, mut result) = (u64::from(overloads.is_empty()), None);
        for overload in overloads {
            let (cost, size) = self.function(name, overload, &operands);
            own = own.max(cost);
            result = size.into_iter().chain(result).reduce(Size::union);
            match (name, &overload.parameters[..]) {
                ("_[_]", [Type::List(_) | Type::Map(_), _]) => {
                    result = self.entries(args[0]).map(|entries| entries.value);
                    self.facts[id].path = self.paths.append(self.facts[args[0]].path, SizeStep::Element);
                }
                ("_?_:_", _) | ("_+_", [Type::List(_) | Type::String | Type::Bytes, _]) => {
                    self.facts[id].entries =
                        union(self.entries(args[args.len() - 2]), self.entries(args[args.len() - 1]));
                }
                _ => {}
            }
            if self.tracks_entries && result.is_none() {
                result = self.size(id);
            }
        }
        self.facts[id].size = result.or(self.facts[id].size);
        if own >= UNBOUNDED {
            let is_unknown = |operand: &&Operand| self.size_of(operand).max >= UNBOUNDED;
            let culprit = operands.iter().find(is_unknown).map_or(id, |operand| operand.id);
            self.blame(culprit);
        }
        operands_cost.saturating_add(own)
    }

    fn operand(&mut self, id: Id) -> Operand {
        let cost = self.cost(id);
        self.costed_operand(id, cost)
    }

    fn costed_operand(&mut self, id: Id, cost: u64) -> Operand {
        let path = self.facts[id].path;
        let is_accumulator = self.paths.steps(path).first() == Some(&SizeStep::Name(ACCUMULATOR));
        let size = if self.tracks_entries { self.size(id) } else { self.evident_size(id) };
        Operand { id, cost, size, path: if is_accumulator { SizePath::default() } else { path } }
    }

    fn binding(&mut self, id: Id, fold: &'t Loop) -> u64 {
        let cost = self.cost(fold.range).saturating_add(self.cost(fold.init));
        self.declare_accumulator(fold);
        let cost = cost.saturating_add(self.cost(fold.result));
        self.locals.pop();
        self.copy_sizes(fold.result, id);
        cost
    }

    fn fold(&mut self, id: Id, fold: &'t Loop) -> u64 {
        let cost = self.cost(fold.range).saturating_add(self.cost(fold.init));
        let outside = self.locals.len();
        if self.tracks_entries {
            self.declare_accumulator(fold);
        }
        let inside = self.locals.len();
        for (position, name) in fold.variables.iter().enumerate() {
            let facts = self.variable_facts(fold, position);
            self.locals.push(Local { name, range: fold.range, facts });
        }
        let round = self.cost(fold.condition).saturating_add(self.cost(fold.step));
        self.locals.truncate(inside);
        let cost = cost.saturating_add(self.cost(fold.result));
        self.locals.truncate(outside);
        let range = self.costed_operand(fold.range, 0);
        let rounds = self.size_of(&range);
        if rounds.max >= UNBOUNDED {
            self.blame(fold.range);
        }
        if self.tracks_entries && matches!(self.program.tree[fold.init].kind, ExprKind::Literal(_)) {
            self.facts[id].size = Some(Size::exactly(1));
        } else if Feature::CelMacroSizes.is_in(self.sizes.version) {
            self.facts[id].size = Some(rounds);
            self.facts[id].entries = self.entries(fold.step);
        }
        cost.saturating_add(rounds.max.saturating_mul(round))
    }

    fn declare_accumulator(&mut self, fold: &'t Loop) {
        let facts =
            Facts { path: self.facts[fold.init].path, entries: self.entries(fold.init), size: self.size(fold.init) };
        self.locals.push(Local { name: &fold.accumulator, range: fold.init, facts });
    }

    fn variable_facts(&mut self, fold: &Loop, position: usize) -> Facts {
        if !self.tracks_entries {
            return Facts::default();
        }
        let entries = self.entries(fold.range);
        let is_list = entries.map_or(matches!(self.type_of(fold.range), Type::List(_)), |entries| entries.is_list);
        let step = match (position, is_list) {
            (0, false) => SizeStep::Key,
            (0, true) if fold.variables.len() == 2 => SizeStep::Index,
            _ => SizeStep::Element,
        };
        let size = entries.map(|entries| if step == SizeStep::Element { entries.value } else { entries.key });
        Facts { path: self.paths.append(self.facts[fold.range].path, step), size, entries: None }
    }

    fn copy_sizes(&mut self, from: Id, to: Id) {
        (self.facts[to].size, self.facts[to].entries) = (self.size(from), self.entries(from));
    }

    /// What is known of the variable that a node names.
    fn variable(&self, id: Id) -> Option<Facts> {
        let ExprKind::Ident(name) = &self.program.tree[id].kind else { return None };
        self.local(name).map(|local| local.facts)
    }

    fn entries(&self, id: Id) -> Option<Entries> {
        self.facts[id].entries.or_else(|| self.variable(id)?.entries)
    }

    /// The size of a literal, or of a result that has been worked out.
    fn evident_size(&self, id: Id) -> Option<Size> {
        self.facts[id].size.or_else(|| {
            let length = match &self.program.tree[id].kind {
                ExprKind::Literal(LiteralValue::String(text)) => text.inner().chars().count(),
                ExprKind::Literal(LiteralValue::Bytes(bytes)) => bytes.inner().len(),
                ExprKind::Literal(_) => 1,
                ExprKind::List(entries) => entries.len(),
                ExprKind::Map(entries) => entries.len(),
                _ => return None,
            };
            Some(Size::exactly(length as u64))
        })
    }

    /// A node's size on a server that tracks entries.
    fn size(&mut self, id: Id) -> Option<Size> {
        if let Some(evident) = self.evident_size(id) {
            return Some(evident);
        }
        self.facts[id].size = self.size_in_schema(self.facts[id].path, None);
        self.facts[id].size.or_else(|| self.size_of_type(self.type_of(id))).or_else(|| self.variable(id)?.size)
    }

    fn size_of_type(&self, of: &Type) -> Option<Size> {
        match of {
            Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp => {
                Some(Size::exactly(1))
            }
            Type::Optional(inner) if self.tracks_entries => self.size_of_type(inner),
            _ => None,
        }
    }

    fn size_in_schema(&mut self, path: SizePath, then: Option<SizeStep<'t>>) -> Option<Size> {
        let steps = self.paths.steps(path);
        let steps = steps.iter().chain(then.iter().filter(|_| !steps.is_empty()));
        let Target::Value(decl) = paths::follow(self.program.decl, steps.clone())? else {
            return Some(Size::exactly(0));
        };
        if let Some(basis) = &mut self.basis {
            basis.decls.push((decl, paths::spell(steps)));
        }
        Some(Size::up_to(self.sizes.largest(decl)))
    }

    /// An operand's size as CEL's own functions see it.
    pub fn size_of(&mut self, operand: &Operand) -> Size {
        let mut size = operand.size;
        if size.is_none() && !self.tracks_entries {
            size = self.size_in_schema(operand.path, None).or_else(|| self.size_of_type(self.type_of(operand.id)));
        }
        size.unwrap_or(Size::UNKNOWN)
    }

    /// An operand's size as the libraries see it.
    pub fn library_size_of(&mut self, operand: &Operand) -> Size {
        operand.size.or_else(|| self.size_in_schema(operand.path, None)).unwrap_or(Size::UNKNOWN)
    }

    /// The size of an operand's elements as the libraries see it: from the schema, or not at all.
    pub fn element_size_of(&mut self, operand: &Operand) -> Size {
        self.size_in_schema(operand.path, Some(SizeStep::Element)).unwrap_or(Size::UNKNOWN)
    }

    fn blame(&mut self, id: Id) {
        if let Some(basis) = &mut self.basis {
            basis.unknown.get_or_insert(self.program.tree[id].at);
        }
    }
}

fn union(a: Option<Entries>, b: Option<Entries>) -> Option<Entries> {
    let (a, b) = (a?, b?);
    Some(Entries { is_list: a.is_list, key: a.key.union(b.key), value: a.value.union(b.value) })
}
