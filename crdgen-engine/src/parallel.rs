//! Work on all cores.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

/// What `work` gives for each of `items`, in their order.
pub fn map<'a, T: Sync, R: Send + Sync>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    for_each(items.len(), &|index| _ = results[index].set(work(&items[index])));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// The same, or the error of the first item that has one.
pub fn try_map<'a, T: Sync, R: Send + Sync>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    map(items, work).into_iter().collect()
}

/// rayon is compiled anew for each type of closure, which would lengthen every install. Here it gets only one.
fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}
