//! Keeps a CEL rule to the variant that declares it.
//!
//! The server allows no rule inside a junctor, and the variants of an enum share one schema. A rule stays where it is
//! while no other variant has a value in that place. Otherwise it moves up to the enum, behind a test for its variant.

use std::rc::Rc;

use serde_json::Value;

use crate::schema::rule::{CelRule, identifier, literal};
use crate::schema::shape::{Choice, JsonKind, Junction, Object, OtherMembers, TypeShape, distinct};

/// Takes from `variants` the rules that must stand on their union, and returns them.
pub fn confine(variants: &mut [TypeShape], junction: Junction) -> Vec<CelRule> {
    if !variants.iter().any(has_rules) {
        return Vec::new();
    }
    let before = variants.to_vec();
    let mut rules = Vec::new();
    for (index, variant) in variants.iter_mut().enumerate() {
        let escapes = escapes(&before, index, junction);
        let lifted = lift(variant, &others(&before, index));
        rules.extend(lifted.into_iter().map(|rule| rule.unless(&escapes)));
        let shared = std::mem::take(&mut variant.rules);
        rules.extend(shared.into_iter().map(|rule| with_defaults(rule, variant)));
    }
    distinct(rules)
}

/// Takes from a tuple's `positions` the rules that must stand on the tuple, and returns them.
pub fn confine_to_positions(positions: &mut [TypeShape]) -> Vec<CelRule> {
    let before = positions.to_vec();
    let of_position = |(index, position): (usize, &mut TypeShape)| {
        let escapes = Vec::from_iter(position.null.then(|| "dyn(self) == null".to_owned()));
        let lifted = lift(position, &others(&before, index));
        lifted.into_iter().map(move |rule| rule.unless(&escapes).through_position(index))
    };
    positions.iter_mut().enumerate().flat_map(of_position).collect()
}

fn others(all: &[TypeShape], index: usize) -> Vec<&TypeShape> {
    all[..index].iter().chain(&all[index + 1..]).collect()
}

fn has_rules(shape: &TypeShape) -> bool {
    let parts = shape.object.iter().flat_map(|object| object.parts());
    let members = parts.flat_map(|part| part.fields.values().chain(kept(part)));
    !shape.rules.is_empty() || members.chain(shape.lists.iter().flat_map(|list| &list.items)).any(|one| has_rules(one))
}

fn kept(object: &Object) -> Option<&Rc<TypeShape>> {
    match &object.rest {
        OtherMembers::Kept(values) => values.as_ref(),
        OtherMembers::Ignored | OtherMembers::Denied => None,
    }
}

/// Takes the rules in and under `shape` that would also bind `rivals`, and restates them as rules on `shape`.
fn lift(shape: &mut TypeShape, rivals: &[&TypeShape]) -> Vec<CelRule> {
    let rivals: Vec<&TypeShape> = rivals.iter().copied().filter(|rival| !rival.kinds().is_empty()).collect();
    if rivals.is_empty() || !has_rules(shape) {
        return Vec::new();
    }
    let is_own = |rule: &mut CelRule| rivals.iter().any(|rival| !rival.rules.contains(rule));
    let own: Vec<CelRule> = shape.rules.extract_if(.., is_own).collect();
    let mut lifted: Vec<CelRule> = own.into_iter().map(|rule| with_defaults(rule, shape)).collect();

    let rival_lists = rivals.iter().flat_map(|rival| &rival.lists);
    let rival_items: Vec<&TypeShape> = rival_lists.filter_map(|list| list.items.as_deref()).collect();
    for items in shape.lists.iter_mut().filter_map(|list| list.items.as_mut()) {
        lifted.extend(lift_from_each(Rc::make_mut(items), &rival_items, false));
    }
    if let Some(object) = shape.object_mut() {
        let rivals: Vec<&Object> = rivals.iter().flat_map(|rival| &rival.object).flat_map(|all| all.parts()).collect();
        lift_from_members(object, &rivals, &mut lifted);
    }
    lifted
}

fn lift_from_members(object: &mut Object, rivals: &[&Object], lifted: &mut Vec<CelRule>) {
    for (name, field) in &mut object.fields {
        let rivals: Vec<&TypeShape> =
            rivals.iter().filter_map(|rival| rival.fields.get(name).or(kept(rival))).map(Rc::as_ref).collect();
        let field = Rc::make_mut(field);
        let rules = lift(field, &rivals);
        match identifier(name) {
            Some(_) => lifted.extend(rules.into_iter().map(|rule| rule.through_field(name, str::to_owned))),
            None => leave(field, rules),
        }
    }
    if let OtherMembers::Kept(Some(values)) = &mut object.rest {
        let rivals: Vec<&TypeShape> = rivals.iter().filter_map(|rival| kept(rival)).map(Rc::as_ref).collect();
        lifted.extend(lift_from_each(Rc::make_mut(values), &rivals, true));
    }
    for variant in object.choices.iter_mut().flat_map(|choice| &mut choice.variants) {
        lift_from_members(Rc::make_mut(variant), rivals, lifted);
    }
}

fn lift_from_each(each: &mut TypeShape, rivals: &[&TypeShape], is_map: bool) -> Vec<CelRule> {
    let (transitions, rules): (Vec<CelRule>, Vec<CelRule>) =
        lift(each, rivals).into_iter().partition(CelRule::is_transition);
    leave(each, transitions);
    rules.into_iter().map(|rule| rule.through_each(is_map, each.null)).collect()
}

/// Puts back rules that cannot be restated further out.
fn leave(shape: &mut TypeShape, rules: Vec<CelRule>) {
    for rule in rules {
        let message = format!("the rule `{}` also binds the other variants that have a value here", rule.text);
        shape.about.unmet(message);
        shape.rules.push(rule);
    }
}

/// A variant's fields lose their defaults, so a rule that counts on one must supply it.
fn with_defaults(rule: CelRule, shape: &TypeShape) -> CelRule {
    shape.object.iter().flat_map(|object| &object.fields).fold(rule, |rule, (name, field)| match &field.default {
        None => rule,
        Some(Value::Array(items)) if items.is_empty() => rule.assuming(name, Some("[]")),
        Some(Value::Array(_) | Value::Object(_)) => rule.assuming(name, None),
        // CEL sees a timestamp or bytes where JSON has a string.
        Some(_) if field.hull(JsonKind::String).format.is_some() => rule.assuming(name, None),
        Some(scalar) => rule.assuming(name, Some(&literal(scalar))),
    })
}

/// Expressions of which one holds when `self` is not the variant at `index`.
fn escapes(variants: &[TypeShape], index: usize, junction: Junction) -> Vec<String> {
    let choice = Choice { junction, variants: variants.iter().filter_map(|variant| variant.object.clone()).collect() };
    let tag = choice.tag().and_then(|(name, values)| Some((identifier(name)?, values)));
    if let Some((tag, values)) = tag.filter(|_| variants[index].object.is_some()) {
        let position = variants[..index].iter().filter(|variant| variant.object.is_some()).count();
        return vec![
            format!("!has(self.{tag})"),
            format!("!({})", is_among(&format!("self.{tag}"), &values[position])),
        ];
    }
    let mixes_kinds = variants.iter().any(|variant| variant.kinds() != variants[index].kinds());
    let own = signs(&variants[index], mixes_kinds);
    // serde takes the first untagged variant that fits.
    let earlier =
        variants[..index].iter().filter(|_| junction != Junction::One).map(|variant| signs(variant, mixes_kinds));
    let earlier = earlier.filter(|signs| signs.iter().any(|sign| !own.contains(sign)));
    own.iter().map(|sign| format!("!({sign})")).chain(earlier.map(|signs| signs.join(" && "))).collect()
}

/// Expressions that all hold when `self` is this variant.
fn signs(variant: &TypeShape, mixes_kinds: bool) -> Vec<String> {
    let mut signs = Vec::new();
    match variant.kind() {
        Some(JsonKind::String) if mixes_kinds => signs.push("type(self) == string".to_owned()),
        Some(JsonKind::Number) if mixes_kinds => signs.push("type(self) == int".to_owned()),
        _ => {}
    }
    signs.extend(variant.words().map(|words| is_among("self", &words)));
    for (object, name) in
        variant.object.iter().flat_map(|object| object.required.iter().map(move |name| (object, name)))
    {
        let (Some(field), Some(shape)) = (identifier(name), object.fields.get(name)) else { continue };
        // `dyn` reaches a field that has no type, and to `has` a null is absent.
        signs.extend((!shape.null).then(|| format!("has(dyn(self).{field})")));
        let is_word = |word: &Value| format!("dyn(self).{field} == {}", literal(word));
        signs
            .extend(shape.words().map(|words| format!("({})", Vec::from_iter(words.iter().map(is_word)).join(" || "))));
    }
    signs
}

fn is_among(subject: &str, values: &[Value]) -> String {
    match values {
        [value] => format!("{subject} == {}", literal(value)),
        values => format!("{subject} in [{}]", values.iter().map(literal).collect::<Vec<_>>().join(", ")),
    }
}
