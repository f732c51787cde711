//! The decisions about a tree, in order. Each pass looks at one node at a time, and changes nothing the second time.

mod budget;
mod catch_all;
mod defaults;
mod lists;
mod map_keys;
mod null_items;
mod resource;
mod rules;
mod scalars;
mod terraform;
mod tuples;

pub use defaults::storable;

use self::budget::Budget;
use super::tree::{Node, Place};

type Pass = fn(&mut Node, &Place, &mut Budget);

const PASSES: [Pass; 17] = [
    |node, place, _| resource::declare_embedded(node, place),
    |node, place, _| scalars::spell(node, place),
    |node, _, _| rules::forbid_removal(node),
    catch_all::as_map,
    tuples::check_positions,
    map_keys::check,
    |node, place, _| rules::bring_into_view(node, place),
    |node, place, _| defaults::settle(node, place),
    |node, _, _| lists::settle(node),
    |node, place, _| terraform::type_nested_quantities(node, place),
    |node, place, _| terraform::spare_maps(node, place),
    |node, place, _| terraform::spare_inner_lists(node, place),
    |node, place, _| terraform::spare_outer_lists(node, place),
    // A node that has become typeless can keep neither.
    |node, place, _| defaults::settle(node, place),
    |node, _, _| lists::settle(node),
    null_items::refuse,
    |node, place, _| rules::report_unseen(node, place),
];

/// Runs every pass over the tree.
pub fn run(root: &mut Node) {
    let mut budget = Budget::default();
    for pass in PASSES {
        root.walk(&mut |node, place| pass(node, place, &mut budget));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use schemars::JsonSchema;
    use serde::Serialize;

    use super::*;
    use crate::schema::{field, generator, read, write};

    #[derive(Default, JsonSchema, Serialize)]
    enum Mixed {
        #[default]
        Unit,
        #[expect(dead_code)]
        Pair(String, u8),
    }

    #[derive(Default, JsonSchema, Serialize)]
    struct Settings {
        size: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, String>,
    }

    #[derive(Default, JsonSchema, Serialize)]
    #[serde(default)]
    struct Everything {
        #[schemars(transform = field::immutable)]
        fixed: Option<Mixed>,
        mixed: Vec<Mixed>,
        nested: Vec<Vec<Mixed>>,
        tuples: Vec<(String, u8, i16)>,
        flag: (bool, String),
        keys: BTreeMap<u8, BTreeSet<u8>>,
        settings: BTreeMap<String, Settings>,
        #[schemars(extend("x-kubernetes-embedded-resource" = true))]
        inner: Option<Box<Everything>>,
    }

    #[test]
    fn a_pass_changes_nothing_the_second_time() {
        let mut generator = generator();
        let schema = generator.subschema_for::<Everything>();
        let mut tree = Node::new(read::read(schema.as_value(), generator.definitions()));
        let mut budget = Budget::default();
        for (index, pass) in PASSES.into_iter().enumerate() {
            let [first, second] = [(); 2].map(|()| {
                tree.walk(&mut |node, place| pass(node, place, &mut budget));
                write::structural(&tree)
            });
            assert_eq!(first, second, "pass {index}");
        }
    }
}
