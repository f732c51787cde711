//! A struct with a flattened map of scalars.
//!
//! The server allows `properties` or `additionalProperties`, never both, and with the first it checks no other member.
//! Where one kind of value suits the fields and the map alike, the struct becomes a map whose fields are checks.

use super::budget::{Budget, over_keys};
use crate::schema::algebra::{rest, widen};
use crate::schema::rule::{CelRule, quoted};
use crate::schema::shape::{JsonKind, TypeShape};
use crate::schema::tree::{Placement, Spelling, TreeNode};

pub fn spell_as_map(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    let Some(kept) = node.shape.object.as_deref().and_then(rest).filter(|_| node.open) else { return };
    let is_plain =
        place.depth > 0 && !place.is_read_above && !node.contains(&TreeNode::has_rules) && kept.rules.is_empty();
    let Some(kind) = kept.kind().filter(|kind| JsonKind::SCALARS.contains(kind) && is_plain && !node.is_embedded())
    else {
        return;
    };
    let fields: Vec<&TypeShape> = node.properties.values().map(|field| &field.shape).collect();
    let mut values = TreeNode::new(TypeShape {
        default: None,
        about: kept.about.clone(),
        ..widen(&[&fields[..], &[&kept]].concat())
    });
    let keeps_kind = values.shape.kind() == Some(kind);
    if node.properties.contains_key("metadata") || !keeps_kind && !values.shape.is_int_or_string() {
        return;
    }
    let is_wider = |shape: &TypeShape| shape.null && !kept.null || shape.kind() != Some(kind);
    if is_wider(&values.shape) {
        let wider: Vec<&String> =
            node.properties.iter().filter(|(_, one)| is_wider(&one.shape)).map(|one| one.0).collect();
        let (rule, cost) = others_rule(&wider, kind);
        if !kept.null && node.spelling == Spelling::Typed && budget.spend(place, &[over_keys(node, cost)]) {
            node.shape.rules.push(rule);
            node.covered.catch_all = true;
        } else if !keeps_kind {
            return;
        }
    }
    if !keeps_kind {
        values.spelling = Spelling::IntOrString;
    }
    for (name, field) in std::mem::take(&mut node.properties) {
        node.shape.about.add_part(Some(&name), &field.shape.about);
    }
    (node.values, node.open) = (Some(Box::new(values)), false);
}

/// The rule that every member but `fields` is of `kind`, and the cost of its test. Comparing types would cost too much,
/// so the test is an operation that only this kind has.
fn others_rule(fields: &[&String], kind: JsonKind) -> (CelRule, u64) {
    let (test, what) = match kind {
        JsonKind::String => ("size(self[k]) >= 0", "strings"),
        JsonKind::Number => ("dyn(self[k]) >= 0 || dyn(self[k]) < 0", "numbers"),
        _ => ("self[k] || !self[k]", "booleans"),
    };
    let mut clauses: Vec<String> = fields.iter().map(|name| format!("k == {}", quoted(name))).collect();
    let cost = 2 * fields.len() as u64 + if kind == JsonKind::String { 5 } else { 10 };
    clauses.push(test.to_owned());
    (CelRule::new(format!("self.all(k, {})", clauses.join(" || ")), format!("other members must be {what}")), cost)
}
