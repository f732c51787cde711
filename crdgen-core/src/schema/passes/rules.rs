//! Makes the author's rules do what they say, or says that they cannot.

use crate::schema::rule::{CelRule, UNCHANGED, identifier};
use crate::schema::shape::{JsonKind, extend_distinct};
use crate::schema::tree::{Placement, Spelling, TreeNode};

/// The server skips a transition rule when its field is absent, so an immutable field could be removed and set anew.
pub fn forbid_removal(node: &mut TreeNode, _: &Placement) {
    let is_permanent = |field: &TreeNode| field.shape.rules.iter().any(|rule| rule.permanent);
    let can_go =
        |name: &str, field: &TreeNode| field.shape.null || !node.requires(name) && field.shape.default.is_none();
    let fields =
        node.properties.iter().filter(|(name, field)| is_permanent(field) && node.owns(name) && can_go(name, field));
    let rule = |(name, field): (&String, &TreeNode)| {
        let (new, old) = if field.is_visible() { ("self", "oldSelf") } else { ("dyn(self)", "dyn(oldSelf)") };
        let field = identifier(name)?;
        Some(CelRule::new(
            format!("!has({old}.{field}) || has({new}.{field})"),
            format!("{name} cannot be removed once set"),
        ))
    };
    let rules: Vec<CelRule> = fields.filter_map(rule).collect();
    if node.is_typed(JsonKind::Object) {
        extend_distinct(&mut node.shape.rules, rules);
    }
}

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
    for rule in &node.shape.rules {
        node.shape.about.unmet(format!(
            "the rule `{}` {outcome}. Give the enum a `#[serde(tag = \"…\")]` and struct variants, or use \
             `#[schemars(range(…))]`, `length(…)` or `regex(…)`, which work anywhere",
            rule.text
        ));
    }
}
