//! crdgen's own bounds on the work that the rules of one file may take to check.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The steps of compiling that a file may take, beyond those that the length of its expressions grants.
const SPARE_STEPS: u64 = 10_000_000;
const STEPS_FOR_A_BYTE: u64 = 50;
/// The work of running rules on defaults.
const WORK: u64 = 1 << 28;
/// The same for the resources that are made up in search of an example.
const SEARCH_WORK: u64 = 1 << 27;
/// Advice on cost takes dozens of estimates, so only this many expressions get it.
const ADVISED: u64 = 100;

/// How much work is left for checking rules. The CRDs of one file share one, so that many costly rules end as soon as a
/// few do.
#[derive(Debug)]
pub struct Allowance {
    steps: AtomicU64,
    work: AtomicU64,
    search_work: AtomicU64,
    advised: AtomicU64,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { steps: SPARE_STEPS.into(), work: WORK.into(), search_work: SEARCH_WORK.into(), advised: ADVISED.into() }
    }
}

impl Allowance {
    pub(super) fn may_compile(&self) -> bool {
        self.steps.load(Relaxed) > 0
    }

    /// Counts the steps that one compilation of `text` took.
    pub(super) fn spend_steps(&self, steps: usize, text: &str) {
        spend(&self.steps, (steps as u64).saturating_sub(STEPS_FOR_A_BYTE * text.len() as u64));
    }

    pub(super) fn work_left(&self) -> u64 {
        self.work.load(Relaxed)
    }

    pub(super) fn spend_work(&self, work: u64) {
        spend(&self.work, work);
    }

    pub(super) fn search_work_left(&self) -> u64 {
        self.search_work.load(Relaxed)
    }

    pub(super) fn spend_search_work(&self, work: u64) {
        spend(&self.search_work, work);
    }

    /// Whether one more expression gets advice, which this counts.
    pub(super) fn take_advice(&self) -> bool {
        spend(&self.advised, 1) > 0
    }
}

/// Returns what there was before.
fn spend(left: &AtomicU64, amount: u64) -> u64 {
    let (Ok(before) | Err(before)) = left.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(amount)));
    before
}
