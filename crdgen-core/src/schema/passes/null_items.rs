//! Refuses null among typeless items. It is `type` that refuses a null, and no check sees one.

use super::budget::Budget;
use crate::schema::rule::{CelRule, identifier};
use crate::schema::shape::JsonKind;
use crate::schema::tree::{Placement, TreeNode};

/// The server cannot tell the length of a list that is reached through `dyn`, and charges for no item.
const COST: u64 = 6;

/// CEL has no type for such a list, so the rule stands on the object above.
pub fn refuse_null_items(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    if !node.is_typed(JsonKind::Object) {
        return;
    }
    for (name, list) in &mut node.properties {
        let is_reachable = list.is_typed(JsonKind::List) && list.admits_stray_null();
        if let Some(field) = identifier(name).filter(|_| is_reachable && budget.spend(place, &[COST])) {
            let text = format!("!has(dyn(self).{field}) || dyn(self).{field}.all(item, item != null)");
            node.shape.rules.push(CelRule::new(text, format!("no item of {name} may be null")));
            list.covered.nulls = true;
        }
    }
}
