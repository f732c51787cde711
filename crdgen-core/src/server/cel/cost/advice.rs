//! Finds bounds under which expressions would fit a budget, by estimating them again with those bounds assumed.

use std::collections::HashSet;

use super::estimate::{Basis, estimate};
use super::{SizeKeyword, Sizes, containers, of};
use crate::crd::{SchemaPath, limits};
use crate::server::cel::rules::Expression;
use crate::values::CompiledSchema;

/// No bound above this can lower an estimate.
const LARGEST_BOUND: u64 = limits::REQUEST_BYTES as u64;
/// A smaller bound is unlikely to be of use, so it is worth lowering the bounds that exist instead.
const USEFUL_BOUND: u64 = 8;
/// With more candidates than this, the ones that do not matter are not weeded out.
const WEEDED: usize = 16;
const NAMED: usize = 6;

pub(super) struct Advice {
    pub help: String,
    pub help_in_rust: Option<String>,
    /// The part of the first expression that is to blame, if no bound helps.
    pub at: Option<usize>,
}

/// A list, map or string whose size counts.
#[derive(Clone)]
struct Candidate<'a> {
    schema: &'a CompiledSchema<'a>,
    keyword: SizeKeyword,
    /// The path of a schema, and the way from there to this one.
    place: (SchemaPath, String),
    declared: Option<u64>,
}

pub(super) fn advise<'a>(expressions: &[&Expression<'a>], budget: u64, sizes: &mut Sizes<'a>) -> Advice {
    let Survey { candidates, unknown, reads_metadata } = survey(expressions, sizes);
    let mut trial = Trial { expressions, budget, sizes };
    let unbounded: Vec<_> = candidates.iter().filter(|candidate| candidate.declared.is_none()).cloned().collect();
    let adding = trial.solve(unbounded);
    let solution = match adding {
        Some((_, bound)) if bound >= USEFUL_BOUND => adding,
        _ => trial.solve(candidates).or(adding),
    };
    let help = match solution {
        Some((needed, bound)) => {
            let help = describe(&needed, bound);
            return Advice { help_in_rust: Some(format!("{help}; {}", attributes(&needed, bound))), help, at: None };
        }
        None if unknown.is_some() => {
            "the server cannot tell how large this value is, whatever the bounds in the schema: use the field itself, \
             or build a message with `'%s'.format([…])`"
        }
        None if reads_metadata => {
            "a bound in `metadata` counts only if the schema declares all of `apiVersion`, `kind`, `metadata.name` and \
             `metadata.generateName`"
        }
        None => "no bound in the schema makes it fit: simplify it",
    };
    Advice { help: help.to_owned(), help_in_rust: None, at: unknown }
}

#[derive(Default)]
struct Survey<'a> {
    candidates: Vec<Candidate<'a>>,
    unknown: Option<usize>,
    /// Whether the size of a string that the server supplies counts.
    reads_metadata: bool,
}

fn survey<'a>(expressions: &[&Expression<'a>], sizes: &mut Sizes<'a>) -> Survey<'a> {
    let (mut survey, mut seen) = (Survey::default(), HashSet::new());
    for each in expressions {
        let mut basis = Basis::default();
        estimate(&each.program, sizes, Some(&mut basis));
        survey.unknown = survey.unknown.or(basis.unknown);
        let mut add = |schema: &'a CompiledSchema<'a>, keyword, from: &SchemaPath, below: &str| {
            if seen.insert(schema.id) {
                let place = (from.clone(), below.to_owned());
                survey.candidates.push(Candidate { schema, keyword, place, declared: sizes.bound(schema, keyword) });
            }
        };
        for (container, keyword) in containers(each).filter(|_| !each.is_message) {
            add(container, keyword, &container.path, "");
        }
        for (decl, below) in &basis.decls {
            match (sizes.keyword(*decl), decl.declared()) {
                // The values of an `enum` bound it already.
                (Some(keyword), Some(schema)) if schema.choices.is_empty() || keyword.declared(schema).is_some() => {
                    add(schema, keyword, &each.schema.path, below);
                }
                (Some(_), None) => survey.reads_metadata = true,
                _ => {}
            }
        }
    }
    survey
}

struct Trial<'t, 'a> {
    expressions: &'t [&'t Expression<'a>],
    budget: u64,
    sizes: &'t mut Sizes<'a>,
}

impl<'a> Trial<'_, 'a> {
    /// The candidates that need a bound, and the largest that fits when all of them have it.
    fn solve(&mut self, mut candidates: Vec<Candidate<'a>>) -> Option<(Vec<Candidate<'a>>, u64)> {
        let mut bound = self.largest_fit(&candidates)?;
        if candidates.len() <= WEEDED {
            // One that hardly matters would still lower the bound of the others a little, so allow for that.
            let modest = (bound - bound / 4).max(1);
            for index in (0..candidates.len()).rev() {
                let removed = candidates.remove(index);
                if !self.fits(&candidates, modest) {
                    candidates.insert(index, removed);
                }
            }
            bound = self.largest_fit(&candidates)?;
        }
        candidates.retain(|candidate| candidate.declared.is_none_or(|declared| declared > bound));
        Some((candidates, bound))
    }

    fn largest_fit(&mut self, candidates: &[Candidate]) -> Option<u64> {
        let (mut fitting, mut excessive) = (1, LARGEST_BOUND + 1);
        if !self.fits(candidates, fitting) {
            return None;
        }
        while excessive - fitting > 1 {
            let middle = fitting.midpoint(excessive);
            if self.fits(candidates, middle) { fitting = middle } else { excessive = middle }
        }
        Some(fitting)
    }

    fn fits(&mut self, candidates: &[Candidate], bound: u64) -> bool {
        self.sizes.assumed.extend(candidates.iter().map(|candidate| (candidate.schema.id, bound)));
        let total = self.expressions.iter().fold(0_u64, |sum, each| sum.saturating_add(of(each, self.sizes)));
        self.sizes.assumed.clear();
        total <= self.budget
    }
}

fn describe(needed: &[Candidate], bound: u64) -> String {
    let each = needed.iter().take(NAMED).map(|Candidate { keyword, place: (from, below), declared, .. }| {
        let keyword = keyword.name();
        // The path of a map's values is only spelled out if something follows it.
        let field = from.child(keyword).field().to_string() + below;
        let field =
            if field.is_empty() { "the root".to_owned() } else { format!("`{}`", field.trim_start_matches('.')) };
        let now = declared.map_or_else(|| "which has no bound".to_owned(), |declared| format!("now {declared}"));
        format!("`{keyword}: {bound}` on {field} ({now})")
    });
    let mut parts: Vec<_> = each.collect();
    parts.extend(
        (needed.len() > NAMED).then(|| format!("the same on {} more that the rules read", needed.len() - NAMED)),
    );
    format!("it fits with at most {}", parts.join(", and "))
}

/// How to write those bounds on a Rust field.
fn attributes(needed: &[Candidate], bound: u64) -> String {
    let is_map = |candidate: &Candidate| matches!(candidate.keyword, SizeKeyword::Properties);
    let mut ways = Vec::new();
    if !needed.iter().all(is_map) {
        ways.push(format!("`#[schemars(length(max = {bound}))]` on a string or a list"));
        ways.push(format!("`#[schemars(inner(length(max = {bound})))]` for a list's items"));
    }
    if needed.iter().any(is_map) {
        ways.push(format!("`#[schemars(transform = field::length(..={bound}))]` on a map"));
    }
    format!("write {}", ways.join(", and "))
}
