//! Whether a default keeps the author's rules. The server refuses a CRD with one that does not.

use serde_json::Value;

use crate::schema::rule::{Constant, RuleOrigin, all_hold, identifier};
use crate::schema::shape::JsonKind;
use crate::schema::tree::{Spelling, TreeNode};

/// Whether `value` keeps the rules on and under `node`, if that can be told.
pub fn keeps_rules(value: &Value, node: &TreeNode) -> Option<bool> {
    let declared = node.shape.rules.iter().filter(|rule| rule.origin != RuleOrigin::Pass);
    let own = declared.map(|rule| rule.holds_for_default(&as_cel_sees(value, node)));
    let items = value.as_array().into_iter().flatten().filter_map(|item| Some((item, node.items.as_deref()?)));
    let members =
        value.as_object().into_iter().flatten().filter_map(|(name, member)| Some((member, node.member(name)?)));
    all_hold(own.chain(items.chain(members).map(|(value, node)| keeps_rules(value, node))))
}

fn as_cel_sees(value: &Value, node: &TreeNode) -> Constant {
    let opaque = || Constant::Opaque(value.clone());
    let child = |value, node: Option<&TreeNode>| node.map_or_else(opaque, |node| as_cel_sees(value, node));
    match value {
        _ if node.spelling == Spelling::Typeless => opaque(),
        Value::String(_) if node.string_type_in_cel().is_some() => opaque(),
        Value::Number(number) if !node.shape.hull(JsonKind::Number).whole => {
            number.as_f64().map_or_else(opaque, Constant::Double)
        }
        Value::Array(items) => Constant::List(items.iter().map(|item| child(item, node.items.as_deref())).collect()),
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| {
                let key = if node.values.is_some() { Some(name.clone()) } else { identifier(name) };
                Some((key?, child(value, node.member(name))))
            };
            Constant::Members(members.iter().filter_map(member).collect())
        }
        scalar => Constant::of_scalar(scalar).unwrap_or_else(opaque),
    }
}
