//! Rules and patterns that install, and cannot work as their author meant.
//!
//! Each check reasons about the schema first, which clears nearly everything. It builds resources only for a suspect.

mod always_true_has;
mod bypassable_immutability;
mod unguarded_field;
mod unmatchable_pattern;
mod vacuous_pattern;

use std::collections::HashMap;
use std::ops::Range;

use crdgen_core::crd::{SchemaNode, SchemaPath, VALIDATIONS, ValidationRule};
use crdgen_core::server::Admission;
use crdgen_core::server::cel::syntax::ExprKind;

use crate::lint::CrdUnderCheck;
use crate::proof::{Endpoint, ExampleSearch};

pub const RULES: &[super::Registered] =
    registered![always_true_has, bypassable_immutability, unguarded_field, unmatchable_pattern, vacuous_pattern];

/// Calls `visit` on each schema that has `keyword` and is in no junctor, with a search among the resources of its
/// version. Versions that are not served take no resources, and are left out.
fn each_schema<'a>(crd: &CrdUnderCheck<'a>, keyword: &str, mut visit: impl FnMut(&SchemaNode<'a>, &ExampleSearch<'_>)) {
    if crd.schemas.with(keyword).next().is_none() {
        return;
    }
    let admission = Admission::new(crd.crd, crd.options.kube_version).searching(crd.cel_allowance);
    let served = crd.versions().filter(|version| version.is_served());
    let searches: HashMap<usize, ExampleSearch<'_>> =
        served.map(|version| (version.index, ExampleSearch::new(Endpoint::new(&admission, version)))).collect();
    for node in crd.schemas.with(keyword).filter(|node| !node.in_junctor) {
        if let Some(search) = node.path.version_index().and_then(|index| searches.get(&index)) {
            visit(node, search);
        }
    }
}

/// One entry of `x-kubernetes-validations`, where it is.
struct PlacedRule<'r, 'a> {
    rule: ValidationRule<'a>,
    /// The schema that has it.
    node: &'r SchemaNode<'a>,
    index: usize,
}

impl PlacedRule<'_, '_> {
    /// Where the entry is, which is what the server's violations name.
    fn entry(&self) -> SchemaPath {
        self.node.path.child(VALIDATIONS).index(self.index)
    }

    /// Where its expression is.
    fn path(&self) -> SchemaPath {
        self.entry().child("rule")
    }
}

/// As [`each_schema`], for each CEL rule. It stops when the work that one CRD is allowed has been done.
fn each_rule<'a>(crd: &CrdUnderCheck<'a>, mut visit: impl FnMut(&PlacedRule<'_, 'a>, &ExampleSearch<'_>)) {
    each_schema(crd, VALIDATIONS, |node, search| {
        for (index, rule) in node.rules().enumerate().take_while(|_| !search.is_spent() && !crd.prover.is_spent()) {
            visit(&PlacedRule { rule, node, index }, search);
        }
    });
}

/// Calls `visit` on each literal that a rule gives to `matches`, with the rule's path and the literal's first byte.
fn each_cel_pattern(crd: &CrdUnderCheck<'_>, mut visit: impl FnMut(&str, &SchemaPath, Range<usize>)) {
    each_rule(crd, |placed, _| {
        let Some(tree) = crd.prover.tree(placed.rule) else { return };
        for node in &tree.nodes {
            if let ExprKind::Call { name, args, .. } = &node.kind
                && let ("matches", &[_, literal]) = (&**name, &args[..])
                && let Some(pattern) = tree.string(literal)
            {
                visit(pattern, &placed.path(), tree[literal].at..tree[literal].at + 1);
            }
        }
    });
}
