//! The server's limits.

/// The largest request body that the server reads.
pub const REQUEST_BYTES: usize = 3 << 20;

/// The largest object that etcd stores, unless it is set up otherwise.
pub const STORED_BYTES: usize = 3 << 19;

/// The longest message that a rule's `messageExpression` may give.
pub const CEL_MESSAGE_BYTES: usize = 5 << 10;

/// The most that the server lets one CEL expression cost, by its estimate when the CRD is created.
pub const CEL_EXPRESSION_ESTIMATE: u64 = 10_000_000;

/// The most that all the CEL of one schema may cost, by that estimate.
pub const CEL_SCHEMA_ESTIMATE: u64 = 100_000_000;

/// The most that one run of one CEL expression may cost.
pub const CEL_EXPRESSION_RUN: u64 = 1_000_000;

/// The most that all the CEL which runs for one request may cost.
pub const CEL_REQUEST_RUN: u64 = 10_000_000;
