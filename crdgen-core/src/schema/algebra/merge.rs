//! The intersection of two shapes.

use std::rc::Rc;

use super::list_hull;
use crate::schema::shape::{Limits, List, Object, OtherMembers, SpellingHint, TypeShape, extend_distinct};

/// More alternatives than this are replaced by their hull, as each intersection can multiply them.
const MAX_ALTERNATIVES: usize = 256;

/// The values that are in both. Where only one can have its way, as with a default or a description, it is `outer`.
pub fn merge(mut outer: TypeShape, inner: TypeShape) -> TypeShape {
    outer.null &= inner.null;
    for (own, other) in outer.scalars.iter_mut().zip(&inner.scalars) {
        if own.len().min(other.len()) > 1 && own.len() * other.len() > MAX_ALTERNATIVES {
            *own = vec![Limits::hull(&own.iter().collect::<Vec<_>>())];
            outer.about.loose("it has too many combinations of alternatives to check them all");
        }
        *own = pairs(own, other, Limits::meet);
        own.retain(|limits| !limits.is_void());
    }
    if outer.lists.len().min(inner.lists.len()) > 1 && outer.lists.len() * inner.lists.len() > MAX_ALTERNATIVES {
        outer.lists = Vec::from_iter(list_hull(&outer.lists));
        outer.about.loose("it has too many combinations of alternatives to check them all");
    }
    outer.lists = pairs(&outer.lists, &inner.lists, merge_lists);
    outer.object = outer.object.zip(inner.object).map(|(outer, inner)| merge_objects(outer, inner));
    extend_distinct(&mut outer.rules, inner.rules);
    outer.default = outer.default.or(inner.default);
    outer.hides_default |= inner.hides_default;
    outer.is_skippable |= inner.is_skippable;
    outer.aliases.absorb(&inner.aliases);
    outer.wants_typeless |= inner.wants_typeless;
    if outer.hint == SpellingHint::None {
        outer.hint = inner.hint;
    }
    outer.about.absorb(inner.about);
    outer
}

fn pairs<T: Clone>(ones: &[T], others: &[T], narrow: fn(&mut T, &T)) -> Vec<T> {
    let pair = |one: &T, other: &T| {
        let mut both = one.clone();
        narrow(&mut both, other);
        both
    };
    ones.iter().flat_map(|one| others.iter().map(move |other| pair(one, other))).collect()
}

fn merge_shared(outer: Option<Rc<TypeShape>>, inner: Option<Rc<TypeShape>>) -> Option<Rc<TypeShape>> {
    match (outer, inner) {
        (Some(outer), Some(inner)) if outer != inner && !inner.is_unconstrained() => match outer.is_unconstrained() {
            true => Some(inner),
            false => Some(Rc::new(merge(Rc::unwrap_or_clone(outer), Rc::unwrap_or_clone(inner)))),
        },
        (outer, inner) => outer.or(inner),
    }
}

fn merge_lists(outer: &mut List, inner: &List) {
    outer.limits.meet(&inner.limits);
    outer.items = merge_shared(outer.items.take(), inner.items.clone());
    if outer.positions.is_empty() {
        outer.positions.clone_from(&inner.positions);
    }
    if outer.merge.is_none() {
        (outer.merge, outer.declared) = (inner.merge.clone(), inner.declared);
    }
    outer.unordered |= inner.unordered;
}

fn merge_objects(outer: Rc<Object>, inner: Rc<Object>) -> Rc<Object> {
    if *outer == Object::default() {
        return inner;
    }
    let (mut outer, mut inner) = (Rc::unwrap_or_clone(outer), Rc::unwrap_or_clone(inner));
    let has_members = |object: &Object| !object.fields.is_empty() || !object.choices.is_empty();
    if has_members(&outer) {
        allow_siblings(&mut inner);
    }
    if has_members(&inner) {
        allow_siblings(&mut outer);
    }
    outer.limits.meet(&inner.limits);
    for (name, shape) in inner.fields {
        let both = merge_shared(outer.fields.remove(&name), Some(shape));
        outer.fields.extend(both.map(|shape| (name, shape)));
    }
    outer.required.extend(inner.required);
    outer.rest = match (outer.rest, inner.rest) {
        (OtherMembers::Kept(outer), OtherMembers::Kept(inner)) => OtherMembers::Kept(merge_shared(outer, inner)),
        (kept @ OtherMembers::Kept(_), _) | (_, kept @ OtherMembers::Kept(_)) => kept,
        (OtherMembers::Ignored, rest) | (rest, _) => rest,
    };
    outer.keys = outer.keys.or(inner.keys);
    outer.choices.extend(inner.choices);
    extend_distinct(&mut outer.exactly_one_of, inner.exactly_one_of);
    outer.merge = outer.merge.or(inner.merge);
    outer.embedded |= inner.embedded;
    Rc::new(outer)
}

/// A flattened variant never sees the fields beside it, so it cannot refuse them.
fn allow_siblings(object: &mut Object) {
    for variant in object.choices.iter_mut().flat_map(|choice| &mut choice.variants) {
        let variant = Rc::make_mut(variant);
        if variant.rest == OtherMembers::Denied {
            variant.rest = OtherMembers::Ignored;
        }
        allow_siblings(variant);
    }
}
