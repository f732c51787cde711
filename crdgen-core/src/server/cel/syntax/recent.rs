//! The trees that this thread has made lately. A rule is repeated across versions and CRDs, and several checks read it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Error, Tree};
use crate::crd::KubeVersion;

/// When they come to more nodes than this, all are forgotten. That is some 30,000 short rules.
const MAX_NODES: usize = 250_000;

#[derive(Default)]
struct Recent {
    trees: HashMap<(String, KubeVersion), Arc<Tree>>,
    nodes: usize,
}

thread_local! {
    static RECENT: RefCell<Recent> = RefCell::default();
}

/// Parses `text` as a server of that version does.
pub fn parse(text: &str, version: KubeVersion) -> Result<Arc<Tree>, Error> {
    RECENT.with_borrow_mut(|recent| {
        let key = (text.to_owned(), version);
        if let Some(tree) = recent.trees.get(&key) {
            return Ok(tree.clone());
        }
        let tree = Arc::new(super::parse_anew(text, version)?);
        if recent.nodes > MAX_NODES {
            *recent = Recent::default();
        }
        recent.nodes += tree.nodes.len();
        recent.trees.insert(key, tree.clone());
        Ok(tree)
    })
}
