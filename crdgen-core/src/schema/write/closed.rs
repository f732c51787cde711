//! A struct with `deny_unknown_fields`, where the server would not prune what serde fails on.
//!
//! No keyword refuses an unknown member beside `properties`, so these checks count: an object has none if it has only as
//! many members as it has known ones.

use super::checks::{Checker, Target};
use crate::schema::check::{self, Check};
use crate::schema::shape::Object;

/// A struct with up to this many optional fields gets a check for each set of them.
const MAX_OPTIONAL: usize = 6;

impl Checker {
    /// Refuses the members that `object` does not name and that the server would not prune.
    pub(super) fn closed(&mut self, object: &Object, target: Target<'_>) -> Check {
        let names = object.names();
        let of_other_variants: Vec<&String> =
            target.node.properties.keys().filter(|name| !names.contains(name)).collect();
        let optional: Vec<&String> = names.iter().copied().filter(|name| !object.required.contains(*name)).collect();
        let required = names.len() - optional.len();
        if !target.unpruned && of_other_variants.is_empty() {
            Check::new()
        } else if !target.unpruned && !optional.is_empty() {
            check::not(check::any(of_other_variants.into_iter().map(|name| check::required([name]))))
        } else if optional.len() <= MAX_OPTIONAL {
            no_unknown_member(required, &optional)
        } else {
            self.report(true, "that a struct with `deny_unknown_fields` does not have two unknown members");
            no_single_unknown_member(required, &optional)
        }
    }
}

/// One branch for each set of the `optional` fields: it has those, and no more members than that makes.
fn no_unknown_member(required: usize, optional: &[&String]) -> Check {
    check::any((0..1_usize << optional.len()).map(|set| {
        let present = optional.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, name)| *name);
        check::all([check::required(present), check::keyword("maxProperties", required + set.count_ones() as usize)])
    }))
}

/// Compares only whether the two counts are odd, which is short for any number of fields, and catches one misspelling.
fn no_single_unknown_member(required: usize, optional: &[&String]) -> Check {
    let exactly = |count| check::all([check::keyword("minProperties", count), check::keyword("maxProperties", count)]);
    let all = required + optional.len();
    let has_even_number = check::any((required..=all).step_by(2).map(exactly));
    check::all([
        check::keyword("maxProperties", all),
        check::keyword("oneOf", vec![has_odd_number_of(optional), has_even_number]),
    ])
}

fn has_odd_number_of(names: &[&String]) -> Check {
    if let [only] = names {
        return check::required([*only]);
    }
    let (first, second) = names.split_at(names.len() / 2);
    check::keyword("oneOf", vec![has_odd_number_of(first), has_odd_number_of(second)])
}
