//! A map whose keys are numbers or follow a pattern. Only a rule can check a key.

use super::budget::{Budget, over_keys};
use crate::schema::read::integer_range;
use crate::schema::rule::{CelRule, quoted};
use crate::schema::shape::Keys;
use crate::schema::tree::{Placement, TreeNode};

pub fn check_keys(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    let Some(keys) = node.shared(|object| object.keys.clone()).filter(|_| !node.covered.keys) else { return };
    let (pattern, mut message) = match &keys {
        Keys::Matching(pattern) => (pattern.as_str(), "keys must match the pattern ".to_owned() + &quoted(pattern)),
        Keys::Listed(_) => return,
        Keys::Integers { signed: false, .. } => ("^(0|[1-9][0-9]*)$", "keys must be whole numbers".to_owned()),
        Keys::Integers { signed: true, .. } => ("^(0|-?[1-9][0-9]*)$", "keys must be integers".to_owned()),
    };
    let mut tests = vec![format!("k.matches({})", quoted(pattern))];
    if let Keys::Integers { signed, format: Some(format) } = &keys {
        let range = integer_range(format).unwrap_or_default();
        match (range.min, range.max) {
            (Some(min), Some(max)) => {
                tests.extend(signed.then(|| format!("int(k) >= {}", min.value)));
                tests.push(format!("int(k) <= {}", max.value));
                message += &format!(" from {} to {}", min.value, max.value);
            }
            _ if format.ends_with("128") => {}
            // The conversion itself fails beyond 64 bits.
            _ if *signed => tests.push("int(k) <= 9223372036854775807".to_owned()),
            _ => tests.push("uint(k) >= 0u".to_owned()),
        }
    }
    let cost = 1 + (pattern.len() as u64).div_ceil(4) + 3 * (tests.len() as u64 - 1);
    let is_map = node.values.is_some() && node.is_visible();
    if is_map && budget.spend(place, &[over_keys(node, cost)]) {
        node.shape.rules.push(CelRule::new(format!("self.all(k, {})", tests.join(" && ")), message));
        node.covered.keys = true;
        if matches!(keys, Keys::Integers { format: None, .. }) {
            node.shape.about.loose("the range of this map's integer keys is not checked");
        }
    }
}
