//! Rules on values that CEL has no type for: they are moved to where they work, or reported.

use crate::schema::rule::{RuleOrigin, UNCHANGED, identifier};
use crate::schema::shape::JsonKind;
use crate::schema::tree::{Placement, Spelling, TreeNode};

/// Moves a rule off a field that CEL has no type for, to the object above, which reaches the field through `dyn`. There
/// a list or map of typeless values works as usual, and a typeless value can only be compared.
pub fn move_into_view(node: &mut TreeNode, place: &Placement) {
    if !node.is_typed(JsonKind::Object) || place.under_typeless {
        return;
    }
    for (name, field) in
        node.properties.iter_mut().filter(|(name, field)| !field.is_visible() && identifier(name).is_some())
    {
        let is_typed = field.spelling == Spelling::Typed;
        let moved = field.shape.rules.extract_if(.., |rule| is_typed || rule.text == UNCHANGED);
        node.shape.rules.extend(moved.map(|rule| rule.through_field(name, |object| format!("dyn({object})"))));
    }
}

/// Reports the rules that the server will refuse or never run. They stay, since the author declared them.
pub fn report_unseen(node: &mut TreeNode, place: &Placement) {
    let outcome = match (node.is_visible(), place.under_typeless) {
        (true, false) => return,
        (true, true) => "never runs: a value around it has no single JSON type",
        (false, _) => "cannot be compiled: CEL sees no value that lacks a single JSON type",
    };
    let remedy = if node.shape.wants_typeless {
        "Remove `field::typeless`"
    } else {
        "Give the enum a `#[serde(tag = \"…\")]` and struct variants, or remove a `field::typeless` around it"
    };
    for rule in node.shape.rules.iter().filter(|rule| rule.origin != RuleOrigin::Pass) {
        node.shape.about.unmet(format!(
            "the rule `{}` {outcome}. {remedy}; or use \
             `#[schemars(range(…))]`, `length(…)` or `regex(…)`, which work anywhere",
            rule.text
        ));
    }
}
