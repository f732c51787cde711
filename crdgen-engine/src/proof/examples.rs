//! From a [`Sketch`] to a whole resource that the model of the server has judged.
//!
//! The first resource that is tried is the solver's own. Where the solver did not understand a rule, that one often
//! shows nothing, so the fields of the question are then varied: one at a time, and then several at once.

use std::cell::Cell;

use crdgen_core::crd::{FieldPath, Slot, Version};
use crdgen_core::server::{Admission, Verdict};
use fastrand::Rng;
use serde_json::Value;

use super::sketch::Choice;
use super::values::stored;
use super::{JsonKinds, Sketch};
use crate::finding::Example;
use crate::sample::{Demand, Sampler, candidates, edit, nth_value, texts};

/// The most work that all the searches in one version may do, and what judging any resource takes besides its size.
const WORK_IN_ALL: usize = 1_000_000;
const WORK_OF_A_REQUEST: usize = 100;
/// The most drafts that are repaired to get a valid resource.
const MAX_REPAIRS: usize = 200;
/// The most fields of a sketch that are varied.
const MAX_VARIED: usize = 24;
/// How many optional fields are tried in an object that a rule reads whole, and the keys that are tried in a map.
const MAX_ADDED_MEMBERS: usize = 4;
const ODD_KEYS: [&str; 4] = ["a", "Key-0", "example.com/a_b", "? "];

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
}

impl<'a> ExampleSearch<'a> {
    pub fn new(endpoint: Endpoint<'a>) -> Self {
        Self { endpoint, sampler: endpoint.sampler, work_left: Cell::new(WORK_IN_ALL) }
    }

    /// Counts the work of judging `resource`. False if there is none left for it.
    pub fn affords(&self, resource: &Value) -> bool {
        let work = WORK_OF_A_REQUEST + work_of(Some(self.endpoint.version.slot()), resource);
        let left = self.work_left.get().saturating_sub(work);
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

        let mut example = attempt(&Value::Null, &sketch.choices(&paths, &Value::Null)).or_else(|| {
            // The fields around may have rules of their own, which only a valid resource is sure to meet.
            let like = self.valid_with(field).unwrap_or_default();
            let first = sketch.choices(&paths, &like);
            let variations = Variations::new(sketch, first.clone());
            let all =
                [first].into_iter().chain(variations.one_at_a_time().take(tries / 2)).chain(variations.at_random());
            all.take(tries).take_while(|_| !self.is_spent()).find_map(|choices| attempt(&like, &choices))
        })?;

        // A draft has only what is required or sketched, so only a sketched field can be spare.
        for (sketched, path) in sketch.fields.iter().zip(&paths).rev() {
            if !sketched.is_sure
                && !sketched.is_before
                && !field.starts_with(path)
                && path.find(&example.resource).is_some()
            {
                let smaller = Example { resource: edit::without(&example.resource, path), ..example.clone() };
                example = Some(smaller).filter(shows).unwrap_or(example);
            }
        }
        Some(example)
    }

    /// A resource that the server accepts, and that has `field`.
    pub fn valid_with(&self, field: &FieldPath) -> Option<Value> {
        let (mut valid, mut drafts) = (None, 0);
        self.sampler.find_where(&[Demand::present(field.clone())], |draft| {
            if self.affords(draft) && self.sampler.store(draft).is_some() {
                valid = Some(draft.clone());
            }
            drafts += 1;
            valid.is_some() || drafts == MAX_REPAIRS || self.is_spent()
        });
        valid
    }
}

/// The work of judging `value`. For each object, the server goes through all its properties for their defaults.
fn work_of(slot: Option<Slot<'_>>, value: &Value) -> usize {
    let inside = match value {
        Value::Object(members) => {
            let of_members = members.iter().map(|(name, member)| work_of(slot.and_then(|it| it.field(name)), member));
            slot.map_or(0, |slot| slot.schema.property_count()) + of_members.sum::<usize>()
        }
        Value::Array(items) => items.iter().map(|item| work_of(slot.map(Slot::item), item)).sum(),
        Value::String(text) => text.len() / 20,
        _ => 0,
    };
    10 + inside
}

/// `value` with a little more in it: an object with another member, or a string with an odd ending.
fn extensions(slot: Slot<'_>, value: &Value) -> Vec<Value> {
    let Value::Object(members) = value else {
        return Vec::from_iter(value.as_str().map(|text| format!("{text}{}", texts::ODD).into()));
    };
    let properties = slot.schema.properties().map(|(name, _)| name).filter(|name| !members.contains_key(*name));
    let keys = ODD_KEYS.into_iter().filter(|_| slot.schema.values().is_some());
    let with = |name: &str| Some(edit::with(value, &FieldPath::root().field(name), nth_value(slot.field(name)?, 0)));
    properties.take(MAX_ADDED_MEMBERS).chain(keys).filter_map(with).collect()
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
            let slot = sketch.fields[position].slot;
            let schema = slot.schema;
            let mut values = candidates(schema).into_iter();
            let hints = sketch.hints.iter().map(stored).filter(|it| JsonKinds::typed(schema).meets(JsonKinds::of(it)));
            let mut all: Vec<Value> = values.by_ref().take(2).collect();
            let longer = all.first().map(|plainest| extensions(slot, plainest)).unwrap_or_default();
            all.extend(hints.chain(longer).chain(values));
            let mut options: Vec<Choice> = all.into_iter().map(Choice::Value).collect();
            if JsonKinds::typed(schema).meets(JsonKinds::OBJECT | JsonKinds::ARRAY) {
                options.insert(0, Choice::Present);
            }
            options.insert(options.len().min(2), Choice::Absent);
            (position, options)
        };
        let varied = (0..sketch.fields.len()).filter(|position| sketch.may_vary(*position)).take(MAX_VARIED);
        Self { sketch, first, options: varied.map(options_at).collect() }
    }

    /// Choices that differ in one field: from the solver's, and from those with every absent field given a plain value.
    fn one_at_a_time(&self) -> impl Iterator<Item = Vec<Choice>> {
        let mut full = self.first.clone();
        for (position, options) in self.options.iter().filter(|(position, _)| self.first[*position] == Choice::Absent) {
            self.sketch.choose(&mut full, *position, options[0].clone());
        }
        let mut starts = vec![full.clone(), self.first.clone()];
        starts.dedup();

        let ranks = 0..self.options.iter().map(|(_, options)| options.len()).max().unwrap_or(0);
        let changes = ranks.flat_map(|rank| {
            self.options.iter().filter_map(move |(position, options)| Some((*position, options.get(rank)?)))
        });
        let changed = changes.flat_map(move |(position, option)| {
            starts.clone().into_iter().map(move |mut choices| {
                self.sketch.choose(&mut choices, position, option.clone());
                choices
            })
        });
        [full].into_iter().chain(changed)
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
