//! What schemars leaves out of an enum: the other names or the numbers of its variants, and the content of one that
//! holds any JSON.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::aliases::{Aliases, by_identity, copy_for_alias, mark_aliased};
use super::filler::Fillers;
use super::probe::ODD_NAME;
use super::route::{Reached, Route};
use super::source::{Candidates, is_same};
use super::{ALIAS_OF, VALUE_ALIASES, Visit, properties, tag_name, tag_value};
use crate::crd::items;

/// What `serde_json::Value` says that it expects.
const ANY_JSON: &str = "any valid JSON value";

pub fn correct(schema: &mut Value, visit: &Visit, fillers: &Fillers<'_>) {
    let keyword = ["oneOf", "anyOf"].into_iter().find(|keyword| schema.get(keyword).is_some());
    let branches = keyword.map_or(std::slice::from_ref(&*schema), |keyword| items(&schema[keyword]));
    let tag = keyword.and_then(|_| branches.iter().find_map(tag_name)).map(str::to_owned);
    let names_in = |branch: &Value| match &tag {
        Some(tag) => words(&branch["properties"][tag]),
        None if keyword.is_some() => words(branch).into_iter().chain(key(branch).map(str::to_owned)).collect(),
        None => words(branch),
    };
    let known: Vec<String> = branches.iter().flat_map(names_in).collect();
    // The branches of an enum are corrected with the whole.
    if known.is_empty()
        || schema.get("const").is_some()
        || keyword.is_none() && visit.is_branch && visit.label.is_none()
    {
        return;
    }
    let enums = fillers.source.enums(&known, visit.label.as_deref());
    let siblings = fillers.clone().siblings(&visit.siblings, schema, keyword.map(|keyword| (keyword, 0)));
    let route = tag.as_ref().map_or_else(|| visit.route.clone(), |tag| visit.route.member(tag, &siblings));
    let reached = route.reach();
    if let Some(numbers) = numbers(&known, reached.as_ref(), &enums) {
        return make_numeric(schema, &known, &numbers);
    }
    let aliases = find_aliases(&known, reached.as_ref(), &enums);

    let Some(branches) = keyword.and_then(|keyword| schema[keyword].as_array_mut()) else {
        return aliases.iter().for_each(|(name, aliases)| add_words(schema, name, aliases));
    };
    if let Some(tag) = &tag {
        // A handwritten reader may take the whole as a `Value` first, its tag too.
        let is_read_as_value = reached.as_ref().is_some_and(takes_any_json);
        for branch in branches.iter_mut().filter(|branch| tag_name(branch).is_some()) {
            let siblings = fillers.clone().siblings(&siblings, branch, None);
            let member = visit.route.member(ODD_NAME, &siblings);
            keep_any_content(branch, &if is_read_as_value { member.closed() } else { member }, &enums);
            aliases.iter().for_each(|(name, aliases)| add_words(&mut branch["properties"][tag], name, aliases));
        }
        return;
    }
    for (name, aliases) in &aliases {
        branches.iter_mut().for_each(|branch| add_words(branch, name, aliases));
        add_keys(branches, name, aliases);
    }
}

/// The aliases that `known` lacks. serde pairs the names unless it has buffered them, and then the source does.
fn find_aliases(known: &[String], reached: Option<&Reached<'_>>, enums: &Candidates<'_>) -> Aliases {
    let listed = reached.map(Reached::variants).unwrap_or_default();
    let mut found = by_identity(listed, known, |name| reached?.variant_identity(name));
    let mut add = |name: &String, alias: &str| {
        if !known.iter().chain(found.values().flatten()).any(|taken| taken == alias) {
            found.entry(name.clone()).or_default().insert(alias.to_owned());
        }
    };
    for name in known {
        for (alias, is_certain) in enums.aliases(name) {
            if listed.contains(&alias) || listed.is_empty() && is_certain {
                add(name, alias);
            }
        }
    }
    // A procedural macro's aliases are in no source, and are mostly the same name in another case.
    for alias in listed {
        if let [name] = Vec::from_iter(known.iter().filter(|name| is_same(name, alias)))[..] {
            add(name, alias);
        }
    }
    found
}

/// The numbers of an enum that serde_repr reads, and whose `JsonSchema` was derived as if it read names.
fn numbers(known: &[String], reached: Option<&Reached<'_>>, enums: &Candidates<'_>) -> Option<Vec<i64>> {
    let numbers: Vec<i64> =
        known.iter().map(|name| enums.agreed(name, |variant| variant.number)).collect::<Option<_>>()?;
    reached.is_none_or(|reached| numbers.iter().all(|number| reached.reads(*number))).then_some(numbers)
}

fn make_numeric(schema: &mut Value, names: &[String], numbers: &[i64]) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let meanings: Vec<String> = names.iter().zip(numbers).map(|(name, number)| format!("{number} is {name}")).collect();
    let own = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{own}\n\n{}.", meanings.join(", "));
    keywords.remove("oneOf");
    keywords.insert("description".into(), description.trim_start().into());
    keywords.insert("type".into(), "integer".into());
    keywords.insert("enum".into(), numbers.into());
}

/// An internally tagged variant that wraps a `Value` has the schema of a unit variant. `member` leads into it.
fn keep_any_content(branch: &mut Value, member: &Route, enums: &Candidates<'_>) {
    let has_content =
        ["$ref", "oneOf", "anyOf", "additionalProperties"].iter().any(|keyword| branch.get(keyword).is_some());
    if has_content || properties(branch).count() > 1 {
        return;
    }
    let name = tag_value(branch).unwrap_or_default();
    let wraps_value = match member.reach() {
        // The answer may be that of another variant of an untagged enum.
        Some(_) if enums.knows(name) && !enums.any(name, |variant| variant.wraps_value) && member.is_shared => false,
        Some(reached) => takes_any_json(&reached),
        None => enums.all(name, |variant| variant.wraps_value),
    };
    if wraps_value {
        branch["additionalProperties"] = true.into();
    }
}

fn takes_any_json(reached: &Reached<'_>) -> bool {
    reached.heard.expected.iter().any(|expected| expected == ANY_JSON)
}

/// The strings that `schema` lists.
fn words(schema: &Value) -> Vec<String> {
    let listed = items(&schema["enum"]).iter().chain(schema.get("const"));
    listed.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The key, if `branch` is that of an externally tagged variant.
pub fn key(branch: &Value) -> Option<&str> {
    let is_only_member = |name: &&str| properties(branch).map(|(own, _)| own.as_str()).eq([*name]);
    branch["required"][0].as_str().filter(is_only_member).filter(|_| tag_name(branch).is_none())
}

fn add_words(schema: &mut Value, name: &str, aliases: &BTreeSet<String>) {
    if !words(schema).iter().any(|word| word == name) {
        return;
    }
    if let Some(only) = schema.as_object_mut().and_then(|keywords| keywords.remove("const")) {
        schema["enum"] = json!([only]);
    }
    for alias in aliases {
        super::append(schema, "enum", alias.as_str().into());
        schema[VALUE_ALIASES][alias] = name.into();
    }
}

fn add_keys(branches: &mut Vec<Value>, name: &str, aliases: &BTreeSet<String>) {
    let is_variant = |branch: &Value| key(branch) == Some(name) && branch["properties"][name].get(ALIAS_OF).is_none();
    let Some(position) = branches.iter().position(is_variant) else { return };
    for alias in aliases {
        let mut copy = branches[position].clone();
        copy["properties"] = json!({alias: copy_for_alias(&copy["properties"][name], name)});
        copy["required"] = json!([alias]);
        copy["description"] = format!("Another name for `{name}`.").into();
        branches.push(copy);
    }
    mark_aliased(&mut branches[position]["properties"][name], aliases);
}
