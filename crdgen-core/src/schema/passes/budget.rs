//! What the rules that we add may cost. The server refuses a CRD whose rules it estimates too dear, so a rule of ours
//! that might not fit is left out. The figures here are upper bounds of the server's.

use crate::crd::limits;
use crate::schema::shape::JsonKind;
use crate::schema::tree::{Placement, TreeNode};

/// Our share of what the server allows a whole schema. The rest is for the author's rules.
const OWN_LIMIT: u64 = limits::CEL_SCHEMA_ESTIMATE / 5 * 2;
/// What one round of `all` costs before its test.
const ROUND: u64 = 3;

/// What is left of our share.
pub struct Budget(u64);

impl Default for Budget {
    fn default() -> Self {
        Self(OWN_LIMIT)
    }
}

impl Budget {
    /// Pays for rules on a list or object at `place`, given the cost of running each once. It pays for all or for none.
    pub fn spend(&mut self, place: &Placement, costs: &[u64]) -> bool {
        // The shortest list or object is two bytes, and a comma follows.
        let copies = place.copies().unwrap_or(limits::REQUEST_BYTES as u64 / 3);
        let costs = costs.iter().map(|cost| cost.saturating_mul(copies));
        let total = costs.clone().fold(0, u64::saturating_add);
        let fits =
            !place.under_typeless && total <= self.0 && costs.max().unwrap_or(0) <= limits::CEL_EXPRESSION_ESTIMATE;
        if fits {
            self.0 -= total;
        }
        fits
    }
}

/// The cost of `self.all(k, test)` on the map `node`, given the cost of the test.
pub fn over_keys(node: &TreeNode, test: u64) -> u64 {
    // The shortest entry has six bytes around a one-digit value.
    let entries = node
        .shape
        .hull(JsonKind::Object)
        .max
        .and_then(|max| max.value.as_u64())
        .unwrap_or(limits::REQUEST_BYTES as u64 / 7);
    entries.saturating_mul(ROUND + test).saturating_add(2)
}
