//! Joining shapes.

use std::rc::Rc;

use super::scope;
use crate::schema::builtin::is_builtin;
use crate::schema::shape::{
    About, Aliases, Choice, JsonKind, Junction, Limits, List, Object, SpellingHint, TypeShape, agreed, distinct,
    extend_distinct,
};

/// The values of an enum with these variants. Each variant's rules come to apply under that variant only.
pub fn union(mut variants: Vec<TypeShape>, junction: Junction) -> TypeShape {
    let null = variants.iter().any(|variant| variant.null);
    variants.retain(|variant| !variant.kinds().is_empty());
    if variants.len() == 1 && junction != Junction::One {
        return TypeShape { null, ..variants.remove(0) };
    }
    let rules = scope::confine(&mut variants, junction);
    let about = describe(&mut variants, junction);
    let objects = distinct(variants.iter().filter_map(|variant| variant.object.clone()));
    let mut joined = TypeShape {
        null,
        scalars: JsonKind::SCALARS.map(|kind| join_enums(variants.iter().flat_map(|variant| variant.limits(kind)))),
        lists: distinct(variants.iter().flat_map(|variant| variant.lists.iter().cloned())),
        object: choose(objects, junction),
        rules,
        aliases: Aliases::joined(variants.iter().map(|variant| &variant.aliases)),
        about,
        ..TypeShape::default()
    };
    if joined.is_int_or_string() && variants.iter().any(|variant| variant.hint.is_int_or_string()) {
        joined.hint = SpellingHint::IntOrString;
    }
    joined
}

/// The narrowest shape that has the values of all `shapes` and does not ask which of them a value is.
pub fn widen(shapes: &[&TypeShape]) -> TypeShape {
    if let [only] = shapes {
        return (*only).clone();
    }
    let shapes_with_values = || shapes.iter().filter(|shape| !shape.kinds().is_empty());
    let scalars = JsonKind::SCALARS.map(|kind| {
        let each = distinct(shapes.iter().map(|shape| shape.limits(kind)).filter(|limits| !limits.is_empty()));
        match each.len() {
            0 | 1 => each.into_iter().flatten().cloned().collect(),
            _ => vec![Limits::hull(&each.concat())],
        }
    });
    let lists = match &distinct(shapes.iter().map(|shape| &shape.lists).filter(|lists| !lists.is_empty()))[..] {
        [same] => (*same).clone(),
        several => Vec::from_iter(list_hull(&several.iter().copied().flatten().cloned().collect::<Vec<_>>())),
    };
    let mut about = About::default();
    shapes.iter().for_each(|shape| about.absorb(shape.about.clone()));
    let descriptions = distinct(shapes.iter().filter_map(|shape| shape.about.description.as_deref()));
    about.description = (!descriptions.is_empty()).then(|| descriptions.join("\n\n"));
    about.origins = agreed(shapes_with_values().map(|shape| shape.about.origins.clone())).unwrap_or_default();
    TypeShape {
        null: shapes.iter().any(|shape| shape.null),
        scalars,
        lists,
        object: choose(distinct(shapes.iter().filter_map(|shape| shape.object.clone())), Junction::Elsewhere),
        rules: distinct(shapes.iter().flat_map(|shape| shape.rules.iter().cloned())),
        default: shapes.iter().find_map(|shape| shape.default.clone()),
        is_skippable: shapes.iter().any(|shape| shape.is_skippable),
        hides_default: shapes.iter().any(|shape| shape.hides_default),
        aliases: Aliases::joined(shapes.iter().map(|shape| &shape.aliases)),
        wants_typeless: shapes.iter().any(|shape| shape.wants_typeless),
        hint: agreed(shapes_with_values().map(|shape| (shape.kinds(), shape.hint)))
            .map_or(SpellingHint::Blended, |all| all.1),
        about,
    }
}

/// The one list that has the values of all `lists`.
pub fn list_hull(lists: &[List]) -> Option<List> {
    if lists.len() < 2 {
        return lists.first().cloned();
    }
    let items: Option<Vec<&TypeShape>> = lists.iter().map(|list| list.items.as_deref()).collect();
    let (merge, declared) = agreed(lists.iter().map(|list| (list.merge.clone(), list.declared))).unwrap_or_default();
    let mut items = items.map(|items| widen(&items));
    if let Some(items) = items.as_mut().filter(|_| merge.is_none() && lists.iter().any(|list| list.declared)) {
        items.about.unmet("the variants that share this list do not agree on how it merges, so it is atomic");
    }
    Some(List {
        limits: Limits::hull(&lists.iter().map(|list| &list.limits).collect::<Vec<_>>()),
        items: items.map(Rc::new),
        positions: Vec::new(),
        merge,
        declared,
        unordered: lists.iter().all(|list| list.unordered),
    })
}

/// The lists that start with `positions` and go on with `rest`.
pub fn tuple(mut positions: Vec<TypeShape>, rest: Option<TypeShape>) -> TypeShape {
    let rules = scope::confine_to_positions(&mut positions);
    let alternatives = distinct(positions.iter().cloned().chain(rest));
    if alternatives.len() == 1 {
        positions.clear();
    }
    let mut items = union(alternatives, Junction::Any);
    if !positions.is_empty() {
        items.hint = SpellingHint::Blended;
    }
    TypeShape {
        lists: vec![List { items: Some(Rc::new(items)), positions, ..List::default() }],
        rules,
        ..TypeShape::default()
    }
}

fn choose(variants: Vec<Rc<Object>>, junction: Junction) -> Option<Rc<Object>> {
    let spliced = |variant: Rc<Object>| match &variant.choices[..] {
        [inner] if inner.junction == junction && *variant == bare(inner.clone()) => inner.variants.clone(),
        _ => vec![variant],
    };
    let mut variants: Vec<Rc<Object>> = variants.into_iter().flat_map(spliced).collect();
    // An enum of one variant keeps its choice, so that adding a second only adds to the schema.
    if variants.is_empty() || variants.len() == 1 && junction != Junction::One {
        return variants.pop();
    }
    Some(Rc::new(bare(Choice { junction, variants })))
}

/// The objects that suit `choice`.
fn bare(choice: Choice) -> Object {
    Object { choices: vec![choice], ..Object::default() }
}

/// Joins the alternatives that differ only in their listed values.
fn join_enums<'a>(alternatives: impl Iterator<Item = &'a Limits>) -> Vec<Limits> {
    let mut joined: Vec<Limits> = Vec::new();
    let unlisted = |limits: &Limits| Limits { values: None, ..limits.clone() };
    for limits in alternatives {
        match joined.iter_mut().find(|earlier| unlisted(earlier) == unlisted(limits)) {
            Some(earlier) => *earlier = Limits::hull(&[earlier, limits]),
            None => joined.push(limits.clone()),
        }
    }
    joined
}

/// Gathers the variants' comments, since the server allows none inside a junctor. An externally tagged variant's goes
/// to its field.
fn describe(variants: &mut [TypeShape], junction: Junction) -> About {
    let choice = Choice { junction, variants: variants.iter().filter_map(|variant| variant.object.clone()).collect() };
    let is_external = choice.keys().is_some();
    let mut tags = choice.tag().map(|(_, values)| values).unwrap_or_default().into_iter();
    let mut about = About::default();
    for variant in variants {
        let own = std::mem::take(&mut variant.about);
        let words = if variant.object.is_some() { tags.next() } else { variant.words() };
        match variant.object_mut().filter(|_| is_external).and_then(|object| object.fields.values_mut().next()) {
            Some(field) if own.title.is_some() || own.description.is_some() => {
                let field = &mut Rc::make_mut(field).about;
                (field.title, field.description) = (own.title.clone(), own.description.clone());
            }
            Some(_) => {}
            None if own.origins.iter().any(|name| is_builtin(name)) => {}
            None => about.add_part(words.as_ref().and_then(|words| words.first()?.as_str()), &own),
        }
        extend_distinct(&mut about.parts, own.parts);
        extend_distinct(&mut about.remarks, own.remarks);
    }
    about
}
