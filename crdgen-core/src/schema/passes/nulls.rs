//! Refuses null for a typeless value where only a rule can. It is `type` that refuses a null, and no check sees one.

use super::budget::Budget;
use crate::schema::rule::{CelRule, identifier};
use crate::schema::shape::JsonKind;
use crate::schema::tree::{Placement, TreeNode};

/// The server cannot tell the length of a list that is reached through `dyn`, and charges for no item.
const COST: u64 = 6;

/// CEL has no type for a list of typeless items, so the rule stands on the object above.
pub fn refuse_null_items(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    if !node.is_typed(JsonKind::Object) {
        return;
    }
    for (name, list) in &mut node.properties {
        let Some(field) = identifier(name) else { continue };
        if list.is_typed(JsonKind::List) && list.admits_stray_null() && budget.spend(place, &[COST]) {
            let text = format!("!has(dyn(self).{field}) || dyn(self).{field}.all(item, item != null)");
            node.shape.rules.push(CelRule::new(text, format!("no item of {name} may be null")));
            list.covered.null_items = true;
        }
    }
}

/// The writer refuses a null field with a junctor, which the root may not have beside a status.
pub fn refuse_null_at_root(node: &mut TreeNode, place: &Placement) {
    if place.depth > 0 || !node.properties.contains_key("status") || node.covered.null_fields {
        return;
    }
    let rule = |name: &String| {
        let field = identifier(name).filter(|_| node.requires(name))?;
        Some(CelRule::new(format!("has(dyn(self).{field})"), format!("{name} may not be null")))
    };
    let rules: Option<Vec<CelRule>> = node.fields_that_null_removes().into_iter().map(rule).collect();
    if let Some(rules) = rules {
        node.shape.rules.extend(rules);
        node.covered.null_fields = true;
    }
}
