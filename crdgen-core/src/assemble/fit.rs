//! Shortens descriptions until a CRD is small enough to install. Nothing else about the schema changes.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::Value;

use super::Descriptions;
use crate::crd::size::{APPLY_LIMIT, apply_bytes, string_bytes};
use crate::crd::{Crd, Edge, Origin, SchemaNode, SchemaNodes, SchemaPath};

/// A size that the server can store. etcd takes about 1.5 MiB; this much is known to pass.
const STORE_LIMIT: usize = 1400 * 1024;

/// Bytes left free, if trimming can free them, for the labels and annotations that Helm or kustomize add.
const HEADROOM: usize = 2048;

/// What a description costs besides its text.
const KEY_BYTES: usize = r#""description":,"#.len();

/// Words whose full stop ends no sentence.
const ABBREVIATIONS: [&str; 7] = ["e.g", "E.g", "i.e", "I.e", "eg", "etc", "vs"];

struct Description<'a> {
    /// Of the schema that has it.
    path: SchemaPath,
    depth: usize,
    builtin: bool,
    original: &'a str,
    kept: &'a str,
}

/// Leaves out the descriptions that are not `wanted`, and trims the rest if `crd` is too large. Says what was trimmed for
/// its size. `origins` has one entry a version.
///
/// A CRD that client-side `kubectl apply` can take is made to fit that. One that is too large even with no descriptions
/// loses those of Kubernetes' types, which are most of its size, so that Helm can store it.
pub fn fit(crd: &mut Value, origins: &[&[Origin]], wanted: Descriptions) -> Option<String> {
    let whole = apply_bytes(crd);
    if whole <= APPLY_LIMIT && wanted == Descriptions::Fit {
        return None;
    }
    let mut all = descriptions(crd, origins);
    let bare = whole.saturating_sub(all.iter().map(|description| cost(description.original)).sum());
    let is_unwanted = |description: &Description<'_>| match wanted {
        Descriptions::Fit => false,
        Descriptions::Own => description.builtin,
        Descriptions::None => true,
    };
    let unwanted: Vec<SchemaPath> = all.extract_if(.., |it| is_unwanted(it)).map(|it| it.path).collect();

    let purpose = if bare <= APPLY_LIMIT {
        trim(&mut all, APPLY_LIMIT - bare);
        "to fit client-side `kubectl apply`"
    } else {
        all.iter_mut().filter(|description| description.builtin).for_each(|description| description.kept = "");
        if let Some(room) = STORE_LIMIT.checked_sub(bare) {
            trim(&mut all, room);
        }
        "to stay within what the server can store"
    };

    all.retain(|description| description.kept != description.original);
    let builtin = all.iter().filter(|description| description.builtin).count();
    let own = all.len() - builtin;
    let trimmed: Vec<(SchemaPath, String)> = all.into_iter().map(|it| (it.path, it.kept.to_owned())).collect();
    for (path, kept) in trimmed.into_iter().chain(unwanted.into_iter().map(|path| (path, String::new()))) {
        let Some(Value::Object(keywords)) = path.find_mut(crd) else { continue };
        if kept.is_empty() {
            keywords.remove("description");
        } else {
            keywords.insert("description".into(), kept.into());
        }
    }
    (builtin + own > 0).then(|| {
        format!("descriptions were shortened or left out {purpose}: {builtin} in Kubernetes types and {own} in yours")
    })
}

/// Shortens `descriptions`, if they take more than `room` bytes.
///
/// Built-in types are cut to first sentences and then lose those, before the author's words are touched in the same two
/// steps. Each step goes from the deepest fields up, and stops once the rest fits.
fn trim(descriptions: &mut [Description<'_>], room: usize) {
    let mut size: usize = descriptions.iter().map(|description| cost(description.kept)).sum();
    if size <= room {
        return;
    }
    let target = room.checked_sub(HEADROOM).unwrap_or(room);
    descriptions.sort_by_key(|description| Reverse(description.depth));
    for builtin in [true, false] {
        for shorten in [first_sentence, |_| ""] as [fn(&str) -> &str; 2] {
            for description in descriptions.iter_mut().filter(|description| description.builtin == builtin) {
                if size > target {
                    let shorter = shorten(description.kept);
                    size -= cost(description.kept) - cost(shorter);
                    description.kept = shorter;
                }
            }
        }
    }
}

fn descriptions<'a>(crd: &'a Value, origins: &[&[Origin]]) -> Vec<Description<'a>> {
    let mut is_builtin: HashMap<SchemaPath, bool> = HashMap::new();
    for (index, origins) in origins.iter().enumerate() {
        for origin in *origins {
            // Where the author's type flattens a built-in one, the fields of both count as the author's.
            *is_builtin.entry(SchemaPath::of_root_schema(index).join(&origin.path)).or_insert(true) &= origin.builtin;
        }
    }
    // A field's description is written where the field is declared, not by the field's type.
    let written_by_kubernetes = |schema: &SchemaNode<'_>| {
        let own_type = (!matches!(schema.edge, Edge::Property(_))).then_some(schema);
        own_type.into_iter().chain(schema.ancestors()).find_map(|holder| is_builtin.get(&holder.path)) == Some(&true)
    };
    let schemas = SchemaNodes::new(Crd::new(crd).root_schemas());
    // A schema with nothing else would not give up a comma with its description.
    let described =
        schemas.with("description").filter(|schema| schema.value.as_object().is_some_and(|it| it.len() > 1));
    described
        .filter_map(|schema| {
            let original = schema.description()?;
            let builtin = written_by_kubernetes(schema);
            Some(Description { path: schema.path.clone(), depth: schema.depth, builtin, original, kept: original })
        })
        .collect()
}

fn cost(description: &str) -> usize {
    if description.is_empty() { 0 } else { KEY_BYTES + string_bytes(description) }
}

fn first_sentence(text: &str) -> &str {
    let paragraph = text.split("\n\n").next().unwrap_or(text).trim_end();
    let ends_sentence = |stop: &usize| {
        let word = paragraph[..*stop].rsplit([' ', '\n', '(']).next().unwrap_or_default();
        !ABBREVIATIONS.contains(&word)
    };
    let stops = paragraph.match_indices('.').map(|(stop, _)| stop);
    let mut before_space = stops.filter(|stop| paragraph[stop + 1..].starts_with(char::is_whitespace));
    before_space.find(ends_sentence).map_or(paragraph, |stop| &paragraph[..=stop])
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::*;
    use crate::crd::walk_mut;

    fn text(bytes: usize) -> String {
        format!("First. {}", "<".repeat(bytes / 6))
    }

    fn field(bytes: usize, properties: Value) -> Value {
        json!({"type": "object", "description": text(bytes), "properties": properties})
    }

    fn crd(properties: Value) -> Value {
        let schema = json!({"type": "object", "properties": properties});
        json!({"metadata": {}, "spec": {"versions": [{"schema": {"openAPIV3Schema": schema}}]}})
    }

    /// Fits a CRD whose `pod` is a built-in type.
    fn fitted(properties: Value) -> (Value, Option<String>) {
        fitted_as(properties, Descriptions::Fit)
    }

    fn fitted_as(properties: Value, wanted: Descriptions) -> (Value, Option<String>) {
        let mut crd = crd(properties);
        let pod =
            Origin { path: SchemaPath::root().descend(&["properties", "pod"]), type_name: "Pod".into(), builtin: true };
        let note = fit(&mut crd, &[&[pod]], wanted);
        (crd, note)
    }

    #[test]
    fn the_deepest_built_in_text_goes_first() {
        let with_deepest = |deepest: Value| {
            json!({
                "own": field(10_000, json!({"a": field(10_000, json!({"b": field(10_000, json!({}))}))})),
                "pod": field(10_000, json!({"spec": field(150_000, json!({"deep": deepest}))})),
            })
        };
        let (trimmed, note) = fitted(with_deepest(field(150_000, json!({}))));
        assert_eq!(trimmed, crd(with_deepest(json!({"type": "object", "description": "First.", "properties": {}}))));
        assert!(note.unwrap().ends_with("1 in Kubernetes types and 0 in yours"));
    }

    #[test]
    fn the_authors_words_go_once_the_built_in_ones_are_gone() {
        let (trimmed, _) = fitted(json!({"pod": field(300_000, json!({"spec": field(60, json!({}))}))}));
        let pod = &SchemaPath::of_root_schema(0).find(&trimmed).unwrap()["properties"]["pod"];
        assert_eq!(pod["description"], "First.");
        assert_eq!(pod["properties"]["spec"].get("description"), None);
    }

    #[test]
    fn a_crd_that_cannot_be_applied_anyway_keeps_only_the_authors_words() {
        let with = |inner| json!({"a": {"pattern": "x".repeat(APPLY_LIMIT)}, "pod": field(60, json!({"spec": inner}))});
        let (trimmed, note) = fitted(with(field(60, json!({}))));
        assert_eq!(trimmed, crd(with(json!({"type": "object", "properties": {}}))));
        assert!(note.unwrap().ends_with("1 in Kubernetes types and 0 in yours"));
    }

    #[test]
    fn unwanted_text_goes_without_a_note() {
        let described = json!({"pod": field(60, json!({"spec": field(60, json!({}))}))});
        let inner = json!({"spec": {"type": "object", "properties": {}}});
        let own = crd(json!({"pod": field(60, inner.clone())}));
        assert_eq!(fitted_as(described.clone(), Descriptions::Own), (own, None));
        let none = crd(json!({"pod": {"type": "object", "properties": inner}}));
        assert_eq!(fitted_as(described, Descriptions::None), (none, None));
    }

    #[test]
    fn text_stays_when_losing_it_would_not_help() {
        let too_large = |bytes| json!({"a": {"pattern": "x".repeat(APPLY_LIMIT)}, "b": field(bytes, json!({}))});
        assert_eq!(fitted(too_large(9000)), (crd(too_large(9000)), None));
        assert!(fitted(too_large(2_000_000)).1.unwrap().contains("the server can store"));
    }

    #[test]
    fn a_random_crd_fits_with_little_to_spare_and_only_descriptions_changed() {
        fn tree(random: &mut fastrand::Rng, depth: usize) -> Value {
            let names = ["pod", "a", "b", "c"].into_iter().filter(|_| depth > 0);
            let fields = names.map(|name| (name.to_owned(), field(random.usize(..4000), tree(random, depth - 1))));
            fields.collect::<Map<_, _>>().into()
        }
        let undescribed = |mut crd: Value| {
            let schema = SchemaPath::of_root_schema(0).find_mut(&mut crd).unwrap();
            walk_mut(schema, &SchemaPath::root(), &mut |keywords, _| drop(keywords.remove("description")));
            crd
        };
        for seed in 0..5 {
            let properties = tree(&mut fastrand::Rng::with_seed(seed), 4);
            let (trimmed, _) = fitted(properties.clone());
            let spare = APPLY_LIMIT - apply_bytes(&trimmed);
            assert!((HEADROOM..HEADROOM + 4100).contains(&spare), "seed {seed}: {spare}");
            assert_eq!(undescribed(trimmed), undescribed(crd(properties)));
        }
    }

    #[test]
    fn finds_the_first_sentence() {
        assert_eq!(first_sentence("A port (e.g. 8.0) to use. More."), "A port (e.g. 8.0) to use.");
        assert_eq!(first_sentence("No stop\n\nSecond paragraph. More."), "No stop");
        assert_eq!(first_sentence("é."), "é.");
    }
}
