//! Filling in defaults.

use serde_json::Value;

use crate::crd::limits::REQUEST_BYTES;
use crate::values::CompiledSchema;

/// What becomes of a null member that is not nullable and has no default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nulls {
    Dropped,
    /// Server-side apply does not decode the request as other writes do, so the null reaches validation.
    Kept,
}

/// Fills in defaults as the server does before it validates. A null where the schema is not nullable takes the default.
///
/// Defaults inside defaulted lists multiply, so it stops once it has added more than a request may hold. It returns
/// whether it got to the end.
pub(super) fn apply_defaults(schema: &CompiledSchema<'_>, value: &mut Value, nulls: Nulls) -> bool {
    let mut added = 0;
    fill(schema, value, nulls, &mut added);
    added <= REQUEST_BYTES
}

fn fill(schema: &CompiledSchema<'_>, value: &mut Value, nulls: Nulls, added: &mut usize) {
    if *added > REQUEST_BYTES {
        return;
    }
    if value.is_null() && !schema.is_nullable {
        *value = default_of(schema, added);
    }
    match (value, &schema.items) {
        (Value::Object(members), _) => {
            for (name, property) in schema.defaulted.iter().map(|position| &schema.properties[*position]) {
                if !members.contains_key(*name) {
                    *added += name.len();
                    members.insert((*name).to_owned(), default_of(property, added));
                }
            }
            members.retain(|name, member| {
                let is_set_scalar = !(member.is_null() || member.is_object() || member.is_array());
                if is_set_scalar {
                    return true;
                }
                let Some(declared) = schema.member(name) else { return true };
                fill(declared, member, nulls, added);
                !member.is_null() || declared.is_nullable || nulls == Nulls::Kept
            });
        }
        (Value::Array(items), Some(item_schema)) => {
            items.iter_mut().for_each(|item| fill(item_schema, item, nulls, added))
        }
        _ => {}
    }
}

fn default_of(schema: &CompiledSchema<'_>, added: &mut usize) -> Value {
    *added += schema.default_bytes;
    schema.default.clone().unwrap_or_default()
}
