//! The other names of fields. Without them the server would prune an older manifest.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::filler::Fillers;
use super::route::{Reached, Route, Siblings};
use super::source::Candidates;
use super::{ALIAS_OF, ALIASES, UNKNOWN, Visit, WRITTEN_ONLY, append, fields, guesses, is_tag, properties};
use crate::crd::{EMBEDDED, items, strings};
use crate::schema::read::definition_name;

const UNSEEN: &str = "the source does not show these fields as serde has them, and serde does not list their names \
                      here, so an alias that a procedural macro invents would be pruned";

/// Each name in a schema that has aliases, with those.
pub type Aliases = BTreeMap<String, BTreeSet<String>>;

pub fn add(schema: &mut Value, visit: &Visit, siblings: &Siblings, structs: &Candidates<'_>, fillers: &Fillers<'_>) {
    if schema["type"] != "object" && schema["type"][0] != "object" {
        return;
    }
    let is_read =
        |field: &Value| !is_tag(field) && [WRITTEN_ONLY, ALIAS_OF].iter().all(|mark| field.get(mark).is_none());
    let read = Vec::from_iter(properties(schema).filter(|(_, field)| is_read(field)).map(|(name, _)| name.clone()));
    let Some(keywords) = schema.as_object_mut().filter(|_| !read.is_empty()) else { return };
    keywords.remove(UNKNOWN);

    let reached = visit.route.reach().filter(|_| !visit.is_branch);
    let listed = reached.filter(|reached| !reached.heard.fields.is_empty() && visit.siblings.is_empty());
    let aliases = match listed {
        Some(reached) => {
            mark_resource(schema, &visit.route, &reached);
            by_identity(reached.heard.fields, &read, |name| reached.field_identity(name))
        }
        None => {
            let mut aliases = from_source(&read, &visit.route, siblings, structs);
            let is_unseen = !fillers.source.is_empty() && may_hide_aliases(schema, visit, structs);
            if is_unseen || structs.types().iter().any(|one| one.may_be_rewritten) {
                for (name, guessed) in guesses::aliases(schema, &read, &visit.route, siblings, structs, fillers) {
                    aliases.entry(name).or_default().extend(guessed);
                }
                schema[UNKNOWN] = UNSEEN.into();
            }
            aliases
        }
    };
    for (name, aliases) in aliases {
        add_to_field(schema, name, aliases);
    }
}

/// The first field along `path` in `schema` that has other names, with one of those.
pub fn other_names(schema: &Value, definitions: &Map<String, Value>, path: &[&str]) -> Option<(String, String)> {
    let mut pending = vec![(schema, path)];
    let mut seen = BTreeSet::new();
    while let Some((schema, path)) = pending.pop() {
        let Some((name, rest)) = path.split_first() else { continue };
        let field = &schema["properties"][name];
        if let Some(other) = field[ALIAS_OF].as_str().or_else(|| strings(&field[ALIASES]).next()) {
            return Some(((*name).to_owned(), other.to_owned()));
        }
        pending.extend(field.is_object().then_some((field, rest)));
        let parts = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|keyword| items(&schema[keyword]));
        let target = schema["$ref"].as_str().and_then(definition_name).filter(|name| seen.insert((name.clone(), path)));
        pending.extend(parts.chain(target.and_then(|name| definitions.get(&name))).map(|part| (part, path)));
    }
    None
}

/// kube's derive hides the `metadata` that its resources need.
fn mark_resource(schema: &mut Value, route: &Route, reached: &Reached<'_>) {
    let has = |name: &str| schema["properties"].get(name).is_some();
    if !route.is_root() && reached.heard.fields.contains(&"metadata") && has("spec") && !has("metadata") {
        schema[EMBEDDED] = true.into();
    }
}

/// Gives each of `all` that `known` lacks to the one name in `known` that serde takes it for.
pub fn by_identity(all: &[&str], known: &[String], identify: impl Fn(&str) -> Option<u64>) -> Aliases {
    let unknown = Vec::from_iter(all.iter().filter(|name| !known.iter().any(|known| known == *name)));
    let mut aliases = Aliases::new();
    if unknown.is_empty() {
        return aliases;
    }
    let identities: Vec<Option<u64>> = known.iter().map(|name| identify(name)).collect();
    for alias in unknown {
        let identity = identify(alias);
        let same = known.iter().zip(&identities).filter(|(_, own)| own.is_some() && **own == identity);
        if let [(name, _)] = same.collect::<Vec<_>>()[..] {
            aliases.entry(name.clone()).or_default().insert((*alias).to_owned());
        }
    }
    aliases
}

/// The aliases in the source that serde reads. Where it cannot be asked, those that are certain.
fn from_source(read: &[String], object: &Route, siblings: &Siblings, structs: &Candidates<'_>) -> Aliases {
    let mut aliases = Aliases::new();
    for name in read {
        let siblings = siblings.without(name);
        let expected = |spelling: &str| {
            let route = object.member(spelling, &siblings);
            route.reach().map(|reached| reached.heard.expected).unwrap_or_default()
        };
        for (alias, is_certain) in structs.aliases(name) {
            let is_alias = match fields::route(object, name, &siblings, structs).reach() {
                // Another variant, or a flattened map, may answer as well.
                Some(own) if is_certain => expected(alias).iter().any(|one| own.heard.expected.contains(one)),
                Some(own) => expected(alias) == own.heard.expected,
                None => is_certain,
            };
            if is_alias && !read.iter().any(|other| other == alias) {
                aliases.entry(name.clone()).or_default().insert(alias.to_owned());
            }
        }
    }
    aliases
}

/// Whether `schema` has fields whose source was not found. serde does not list their names either.
fn may_hide_aliases(schema: &Value, visit: &Visit, structs: &Candidates<'_>) -> bool {
    if !structs.types().is_empty() {
        let has_unknown = properties(schema).any(|(name, field)| !structs.knows(name) && !is_tag(field));
        return has_unknown && structs.types().iter().any(|one| one.may_hide_aliases);
    }
    let is_adjacently_tagged = || visit.route.reach().is_some_and(|own| !own.heard.fields.is_empty());
    let is_map = || visit.route.key().reach().is_some_and(|key| !key.variants().is_empty());
    !visit.is_keyed_variant && !visit.route.is_root() && !is_adjacently_tagged() && !is_map()
}

/// Declares the field under each of its names, and asks for one of them at most.
fn add_to_field(schema: &mut Value, read_name: String, mut others: BTreeSet<String>) {
    let is_declared =
        |name: &String| schema["properties"].get(name).is_some_and(|field| field.get(WRITTEN_ONLY).is_none());
    if schema["properties"][&read_name].get(ALIASES).is_some() || others.iter().any(is_declared) {
        return;
    }
    // With `rename(serialize = ..)`, serde writes one of the aliases.
    let written = others.iter().find(|name| schema["properties"].get(name).is_some()).cloned();
    let name = written.unwrap_or_else(|| read_name.clone());
    others.insert(read_name.clone());
    others.remove(&name);

    let mut field = schema["properties"][&read_name].take();
    for alias in &others {
        schema["properties"][alias] = copy_for_alias(&field, &name);
    }
    mark_aliased(&mut field, &others);
    schema["properties"][&name] = field;

    let required = schema.get_mut("required").and_then(Value::as_array_mut);
    let was_required =
        required.is_some_and(|required| required.extract_if(.., |field| *field == read_name).count() > 0);
    let mut ways: Vec<Value> = std::iter::once(&name).chain(&others).map(|name| json!({"required": [name]})).collect();
    if !was_required {
        ways.push(json!({"not": {"anyOf": ways}}));
    }
    append(schema, "allOf", json!({"oneOf": ways}));
}

/// The schema of `field`, which serde writes as `name`, under another of its names.
pub fn copy_for_alias(field: &Value, name: &str) -> Value {
    let mut copy = field.as_object().cloned().unwrap_or_default();
    for keyword in ["default", "title", ALIASES] {
        copy.remove(keyword);
    }
    copy.insert("description".into(), format!("Another name for `{name}`.").into());
    copy.insert(ALIAS_OF.into(), name.into());
    copy.into()
}

pub fn mark_aliased(field: &mut Value, aliases: &BTreeSet<String>) {
    if !field.is_object() {
        *field = json!({});
    }
    field[ALIASES] = json!(aliases);
}
