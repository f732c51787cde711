//! The size that decides whether client-side `kubectl apply` can install a CRD.

use serde_json::{Map, Number, Value};

use super::{Crd, Located, SchemaPath};

/// The most that the server allows for all of an object's annotations, keys included.
pub const APPLY_LIMIT: usize = 262_144;

/// The annotation in which kubectl keeps a copy of the whole object.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// How many bytes Go's JSON encoder adds to each byte of a string. Most of a CRD is looked up here.
static ESCAPE_GROWTH: [u8; 256] = {
    let (mut growth, mut byte) = ([0; 256], 0);
    while byte < 0x80 {
        growth[byte as usize] = match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 1,
            b'<' | b'>' | b'&' => 5,
            _ if byte < 0x20 => 5,
            _ => 0,
        };
        byte += 1;
    }
    growth
};

/// How far [`heaviest_fields`] follows a field's weight down.
const DEEPEST_FIELD: usize = 8;

/// The bytes that the server holds against [`APPLY_LIMIT`] when `object` is applied client-side: kubectl's copy of
/// it, and its own annotations once more.
///
/// ```
/// use crdgen_core::crd::size::apply_bytes;
///
/// // 48 for the key, 31 for {"metadata":{"annotations":{}}} and 1 for the line end.
/// assert_eq!(apply_bytes(&serde_json::json!({"metadata": {}})), 80);
/// ```
pub fn apply_bytes(object: &Value) -> usize {
    let mut metadata = object["metadata"].as_object().cloned().unwrap_or_default();
    let mut annotations = object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    annotations.remove(LAST_APPLIED);
    let own: usize = annotations.iter().map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum();
    // kubectl clears the namespace of a cluster-wide object, and always writes the annotations.
    metadata.remove("namespace");
    metadata.insert("annotations".to_owned(), annotations.into());

    let others = object.as_object().into_iter().flatten().filter(|(name, _)| *name != "metadata");
    let copy = object_bytes(others.chain(&Map::from_iter([("metadata".to_owned(), metadata.into())])));
    LAST_APPLIED.len() + copy + "\n".len() + own
}

/// The length of `value` as Go's JSON encoder writes it.
pub fn json_bytes(value: &Value) -> usize {
    match value {
        Value::Null | Value::Bool(true) => 4,
        Value::Bool(false) => 5,
        Value::Number(number) => number_bytes(number),
        Value::String(text) => string_bytes(text),
        Value::Array(items) => bracketed(items.iter().map(json_bytes)),
        Value::Object(members) => object_bytes(members.iter()),
    }
}

/// The length of `text` as Go's JSON encoder writes it, with its quotes.
pub fn string_bytes(text: &str) -> usize {
    let growth = |bytes: &[u8]| bytes.iter().map(|byte| usize::from(ESCAPE_GROWTH[usize::from(*byte)])).sum::<usize>();
    // The compiler tests a whole block at once, and most have nothing to escape.
    let is_special =
        |byte: u8| (byte < 0x20) | (byte == b'"') | (byte == b'&') | (byte == b'<') | (byte == b'>') | (byte == b'\\');
    let (blocks, rest) = text.as_bytes().as_chunks::<16>();
    let special = blocks.iter().filter(|block| block.iter().fold(false, |found, byte| found | is_special(*byte)));
    let escapes = special.map(|block| growth(block)).sum::<usize>() + growth(rest);
    let separators = if text.is_ascii() { 0 } else { text.matches(['\u{2028}', '\u{2029}']).count() };
    text.len() + 2 + escapes + 3 * separators
}

/// Up to `count` fields of `crd`'s schemas that weigh most, with about their bytes, heaviest first. Where one field holds
/// nearly all of its parent, the field is named instead.
pub fn heaviest_fields(crd: &Value, count: usize) -> Vec<(SchemaPath, usize)> {
    let tops = Crd::new(crd).root_schemas().flat_map(|root| weighed_fields(&root));
    let mut fields: Vec<(Located<'_>, usize)> = Vec::new();
    for (top, bytes) in tops {
        let inner = weighed_fields(&top);
        if inner.iter().map(|(_, bytes)| bytes).sum::<usize>() * 2 > bytes {
            fields.extend(inner);
        } else {
            fields.push((top, bytes));
        }
    }
    fields.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
    let mut heaviest: Vec<(SchemaPath, usize)> = fields.into_iter().take(count).map(innermost).collect();
    heaviest.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
    heaviest
}

fn innermost((mut field, mut bytes): (Located<'_>, usize)) -> (SchemaPath, usize) {
    for _ in 0..DEEPEST_FIELD {
        let Some(inner) = weighed_fields(&field).into_iter().find(|(_, inner)| inner * 10 > bytes * 9) else { break };
        (field, bytes) = inner;
    }
    (field.path, bytes)
}

fn weighed_fields<'a>(schema: &Located<'a>) -> Vec<(Located<'a>, usize)> {
    let fields = schema.subschemas().into_iter().filter(|(edge, _)| !edge.is_junctor());
    fields.map(|(_, field)| (field.clone(), rough_bytes(field.value))).collect()
}

/// About [`json_bytes`], without reading any text for its escapes.
fn rough_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => bracketed(items.iter().map(rough_bytes)),
        Value::Object(members) => bracketed(members.iter().map(|(name, member)| name.len() + 3 + rough_bytes(member))),
        scalar => json_bytes(scalar),
    }
}

fn object_bytes<'a>(members: impl Iterator<Item = (&'a String, &'a Value)>) -> usize {
    bracketed(members.map(|(name, value)| string_bytes(name) + 1 + json_bytes(value)))
}

/// Two brackets, and a comma between parts.
fn bracketed(parts: impl Iterator<Item = usize>) -> usize {
    1 + parts.map(|bytes| bytes + 1).sum::<usize>().max(1)
}

/// kubectl holds a number that is not an int64 as a double. Go gives only extreme ones an exponent, and signs it.
fn number_bytes(number: &Number) -> usize {
    match number.as_f64().filter(|_| !number.is_i64()) {
        None => number.to_string().len(),
        Some(float) if float == 0.0 || (1e-6..1e21).contains(&float.abs()) => float.to_string().len(),
        Some(float) => format!("{float:e}").len() + usize::from(float.abs() >= 1.0),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn counts_what_go_writes() {
        let value = json!({"a": [1.0, 1e21, 1e-7, u64::MAX, null, false], "<": "é\n\u{2028}\u{1}", "c": {}, "d": []});
        let go = r#"{"a":[1,1e+21,1e-7,18446744073709552000,null,false],"\u003c":"é\n\u2028\u0001","c":{},"d":[]}"#;
        assert_eq!(json_bytes(&value), go.len());
    }

    #[test]
    fn a_character_costs_the_same_wherever_it_stands() {
        for character in (0..0x80).filter_map(char::from_u32) {
            let alone = string_bytes(&character.to_string());
            for before in [0, 15, 16, 33] {
                let text = format!("{}{character}{}", "a".repeat(before), "a".repeat(40 - before));
                assert_eq!(string_bytes(&text), alone + 40, "{text:?}");
            }
        }
    }

    #[test]
    fn own_annotations_count_twice_and_an_old_copy_not_at_all() {
        let bare = apply_bytes(&json!({"metadata": {}}));
        let annotated = json!({"metadata": {"annotations": {"k": "<", LAST_APPLIED: "old"}}});
        assert_eq!(apply_bytes(&annotated) - bare, r#""k":"\u003c""#.len() + "k<".len());
    }

    #[test]
    fn names_the_field_that_holds_the_weight() {
        let text = |bytes: usize| json!({"description": "x".repeat(bytes)});
        let spec = json!({"properties": {"job": {"properties": {"pod": text(9000)}}, "b": text(500), "c": text(1)}});
        let crd = json!({"spec": {"versions": [{"schema": {"openAPIV3Schema": {"properties": {"spec": spec}}}}]}});
        let fields: Vec<String> = heaviest_fields(&crd, 2).iter().map(|(path, _)| path.field().to_string()).collect();
        assert_eq!(fields, ["spec.job.pod", "spec.b"]);
    }
}
