//! Makes an example smaller.

use crdgen_core::crd::FieldPath;
use serde_json::Value;

use super::edit;

/// The most smaller resources that are tried.
const MAX_TRIES: usize = 200;

/// `resource` without each member and item that it can spare while `still_shows` holds. It keeps its `apiVersion`,
/// `kind`, `metadata` and `spec`.
pub fn shrink(mut resource: Value, mut still_shows: impl FnMut(&Value) -> bool) -> Value {
    let spec = FieldPath::root().field("spec");
    // Taken from the end, so that removing an item does not renumber those that wait.
    let mut waiting = edit::children(&resource, &FieldPath::root());
    waiting.retain(|field| !edit::is_identity(field));
    for _ in 0..MAX_TRIES {
        let Some(field) = waiting.pop() else { break };
        let smaller = edit::without(&resource, &field);
        if field != spec && still_shows(&smaller) {
            resource = smaller;
        } else {
            waiting.extend(edit::children(&resource, &field));
        }
    }
    resource
}
