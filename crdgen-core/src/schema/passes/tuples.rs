//! A tuple whose items differ. A CRD has one schema for all items, so only a rule can tell the positions apart.

use super::budget::Budget;
use crate::schema::rule::{CelRule, identifier, literal};
use crate::schema::shape::{JsonKind, Limits, TypeShape, agreed};
use crate::schema::tree::{Placement, Spelling, TreeNode};

/// What one item must be: an expression, the cost of running it, and the words for it.
struct Test {
    text: String,
    cost: u64,
    wanted: String,
}

pub fn check_positions(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    if positions(node).is_some() && !node.covered.positions {
        with_own_rules(node, place, budget);
    }
    if node.is_typed(JsonKind::Object) {
        for name in node.properties.keys().cloned().collect::<Vec<_>>() {
            with_rule_on_parent(node, &name, place, budget);
        }
    }
}

fn positions(node: &TreeNode) -> Option<&[TypeShape]> {
    let list = node.list.as_ref().filter(|list| !list.positions.is_empty() && node.is_typed(JsonKind::List))?;
    let length = Limits::between(Some(list.positions.len() as i64), Some(list.positions.len() as i64));
    (list.limits.min == length.min && list.limits.max == length.max).then_some(&list.positions)
}

/// Checks a tuple of scalars that CEL can see: of one kind, or of integers and strings.
fn with_own_rules(node: &mut TreeNode, place: &Placement, budget: &mut Budget) {
    let (Some(positions), Some(items)) = (positions(node), &node.items) else { return };
    let mixes = items.shape.is_int_or_string();
    if !mixes && !items.shape.kind().is_some_and(|kind| JsonKind::SCALARS.contains(&kind)) {
        return;
    }
    let mut is_exact = true;
    let (mut of_kinds, mut of_values) = (Vec::new(), Vec::new());
    for (index, position) in positions.iter().enumerate() {
        let item = format!("self[{index}]");
        let rule = |test: Test| {
            let (text, cost) = match position.null {
                true => (format!("dyn({item}) == null || {}", test.text), test.cost + 4),
                false => (test.text, test.cost),
            };
            (CelRule::new(text, format!("item {index} must be {}", test.wanted)), cost)
        };
        of_kinds.extend(kind_test(&item, position, &items.shape, positions.len()).map(rule));
        for kind in position.kinds() {
            let mut left = position.hull(kind).beyond(&known(&items.shape, kind, positions));
            if position.kind().is_some() {
                of_values.extend(value_tests(&item, kind, &mut left, &items.shape).into_iter().map(rule));
            }
            left.format = left.format.filter(|_| kind == JsonKind::String);
            is_exact &= left == Limits::default() && position.limits(kind).len() == 1;
        }
    }
    if !budget.spend(place, &of_kinds.iter().map(|(_, cost)| *cost).collect::<Vec<_>>()) {
        return;
    }
    let wanted = of_values.len();
    of_values.retain(|(_, cost)| budget.spend(place, &[*cost]));
    node.covered.positions = is_exact && of_values.len() == wanted;
    for (rule, _) in of_kinds.into_iter().chain(of_values) {
        if !node.shape.rules.contains(&rule) {
            node.shape.rules.push(rule);
        }
    }
    if let Some(items) = node.items.as_mut().filter(|_| mixes) {
        items.spelling = Spelling::IntOrString;
    }
}

/// What the items' own schema already says of a value of `kind`.
fn known(items: &TypeShape, kind: JsonKind, positions: &[TypeShape]) -> Limits {
    let alternatives = positions.iter().flat_map(|position| position.limits(kind));
    agreed(alternatives).cloned().unwrap_or_else(|| items.hull(kind))
}

fn kind_test(item: &str, position: &TypeShape, items: &TypeShape, length: usize) -> Option<Test> {
    // The server takes a type's name to be as long as the tuple, and charges a tenth of that for comparing it.
    let cost = 4 + (length as u64).div_ceil(10);
    let (text, wanted) = match position.kinds()[..] {
        [] => (format!("dyn({item}) == null"), "null"),
        [JsonKind::String] if items.kind().is_none() => (format!("type({item}) == string"), "a string"),
        [JsonKind::Number] if items.kind().is_none() => (format!("type({item}) == int"), "an integer"),
        _ if items.null && !position.null => (format!("dyn({item}) != null"), "set"),
        _ => return None,
    };
    Some(Test { text, cost, wanted: wanted.to_owned() })
}

/// Tests for as much of `limits` as a cheap rule can check, which they take out of it.
fn value_tests(item: &str, kind: JsonKind, limits: &mut Limits, items: &TypeShape) -> Vec<Test> {
    let mut tests = Vec::new();
    // To CEL, a string with a format may be a timestamp or bytes.
    if kind == JsonKind::String && items.hull(kind).format.is_some() {
        return tests;
    }
    let (subject, measure) =
        if kind == JsonKind::String { (format!("size({item})"), " characters") } else { (format!("dyn({item})"), "") };
    let ends = [(limits.min.take(), ">", "at least", "above"), (limits.max.take(), "<", "at most", "below")];
    for (bound, operator, inclusive, exclusive) in ends {
        let Some(bound) = bound else { continue };
        let (equal, words) = if bound.exclusive { ("", exclusive) } else { ("=", inclusive) };
        let text = format!("{subject} {operator}{equal} {}", bound.value);
        tests.push(Test { text, cost: 4, wanted: format!("{words} {}{measure}", bound.value) });
    }
    if std::mem::take(&mut limits.whole) {
        let text = format!("double(int({item})) == {item}");
        tests.push(Test { text, cost: 7, wanted: "an integer".to_owned() });
    }
    if let Some(values) = limits.values.take() {
        let literals: Vec<String> = values.iter().map(literal).collect();
        let text = literals.iter().map(|value| format!("dyn({item}) == {value}")).collect::<Vec<_>>().join(" || ");
        let cost = literals.iter().map(|value| 3 + (value.len() as u64).div_ceil(10)).sum();
        tests.push(Test { text, cost, wanted: format!("one of {}", literals.join(", ")) });
    }
    tests
}

/// Places the booleans of a tuple, or of a list of tuples, that CEL has no type for. It reaches such an item only
/// through `dyn` on the object above, and can do nothing with it but compare.
fn with_rule_on_parent(parent: &mut TreeNode, name: &str, place: &Placement, budget: &mut Budget) {
    let (Some(field), Some(node)) = (identifier(name), parent.properties.get_mut(name)) else { return };
    let is_list = positions(node).is_none() && node.is_typed(JsonKind::List);
    let tuple = if is_list { node.items.as_deref_mut() } else { Some(node) };
    let Some(tuple) = tuple.filter(|tuple| !(is_list && tuple.shape.null)) else { return };
    let Some(positions) = positions(tuple).filter(|_| !tuple.covered.positions) else { return };
    let is_flag = |position: &TypeShape| position.kind() == Some(JsonKind::Boolean) && !position.null;
    let is_other = |position: &TypeShape| !position.kinds().contains(&JsonKind::Boolean);
    if !positions.iter().any(is_flag) || positions.iter().all(is_flag) {
        return;
    }
    let subject = if is_list { "t".to_owned() } else { format!("dyn(self).{field}") };
    let test = |(index, position): (usize, &TypeShape)| match (is_flag(position), is_other(position)) {
        (true, _) => Some(format!("({subject}[{index}] == true || {subject}[{index}] == false)")),
        (_, true) => Some(format!("{subject}[{index}] != true && {subject}[{index}] != false")),
        _ => None,
    };
    let tests: Vec<String> = positions.iter().enumerate().filter_map(test).collect();
    let cost = 5 + 12 * tests.len() as u64;
    let text = if is_list { format!("dyn(self).{field}.all(t, {})", tests.join(" && ")) } else { tests.join(" && ") };
    let flags =
        positions.iter().enumerate().filter(|(_, position)| is_flag(position)).map(|(index, _)| index.to_string());
    let message = format!(
        "a tuple in `{name}` must have a boolean at {}, and nowhere else",
        flags.collect::<Vec<_>>().join(" and ")
    );
    let rule = CelRule::new(format!("!has(dyn(self).{field}) || {text}"), message);
    let others = agreed(positions.iter().filter(|position| !is_flag(position)));
    let is_exact = others.is_some_and(is_other);
    if !parent.shape.rules.contains(&rule) && budget.spend(place, &[cost]) {
        tuple.covered.positions = is_exact;
        parent.shape.rules.push(rule);
    }
}
