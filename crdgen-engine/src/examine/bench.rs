//! The server and the type, side by side.

use anyhow::Result;
use serde_json::Value;

use super::compare::holds_null;
use super::trial::Trial;
use super::{Failure, Reading, RustType};
use crate::sample::Sampler;

/// The most resources that the search shows one type.
const MAX_READINGS: usize = 40_000;
/// Each hang costs seconds, so the search ends after this many.
const MAX_HANGS: usize = 2;

pub(super) struct Bench<'a> {
    /// Writes as most clients do: the server prunes unknown fields, and drops the nulls that it cannot keep.
    pub sampler: Sampler<'a>,
    /// Writes by server-side apply.
    applier: Sampler<'a>,
    /// When the CRD under test is a released one: today's, through which the type sees what that one stored.
    today: Option<Sampler<'a>>,
    rust_type: &'a mut dyn RustType,
    readings: usize,
    hangs: usize,
}

impl<'a> Bench<'a> {
    pub fn new(
        sampler: Sampler<'a>,
        applier: Sampler<'a>,
        rust_type: &'a mut dyn RustType,
        today: Option<Sampler<'a>>,
    ) -> Self {
        Self { sampler, applier, today, rust_type, readings: 0, hangs: 0 }
    }

    /// Whether the CRD under test is a released one, of which only the stored objects matter.
    pub fn is_released(&self) -> bool {
        self.today.is_some()
    }

    /// Whether the CRD under test is a released one, and today's would store `resource` too.
    pub fn is_still_stored(&self, resource: &Value) -> bool {
        self.today.is_some_and(|today| today.store(&today.relabel(resource)).is_some())
    }

    /// Whether the search has used up its work.
    pub fn is_spent(&self) -> bool {
        self.readings >= MAX_READINGS || self.hangs >= MAX_HANGS
    }

    /// How many resources the type has been shown.
    pub fn readings(&self) -> usize {
        self.readings
    }

    /// What the type makes of each resource. After a hang, the rest get no reading.
    pub fn read(&mut self, resources: &[Value]) -> Result<Vec<Reading>> {
        if resources.is_empty() || self.hangs >= MAX_HANGS {
            return Ok(Vec::new());
        }
        let readings = match &self.today {
            None => self.rust_type.read_until_hang(resources)?,
            Some(today) => {
                let served = resources.iter().map(|resource| today.serve(resource));
                self.rust_type.read_until_hang(&served.collect::<Vec<Value>>())?
            }
        };
        self.readings += readings.len();
        if readings.last().and_then(Reading::unreadable).is_some_and(|last| last.failure == Failure::Hang) {
            self.hangs += 1;
        }
        Ok(readings)
    }

    /// What the type makes of one resource.
    pub fn read_one(&mut self, resource: &Value) -> Result<Option<Reading>> {
        Ok(self.read(std::slice::from_ref(resource))?.pop())
    }

    /// Passes each resource through the server and the type. After a hang, the rest get no trial.
    pub fn try_all(&mut self, resources: Vec<Value>) -> Result<Vec<Trial>> {
        let readings = self.read(&resources)?;
        let mut trials = Vec::new();
        for (sent, meant) in resources.into_iter().zip(readings) {
            // Applying differs from creating only in what becomes of a null.
            let applied = holds_null(&sent).then(|| self.applier.admit(&sent));
            trials.push(Trial { created: self.sampler.admit(&sent), applied, sent, meant, reread: None });
        }
        let mut altered: Vec<&mut Trial> = trials.iter_mut().filter(|trial| trial.is_altered()).collect();
        let stored: Vec<Value> = altered.iter().filter_map(|trial| trial.stored().cloned()).collect();
        for (trial, reading) in altered.iter_mut().zip(self.read(&stored)?) {
            trial.reread = Some(reading);
        }
        Ok(trials)
    }

    /// The trial of one resource.
    pub fn try_one(&mut self, resource: &Value) -> Result<Option<Trial>> {
        Ok(self.try_all(vec![resource.clone()])?.pop())
    }
}
