//! The three spellings of an enum of objects. In each, a new variant only adds to the schema.

use std::rc::Rc;

use serde_json::Value;

use super::checks::{Checker, Target};
use crate::schema::check::{self, Check};
use crate::schema::shape::{Choice, JsonKind, Junction, Object, OtherMembers, TypeShape, agreed};

impl Checker {
    /// What `choice` asks of an object. `is_own` is whether it is a choice of the node that is being written.
    pub(super) fn choice(&mut self, choice: &Choice, target: Target<'_>, is_own: bool) -> Check {
        if choice.junction == Junction::Elsewhere && is_own {
            return Check::new();
        }
        if let Some(keys) = choice.keys() {
            return self.externally_tagged(choice, &keys, target);
        }
        let Some((tag, values)) = choice.tag() else {
            return check::any(choice.variants.iter().map(|variant| self.variant(variant, target)).collect::<Vec<_>>());
        };
        let mut tags = TypeShape::of(&[JsonKind::String], false);
        tags.limit(JsonKind::String, |limits| limits.values = Some(values.concat()));
        let mut checks = vec![check::required([tag]), self.field(tag, &tags, target.node)];
        let content = adjacent_content(choice, tag);
        for (variant, values) in choice.variants.iter().zip(values) {
            let mut wanted = self.variant(variant, target);
            forget(&mut wanted, tag);
            if let Some(content) = content.filter(|content| !variant.fields.contains_key(*content)) {
                check::add(&mut wanted, check::not(check::required([content])));
            }
            if !wanted.is_empty() {
                // Of two branches that both fail the server reports the first, which names the missing field.
                let is_other = check::not(check::has(tag, check::keyword("enum", values)));
                checks.push(check::keyword("allOf", vec![check::any([wanted, is_other])]));
            }
        }
        check::all(checks)
    }

    fn externally_tagged(&mut self, choice: &Choice, keys: &[&String], target: Target<'_>) -> Check {
        let branches: Vec<Check> = keys.iter().map(|key| check::required([*key])).collect();
        let mut checks = vec![check::keyword("oneOf", branches)];
        // Inside its branch, a check of the content would let a second key through, as long as its content is wrong.
        for (variant, key) in choice.variants.iter().zip(keys) {
            checks.push(self.field(key, &variant.fields[*key], target.node));
        }
        let is_closed = choice.variants.iter().all(|variant| variant.rest == OtherMembers::Denied);
        let has_others = target.unpruned || target.node.properties.len() > keys.len();
        if is_closed && has_others {
            checks.push(check::keyword("maxProperties", 1));
        }
        check::all(checks)
    }

    fn variant(&mut self, variant: &Object, target: Target<'_>) -> Check {
        let limits = variant.limits.beyond(&target.node.shape.hull(JsonKind::Object));
        check::all([check::of_limits(JsonKind::Object, &limits), self.object(variant, target)])
    }
}

/// The one field beside the tag, if the enum looks adjacently tagged. serde then fails on a unit variant that has it.
fn adjacent_content<'a>(choice: &'a Choice, tag: &str) -> Option<&'a String> {
    let is_plain = |variant: &Rc<Object>| {
        variant.choices.is_empty()
            && variant.rest == OtherMembers::Ignored
            && variant.fields.keys().eq(&variant.required)
    };
    let others = choice.variants.iter().flat_map(|variant| variant.fields.keys()).filter(|name| *name != tag);
    agreed(others).filter(|_| choice.variants.iter().all(is_plain))
}

/// Takes out of `check` what it asks of the field `name`.
fn forget(check: &mut Check, name: &str) {
    check.retain(|keyword, value| match (keyword.as_str(), value) {
        ("required", Value::Array(names)) => {
            names.retain(|required| required != name);
            !names.is_empty()
        }
        ("properties", Value::Object(fields)) => {
            fields.remove(name);
            !fields.is_empty()
        }
        _ => true,
    });
}
