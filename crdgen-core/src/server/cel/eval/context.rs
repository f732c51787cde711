//! Two counts of what evaluation uses: the server's cost, which decides a verdict, and our own work, which keeps
//! time and memory bounded where the server's cost would not.

use super::Failure;
use crate::crd::KubeVersion;
use crate::crd::limits::CEL_EXPRESSION_RUN;

/// Work is counted roughly in bytes read. One operation, or one element, counts as this many.
pub(super) const STEP: u64 = 16;
/// A byte that is allocated counts as this many.
const ALLOCATION: u64 = 8;

/// The server that rules run on, and what they have used.
pub(in crate::server::cel) struct Context {
    pub version: KubeVersion,
    /// The server's cost of the current run.
    pub cost: u64,
    /// The work that all further runs may do.
    pub work_left: u64,
}

impl Context {
    pub fn new(version: KubeVersion, work: u64) -> Self {
        Self { version, cost: 0, work_left: work }
    }

    pub(super) fn start_run(&mut self) {
        self.cost = 0;
    }

    pub(super) fn charge(&mut self, cost: u64) -> Result<(), Failure> {
        self.cost = self.cost.saturating_add(cost);
        if self.cost > CEL_EXPRESSION_RUN { Err(Failure::TooCostly) } else { Ok(()) }
    }

    pub(super) fn work(&mut self, amount: u64) -> Result<(), Failure> {
        self.work_left = self.work_left.saturating_sub(amount);
        if self.work_left == 0 { Err(Failure::GaveUp) } else { Ok(()) }
    }

    pub(super) fn read(&mut self, bytes: usize) -> Result<(), Failure> {
        self.work(bytes as u64)
    }

    /// Counts memory before it is taken.
    pub(super) fn allocate(&mut self, bytes: usize) -> Result<(), Failure> {
        self.work((bytes as u64).saturating_mul(ALLOCATION))
    }

    pub(super) fn allocate_values(&mut self, count: usize) -> Result<(), Failure> {
        self.allocate(count.saturating_mul(size_of::<super::Val<'_>>()))
    }
}
