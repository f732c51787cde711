//! From a [`Sketch`] to a whole resource that the model of the server has judged.
//!
//! The first resource that is tried is the solver's own. Where the solver did not understand a rule, that one often
//! shows nothing, so the fields of the question are then varied: one at a time, and then several at once.

use std::cell::{Cell, OnceCell};

use crdgen_core::crd::size::json_bytes;
use crdgen_core::crd::{FieldPath, Version};
use crdgen_core::server::{Admission, Verdict};
use fastrand::Rng;
use serde_json::Value;

use super::sketch::Choice;
use super::{JsonKinds, Sketch};
use crate::finding::Example;
use crate::sample::{Demand, Sampler, candidates, shrink};

/// The most work that all the searches in one version may do. Judging a small resource of a small CRD is one unit.
const WORK_IN_ALL: usize = 20_000;
const BYTES_A_UNIT: usize = 2_000;
/// The most fields of a sketch that are varied.
const MAX_VARIED: usize = 24;

/// An [`Admission`], with its lifetime out of sight so that an [`Endpoint`] can be lent like any reference.
trait Requests {
    fn put(&self, stored: Option<&Value>, resource: &Value) -> Verdict;
    fn put_status(&self, stored: &Value, resource: &Value) -> Verdict;
}

impl Requests for Admission<'_> {
    fn put(&self, stored: Option<&Value>, resource: &Value) -> Verdict {
        stored.map_or_else(|| self.create(resource), |stored| self.update(stored, resource)).verdict
    }

    fn put_status(&self, stored: &Value, resource: &Value) -> Verdict {
        self.update_status(stored, resource).verdict
    }
}

/// The server's endpoints for one version of a CRD.
#[derive(Clone, Copy)]
pub struct Endpoint<'a> {
    pub version: Version<'a>,
    sampler: Sampler<'a>,
    server: &'a dyn Requests,
}

impl<'a> Endpoint<'a> {
    /// `version` is one of those of the CRD that `admission` has.
    pub fn new(admission: &'a Admission<'_>, version: Version<'a>) -> Self {
        Self { version, sampler: Sampler::new(admission.crd(), version, admission), server: admission }
    }

    /// Creates `resource`, or updates `stored` with it. Where the status has its own endpoint, that is written next.
    pub fn write(&self, stored: Option<&Value>, resource: &Value) -> Verdict {
        let has_status = |object: &Value| self.version.has_status_subresource() && object.get("status").is_some();
        match self.server.put(stored, resource) {
            Verdict::Stored(written) if has_status(resource) || has_status(&written) => {
                self.server.put_status(&written, resource)
            }
            verdict => verdict,
        }
    }

    /// What is stored once the earlier states of `example` are written, which is nothing if it has none.
    ///
    /// # Errors
    ///
    /// The verdict on a state that is not stored.
    pub fn prepare(&self, example: &Example) -> Result<Option<Value>, Verdict> {
        example.earlier.iter().try_fold(None, |stored, state| match self.write(stored.as_ref(), state) {
            Verdict::Stored(written) => Ok(Some(written)),
            verdict => Err(verdict),
        })
    }

    /// The verdict on the resource of `example`, unless one of its earlier states is not stored.
    pub fn judge(&self, example: &Example) -> Option<Verdict> {
        Some(self.write(self.prepare(example).ok()?.as_ref(), &example.resource))
    }
}

/// Looks for examples among the resources of one version.
pub struct ExampleSearch<'a> {
    pub endpoint: Endpoint<'a>,
    pub sampler: Sampler<'a>,
    work_left: Cell<usize>,
    /// What judging any resource costs, since the server goes through the schema for its defaults.
    schema_work: OnceCell<usize>,
}

impl<'a> ExampleSearch<'a> {
    pub fn new(endpoint: Endpoint<'a>) -> Self {
        Self { endpoint, sampler: endpoint.sampler, work_left: Cell::new(WORK_IN_ALL), schema_work: OnceCell::new() }
    }

    /// Counts the work of judging `resource`. False if there is none left for it.
    pub fn affords(&self, resource: &Value) -> bool {
        let of_schema =
            self.schema_work.get_or_init(|| 1 + json_bytes(self.endpoint.version.value) / (50 * BYTES_A_UNIT));
        let left = self.work_left.get().saturating_sub(of_schema + json_bytes(resource) / BYTES_A_UNIT);
        self.work_left.set(left);
        left > 0
    }

    /// Whether the searches so far have used up their work.
    pub fn is_spent(&self) -> bool {
        self.work_left.get() == 0
    }

    /// A small example that `shows` a fault, among the first `tries` resources that are like `sketch`.
    pub fn find(&self, sketch: &Sketch<'_>, tries: usize, shows: impl Fn(&Example) -> bool) -> Option<Example> {
        if self.is_spent() || sketch.fields.is_empty() {
            return None;
        }
        let shows = |example: &Example| self.affords(&example.resource) && shows(example);
        let paths = sketch.paths();
        let field = &paths[sketch.subject];
        let attempt = |like: &Value, choices: &[Choice]| {
            let draft = |demands: Vec<Demand>| {
                let start = Some(Demand::value(FieldPath::root(), like.clone())).filter(|_| !like.is_null());
                self.sampler.draft(&Vec::from_iter(start.into_iter().chain(demands)))
            };
            let (before, now) = sketch.demands(&paths, choices);
            let example =
                Example { resource: draft(now), field: field.clone(), earlier: Vec::from_iter(before.map(draft)) };
            Some(example).filter(shows)
        };

        let found = attempt(&Value::Null, &sketch.choices(&paths, &Value::Null)).or_else(|| {
            // The fields around may have rules of their own, which only a valid resource is sure to meet.
            let like = self.valid_with(field).unwrap_or_default();
            let first = sketch.choices(&paths, &like);
            let variations = Variations::new(sketch, first.clone());
            let all = [first].into_iter().chain(variations.one_at_a_time(tries / 2)).chain(variations.at_random());
            all.take(tries).take_while(|_| !self.is_spent()).find_map(|choices| attempt(&like, &choices))
        })?;
        if !found.earlier.is_empty() {
            return Some(found);
        }
        let resource = shrink(found.resource, |smaller| shows(&Example::new(smaller.clone(), field.clone())));
        Some(Example::new(resource, found.field))
    }

    /// A resource that the server accepts, and that has `field`.
    pub fn valid_with(&self, field: &FieldPath) -> Option<Value> {
        let mut valid = None;
        self.sampler.find_where(&[Demand::present(field.clone())], |draft| {
            if self.affords(draft) && self.sampler.store(draft).is_some() {
                valid = Some(draft.clone());
            }
            valid.is_some() || self.is_spent()
        });
        valid
    }
}

/// Other choices for the fields of a sketch.
struct Variations<'s> {
    sketch: &'s Sketch<'s>,
    first: Vec<Choice>,
    /// The position of each field that is varied, and what it may be: the plainest first.
    options: Vec<(usize, Vec<Choice>)>,
}

impl<'s> Variations<'s> {
    fn new(sketch: &'s Sketch<'s>, first: Vec<Choice>) -> Self {
        let options_at = |position: usize| {
            let schema = sketch.fields[position].slot.schema;
            let mut values = candidates(schema).into_iter();
            let hints = sketch.hints.iter().filter(|hint| JsonKinds::typed(schema).meets(JsonKinds::of(hint)));
            let plainest: Vec<Value> = values.by_ref().take(2).collect();
            let mut options: Vec<Choice> =
                plainest.into_iter().chain(hints.cloned()).chain(values).map(Choice::Value).collect();
            if JsonKinds::typed(schema).meets(JsonKinds::OBJECT | JsonKinds::ARRAY) {
                options.insert(0, Choice::Present);
            }
            options.insert(options.len().min(2), Choice::Absent);
            (position, options)
        };
        let varied = (0..sketch.fields.len()).filter(|position| sketch.may_vary(*position)).take(MAX_VARIED);
        Self { sketch, first, options: varied.map(options_at).collect() }
    }

    /// Every field with its plainest value, and then at most `most` choices that differ from that in one field.
    fn one_at_a_time(&self, most: usize) -> impl Iterator<Item = Vec<Choice>> {
        let mut plain = self.first.clone();
        for (position, options) in self.options.iter().filter(|(position, _)| self.first[*position] == Choice::Absent) {
            self.sketch.choose(&mut plain, *position, options[0].clone());
        }
        let ranks = 0..self.options.iter().map(|(_, options)| options.len()).max().unwrap_or(0);
        let changes = ranks.flat_map(|rank| {
            self.options.iter().filter_map(move |(position, options)| Some((*position, options.get(rank)?)))
        });
        let start = plain.clone();
        let changed = changes.take(most).map(move |(position, option)| {
            let mut choices = start.clone();
            self.sketch.choose(&mut choices, position, option.clone());
            choices
        });
        [plain].into_iter().chain(changed)
    }

    /// Choices that differ in several fields, with the plainer options taken more often, so that fields often agree.
    fn at_random(&self) -> impl Iterator<Item = Vec<Choice>> {
        let mut random = Rng::with_seed(0);
        let next = move || {
            let mut choices = self.first.clone();
            for (position, options) in &self.options {
                let among = [0, 1, 1, 3, 8, options.len()][random.usize(..6)].min(options.len());
                if among > 0 {
                    self.sketch.choose(&mut choices, *position, options[random.usize(..among)].clone());
                }
            }
            choices
        };
        std::iter::repeat_with(next).take_while(|_| !self.options.is_empty())
    }
}
