//! A map whose keys are an enum or numbers, or follow a pattern. Only a rule can check a map's keys.

use super::budget::{Budget, over_keys};
use crate::schema::read::integer_range;
use crate::schema::rule::{CelRule, Usage, quoted, references};
use crate::schema::shape::{JsonKind, Keys, Limits, OtherMembers, agreed};
use crate::schema::tree::{Placement, TreeNode};

/// What the server charges for making a list.
const LIST_COST: u64 = 10;

/// A map with enum keys is spelled as a struct of optional fields, which no rule can iterate, index or measure. Where one
/// does, it is a map again.
pub fn keep_iterated_as_map(node: &mut TreeNode, _: &Placement) {
    let expressions = node.shape.rules.iter().flat_map(CelRule::expressions);
    for reference in expressions.flat_map(references).collect::<Vec<_>>() {
        if matches!(reference.usage, Usage::Collection | Usage::Searched(..))
            && let Some(target) = node.follow_mut(&reference.path)
        {
            spell_as_map(target);
        }
    }
}

fn spell_as_map(node: &mut TreeNode) {
    let Some(values) = agreed(node.properties.values()).cloned() else { return };
    let keys: Vec<String> = node.properties.keys().cloned().collect();
    let Some(object) = node.shape.object_mut() else { return };
    if object.rest == OtherMembers::Denied && object.required.is_empty() && object.choices.is_empty() {
        object.limits.meet(&Limits::between(None, Some(keys.len() as i64)));
        object.keys = Some(Keys::Listed(keys));
        node.properties.clear();
        node.values = Some(Box::new(values));
    }
}

pub fn check_keys(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    let Some(keys) = node.shared(|object| object.keys.clone()).filter(|_| !node.covered.keys) else { return };
    let test = match &keys {
        Keys::Listed(names) => KeyTest::listed(names),
        Keys::Matching(pattern) => KeyTest::matching(pattern, format!("match the pattern {}", quoted(pattern))),
        Keys::Integers { signed, format } => KeyTest::integers(*signed, format.as_deref()),
    };
    let is_map = node.is_typed(JsonKind::Object) && node.values.is_some() && node.is_visible();
    if is_map && budget.spend(place, &[over_keys(node, test.cost)]) {
        let rule = CelRule::new(format!("self.all(k, {})", test.text), format!("keys must {}", test.wanted));
        node.shape.rules.push(rule);
        node.covered.keys = true;
        if matches!(keys, Keys::Integers { format: None, .. }) {
            node.shape.about.loose("the range of this map's integer keys is not checked");
        }
    }
}

/// What the key `k` must be: an expression, the cost of running it, and the words for it.
struct KeyTest {
    text: String,
    cost: u64,
    wanted: String,
}

impl KeyTest {
    fn listed(names: &[String]) -> Self {
        let list = names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let cost = 1 + LIST_COST + names.len() as u64;
        Self { text: format!("k in [{list}]"), cost, wanted: format!("be among {list}") }
    }

    fn matching(pattern: &str, wanted: String) -> Self {
        Self { text: format!("k.matches({})", quoted(pattern)), cost: 1 + (pattern.len() as u64).div_ceil(4), wanted }
    }

    fn integers(signed: bool, format: Option<&str>) -> Self {
        let mut test = if signed {
            Self::matching("^(0|-?[1-9][0-9]*)$", "be integers".to_owned())
        } else {
            Self::matching("^(0|[1-9][0-9]*)$", "be whole numbers".to_owned())
        };
        let Some(format) = format else { return test };
        let range = integer_range(format).unwrap_or_default();
        match (range.min, range.max) {
            (Some(min), Some(max)) => {
                if signed {
                    test.and(&format!("int(k) >= {}", min.value));
                }
                test.and(&format!("int(k) <= {}", max.value));
                test.wanted += &format!(" from {} to {}", min.value, max.value);
            }
            _ if format.ends_with("128") => {}
            // The conversion itself fails beyond 64 bits.
            _ if signed => test.and("int(k) <= 9223372036854775807"),
            _ => test.and("uint(k) >= 0u"),
        }
        test
    }

    fn and(&mut self, comparison: &str) {
        self.text += &format!(" && {comparison}");
        self.cost += 3;
    }
}
