//! How server-side apply merges the lists and maps of the built-in Kubernetes types.
//!
//! k8s-openapi's schemas carry no list or map markers, but their ids are Kubernetes' own, so a table made from its
//! OpenAPI definitions supplies them. `scripts/builtin-markers` writes `markers.tsv`.
//!
//! The table says what the server publishes, and a CRD is held to stricter rules: a few list markers are on fields that
//! are no lists, and a few keys are neither required nor defaulted. Check a marker against the schema that it goes on.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// A marker on a built-in type or on one of its fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// The field that has the marker, or `None` for the type itself.
    pub field: Option<&'static str>,
    /// How the value merges.
    pub merge: Merge,
}

/// A value of `x-kubernetes-list-type` or `x-kubernetes-map-type`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Merge {
    /// `list-type: atomic`.
    AtomicList,
    /// `list-type: set`.
    Set,
    /// `list-type: map`, with its `list-map-keys`.
    Keyed(Vec<Key>),
    /// `map-type: atomic`.
    AtomicMap,
    /// `map-type: granular`.
    GranularMap,
}

/// One key of a keyed list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// The field of an item.
    pub name: &'static str,
    /// What the server fills in when an item leaves the field out.
    pub default: Option<&'static str>,
}

const TABLE: &str = include_str!("markers.tsv");

/// Whether `name` is that of a k8s-openapi type.
pub fn is_builtin(name: &str) -> bool {
    name.starts_with("io.k8s.")
}

/// The markers of the type whose schema id is `id`. Any other type has none.
pub fn markers(id: &str) -> &'static [Marker] {
    static BY_ID: LazyLock<HashMap<&str, Vec<Marker>>> = LazyLock::new(|| {
        let mut by_id: HashMap<&str, Vec<Marker>> = HashMap::new();
        for (id, marker) in TABLE.lines().filter_map(parse_row) {
            by_id.entry(id).or_default().push(marker);
        }
        by_id
    });
    BY_ID.get(id).map_or(&[], Vec::as_slice)
}

/// The schema id of each type that has markers, in order.
pub(crate) fn marked_types() -> impl Iterator<Item = &'static str> {
    TABLE.lines().filter_map(parse_row).map(|(id, _)| id).collect::<BTreeSet<_>>().into_iter()
}

fn parse_row(row: &'static str) -> Option<(&'static str, Marker)> {
    let mut words = row.split_whitespace();
    let (id, field) = (words.next()?, words.next()?);
    let merge = match words.next()? {
        "list-atomic" => Merge::AtomicList,
        "list-set" => Merge::Set,
        "list-map" => Merge::Keyed(words.map(parse_key).collect()),
        "map-atomic" => Merge::AtomicMap,
        "map-granular" => Merge::GranularMap,
        _ => return None,
    };
    Some((id, Marker { field: (field != ".").then_some(field), merge }))
}

fn parse_key(word: &'static str) -> Key {
    let (name, default) = word.split_once('=').map_or((word, None), |(name, default)| (name, Some(default)));
    Key { name, default }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_but_the_comments_is_a_marker() {
        for row in TABLE.lines() {
            assert_eq!(parse_row(row).is_none(), row.starts_with('#'), "{row}");
        }
    }

    #[test]
    fn a_type_can_be_marked_as_a_whole() {
        let selector = markers("io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelector");
        assert_eq!(selector[0], Marker { field: None, merge: Merge::AtomicMap });
        assert_eq!(markers("LabelSelector"), []);
    }
}
