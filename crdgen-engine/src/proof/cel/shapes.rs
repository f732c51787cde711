//! Recognises the shapes of expression that several analyses look for.

use cel::common::ast::operators as op;
use crdgen_core::server::cel::syntax::{ExprKind, Id, Loop, Tree};

/// The name and arguments of a function or an operator.
pub fn call(tree: &Tree, id: Id) -> Option<(&str, &[Id])> {
    match &tree[id].kind {
        ExprKind::Call { name, args, .. } => Some((name, args)),
        _ => None,
    }
}

/// The operator that joins the outcomes of an `all` or an `exists`, and its predicate.
pub fn quantified<'t>(tree: &'t Tree, fold: &Loop) -> Option<(&'t str, Id)> {
    match call(tree, fold.step)? {
        (joint @ (op::LOGICAL_AND | op::LOGICAL_OR), &[_, predicate]) => Some((joint, predicate)),
        _ => None,
    }
}

/// The variable and the names in `x.a.b`, `x.?a.b` or `has(x.a.b)`.
pub fn selections(tree: &Tree, id: Id) -> Option<(&str, Vec<&str>)> {
    let (operand, name) = match (&tree[id].kind, call(tree, id)) {
        (ExprKind::Ident(variable), _) => return Some((variable, Vec::new())),
        (ExprKind::Select { operand, field, .. }, _) => (*operand, field.as_str()),
        (_, Some((op::OPT_SELECT, &[operand, field]))) => (operand, tree.string(field)?),
        _ => return None,
    };
    let (variable, mut names) = selections(tree, operand)?;
    names.push(name);
    Some((variable, names))
}

/// The parts of `id` whose error is always its own.
pub fn strict_operands(tree: &Tree, id: Id) -> Vec<Id> {
    match (&tree[id].kind, call(tree, id)) {
        (_, Some((op::LOGICAL_AND | op::LOGICAL_OR | op::NOT_STRICTLY_FALSE, _))) => Vec::new(),
        // These look at their other operands only if they have to.
        (_, Some((op::CONDITIONAL | op::INDEX | op::OPT_INDEX | "or" | "orValue", &[first, ..]))) => vec![first],
        (ExprKind::Loop(fold), _) => vec![fold.range],
        _ => tree.children(id),
    }
}
