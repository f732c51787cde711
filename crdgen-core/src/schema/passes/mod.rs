//! The decisions about a tree, in order. Each pass looks at one node at a time, and changes nothing the second time.

mod budget;
mod catch_all;
mod defaults;
mod lists;
mod managed_fields;
mod map_keys;
mod nulls;
mod resource;
mod restate;
mod rules;
mod scalars;

mod transitions;
mod tuples;

pub use defaults::storable;

use self::budget::Budget;
use super::tree::{Placement, TreeNode};

/// One decision, which is made for each node from the root down.
#[derive(Clone, Copy)]
enum Pass {
    /// One that costs the server nothing.
    Free(fn(&mut TreeNode, &Placement)),
    /// One that adds rules of our own, as far as the server's cost limits allow.
    Budgeted(fn(&mut TreeNode, &Placement, &mut Budget)),
}

const PASSES: &[Pass] = &[
    Pass::Free(resource::declare_embedded),
    Pass::Free(map_keys::keep_iterated_as_map),
    Pass::Free(scalars::choose_spelling),
    Pass::Budgeted(catch_all::spell_as_map),
    Pass::Budgeted(tuples::check_positions),
    Pass::Budgeted(map_keys::check_keys),
    Pass::Free(defaults::keep_harmless),
    Pass::Free(transitions::forbid_removal),
    Pass::Free(transitions::lift_out_of_unseen_fields),
    Pass::Free(restate::restate_rules),
    Pass::Free(rules::move_into_view),
    Pass::Free(lists::choose_list_type),
    Pass::Free(managed_fields::declare_a_member),
    Pass::Budgeted(nulls::refuse_null_items),
    Pass::Free(nulls::refuse_null_at_root),
    Pass::Free(rules::report_unseen),
];

impl Pass {
    fn run(self, root: &mut TreeNode, budget: &mut Budget) {
        match self {
            Pass::Free(decide) => root.walk(&mut |node, place| decide(node, place)),
            Pass::Budgeted(decide) => root.walk(&mut |node, place| decide(node, place, budget)),
        }
    }
}

/// Runs every pass over the tree.
pub fn run(root: &mut TreeNode) {
    let mut budget = Budget::default();
    for pass in PASSES {
        pass.run(root, &mut budget);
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
        let mut tree = TreeNode::new(read::read(schema.as_value(), generator.definitions()));
        let mut budget = Budget::default();
        for (index, pass) in PASSES.iter().enumerate() {
            let [first, second] = [(); 2].map(|()| {
                pass.run(&mut tree, &mut budget);
                write::structural(&tree)
            });
            assert_eq!(first, second, "pass {index}");
        }
    }
}
