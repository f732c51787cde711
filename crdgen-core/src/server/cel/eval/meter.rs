//! Two counts of what evaluation uses: the server's cost, which decides a verdict, and our own work, which keeps
//! time and memory bounded where the server's cost would not.

use std::collections::HashSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use cel::ExecutionError;
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;

use super::Failure;

const RULE_COST: u64 = 1_000_000;
const SCHEMA_COST: u64 = 10_000_000;

/// Work is counted roughly in bytes read or copied. A step or a value counts as this many.
pub(super) const UNIT: u64 = 16;
const WORK: u64 = 64 << 20;

/// How many compiled patterns `server::regex` keeps.
const KEPT_PATTERNS: usize = 64;

#[derive(Default)]
pub(super) struct Meter {
    rule_cost: AtomicU64,
    total_cost: AtomicU64,
    work: AtomicU64,
    patterns: Mutex<HashSet<String>>,
}

fn add(count: &AtomicU64, amount: u64, limit: u64) -> Result<(), ExecutionError> {
    let total = count.load(Relaxed).saturating_add(amount);
    count.store(total, Relaxed);
    if total > limit { Err(ExecutionError::Interrupted) } else { Ok(()) }
}

impl Meter {
    pub fn start_schema(&self) {
        self.total_cost.store(0, Relaxed);
    }

    pub fn start_rule(&self) {
        self.rule_cost.store(0, Relaxed);
    }

    pub fn cost(&self, amount: u64) -> Result<(), ExecutionError> {
        add(&self.rule_cost, amount, RULE_COST)?;
        add(&self.total_cost, amount, SCHEMA_COST)
    }

    pub fn work(&self, amount: u64) -> Result<(), ExecutionError> {
        add(&self.work, amount, WORK)
    }

    /// Counts the work of compiling a pattern, which counted repetitions multiply.
    pub fn pattern(&self, pattern: &str) -> Result<(), ExecutionError> {
        let mut patterns = self.patterns.lock().unwrap_or_else(PoisonError::into_inner);
        if !patterns.insert(pattern.to_owned()) && patterns.len() <= KEPT_PATTERNS {
            return Ok(());
        }
        self.work(20_000 + 100 * pattern.len() as u64 + 100_000 * pattern.matches('{').count() as u64)
    }

    pub fn why_stopped(&self) -> Failure {
        if self.rule_cost.load(Relaxed) > RULE_COST || self.total_cost.load(Relaxed) > SCHEMA_COST {
            Failure::TooCostly
        } else if self.work.load(Relaxed) > WORK {
            Failure::GaveUp
        } else {
            Failure::Unsupported
        }
    }
}

/// The work of copying or comparing a value.
pub(super) fn weight(value: &dyn Val) -> u64 {
    UNIT + if let Some(text) = value.downcast_ref::<CelString>() {
        text.inner().len() as u64
    } else if let Some(bytes) = value.downcast_ref::<CelBytes>() {
        bytes.inner().len() as u64
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|element| weight(&**element)).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().map(|(key, value)| 2 * UNIT + weight(key.inner()) + weight(&**value)).sum()
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::inner).map_or(0, weight)
    }
}
