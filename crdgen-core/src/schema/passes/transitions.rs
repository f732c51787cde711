//! Keeps a rule that compares with the stored object from being skipped. The server runs one only where both the old and
//! the new object have a value.

use crate::schema::rule::{CelRule, ImmutableValue, identifier};
use crate::schema::shape::{JsonKind, extend_distinct};
use crate::schema::tree::{DefaultUse, Placement, TreeNode};

/// An immutable value could be removed and set anew, alone or with a struct around it. The rule against that stands on
/// the outermost object that can lose it.
pub fn forbid_removal(node: &mut TreeNode, place: &Placement) {
    if !node.is_typed(JsonKind::Object) || place.under_typeless {
        return;
    }
    let mut values = take_own(node);
    for name in node.properties.keys().cloned().collect::<Vec<_>>() {
        if can_be_absent(node, &name) {
            values.extend(take_from_field(node, &name));
        }
    }
    let removable = values.iter().filter(|value| !value.conditions.is_empty());
    extend_distinct(&mut node.shape.rules, removable.map(ImmutableValue::removal_rule));
}

fn can_be_absent(parent: &TreeNode, name: &str) -> bool {
    let field = &parent.properties[name];
    field.shape.null || !parent.requires(name) && field.default.written().is_none()
}

fn take_own(node: &mut TreeNode) -> Vec<ImmutableValue> {
    node.shape.rules.iter_mut().filter_map(|rule| rule.immutable.take()).collect()
}

/// Takes the immutable values in and under the field `name`. The items of a list or a map may come and go.
fn take_from_field(parent: &mut TreeNode, name: &str) -> Vec<ImmutableValue> {
    let is_optional = can_be_absent(parent, name);
    let Some(field) = parent.properties.get_mut(name) else { return Vec::new() };
    let mut values = take_own(field);
    let is_immutable = values.iter().any(|value| value.conditions.is_empty());
    if field.is_typed(JsonKind::Object) {
        for inner in field.properties.keys().cloned().collect::<Vec<_>>() {
            values.extend(take_from_field(field, &inner));
        }
    }
    if is_immutable {
        values.retain(|value| value.path.is_empty());
    }
    if identifier(name).is_none() && !values.is_empty() {
        field.shape.about.unmet("an immutable value can be removed with this field, whose name no rule can spell");
    }
    // The rule for the main name is restated for the others.
    if identifier(name).is_none() || field.shape.aliases.main_name.is_some() {
        return Vec::new();
    }
    values.into_iter().map(|value| value.through_field(name, is_optional)).collect()
}

/// A value also goes unseen when it changes its name, or when it is serde that fills in its default. So its transition
/// rules move to the object above, where they are restated for every name and for the default.
pub fn lift_out_of_unseen_fields(node: &mut TreeNode, place: &Placement) {
    if !node.is_typed(JsonKind::Object) || place.under_typeless {
        return;
    }
    let mut lifted = Vec::new();
    for (name, field) in &mut node.properties {
        let aliases = field.shape.aliases.clone();
        if !aliases.has_several_names() && !matches!(field.default, DefaultUse::Assumed(_)) {
            continue;
        }
        let rules = take_transitions(name, field);
        if aliases.main_name.is_none() {
            lifted.extend(rules);
        }
        // Those on the items of a list or a map cannot move.
        if field.contains(&|inner| inner.shape.rules.iter().any(CelRule::is_transition)) {
            let names: Vec<&String> = std::iter::once(name).chain(&aliases.names).collect();
            lifted.extend(unchanged_when_renamed(&names));
        }
    }
    extend_distinct(&mut node.shape.rules, lifted);
}

/// Takes the transition rules on and under the field `name`, as rules for the object that has it.
fn take_transitions(name: &str, field: &mut TreeNode) -> Vec<CelRule> {
    if identifier(name).is_none() {
        return Vec::new();
    }
    let mut rules: Vec<CelRule> = field.shape.rules.extract_if(.., |rule| rule.is_transition()).collect();
    if field.is_typed(JsonKind::Object) {
        for (inner_name, inner) in &mut field.properties {
            let of_inner = take_transitions(inner_name, inner);
            if inner.shape.aliases.main_name.is_none() {
                rules.extend(of_inner);
            }
        }
    }
    rules.into_iter().map(|rule| rule.through_field(name, str::to_owned)).collect()
}

fn unchanged_when_renamed(names: &[&String]) -> Vec<CelRule> {
    let fields: Vec<(&String, String)> = names.iter().filter_map(|name| Some((*name, identifier(name)?))).collect();
    let mut rules = Vec::new();
    for (old_name, old) in &fields {
        for (new_name, new) in fields.iter().filter(|(name, _)| name != old_name) {
            let (old, new) = (format!("dyn(oldSelf).{old}"), format!("dyn(self).{new}"));
            let message = format!("{old_name} cannot be changed in the update that renames it to {new_name}");
            rules.push(CelRule::new(format!("!has({old}) || !has({new}) || {old} == {new}"), message));
        }
    }
    rules
}
