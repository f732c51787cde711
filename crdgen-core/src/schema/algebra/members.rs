//! The one schema that each member of an object needs, whichever variants the object takes.

use super::{merge, widen};
use crate::schema::shape::{Object, OtherMembers, TypeShape};

/// What the parts of an object make of one name.
#[derive(Default)]
struct Member {
    /// What it is whichever variants are taken.
    always: Option<TypeShape>,
    /// What it is under some variants, as a field or in a catch-all.
    sometimes: Vec<TypeShape>,
}

/// The values that the member `name` can have in any variant.
pub fn field(object: &Object, name: &str) -> TypeShape {
    let Member { always, sometimes } = member(object, name);
    widen(&always.iter().chain(&sometimes).collect::<Vec<_>>())
}

/// The values that the members which no field names can have, if some variant keeps them.
pub fn rest(object: &Object) -> Option<TypeShape> {
    let kept: Vec<TypeShape> = object.parts().into_iter().filter_map(kept).collect();
    match kept.iter().find(|shape| shape.is_unconstrained()) {
        Some(any) => Some(any.clone()),
        None => (!kept.is_empty()).then(|| widen(&kept.iter().collect::<Vec<_>>())),
    }
}

fn kept(object: &Object) -> Option<TypeShape> {
    match &object.rest {
        OtherMembers::Kept(values) => Some(values.as_deref().cloned().unwrap_or_else(TypeShape::any)),
        OtherMembers::Ignored | OtherMembers::Denied => None,
    }
}

fn member(object: &Object, name: &str) -> Member {
    let mut whole = Member { always: object.fields.get(name).map(|shape| (**shape).clone()), ..Member::default() };
    let is_own = whole.always.is_some();
    for choice in &object.choices {
        // A flattened catch-all never sees a field that the struct around it has taken.
        let variants =
            choice.variants.iter().filter(|variant| !is_own || variant.names().iter().any(|own| *own == name));
        let members: Vec<Member> = variants.map(|variant| member(variant, name)).collect();
        let is_certain = members.len() == choice.variants.len() && members.iter().all(|one| one.always.is_some());
        let shapes: Vec<TypeShape> =
            members.into_iter().flat_map(|one| one.always.into_iter().chain(one.sometimes)).collect();
        if is_certain {
            let hull = widen(&shapes.iter().collect::<Vec<_>>());
            whole.always = Some(match whole.always.take() {
                Some(always) => merge(always, hull),
                None => hull,
            });
        } else {
            whole.sometimes.extend(shapes);
        }
    }
    match &whole.always {
        Some(always) => whole.sometimes = whole.sometimes.drain(..).map(|shape| merge(always.clone(), shape)).collect(),
        None => whole.sometimes.extend(kept(object)),
    }
    whole
}
