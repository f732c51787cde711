//! The other names of fields and variants. Without them the server would prune or refuse an older manifest.

use serde_json::{Map, Value, json};

use super::probe::{Answer, Probe, Question};
use super::{ALIASED, Session, Wrap};
use crate::schema::field::{IMMUTABLE, MISTAKE};

impl Session<'_> {
    pub(super) fn field_aliases(&self, schema: &mut Value, wrap: Wrap<'_>) {
        let Some(fields) = schema["properties"].as_object() else { return };
        let mut known: Vec<String> = fields.keys().cloned().collect();
        known.sort();
        let all = self.ask(wrap, Probe::Hole(Question::Fields)).names;
        // kube's derive hides the `metadata` that its resources need.
        if self.depth > 1
            && all.contains(&"metadata")
            && fields.contains_key("spec")
            && !fields.contains_key("metadata")
        {
            schema["x-kubernetes-embedded-resource"] = true.into();
        }
        let with_key = |name: &str| Probe::Map(vec![(Probe::Identify(name.to_owned()), Probe::Plain(Value::Null))]);
        let aliases = pair(&all, &known, |name| self.ask(wrap, with_key(name)));
        for name in known {
            let spellings = aliases.iter().filter(|(_, original)| *original == name).map(|(alias, _)| alias.as_str());
            add_field_aliases(schema, &name, &spellings.collect::<Vec<_>>());
        }
    }

    pub(super) fn variant_aliases(&self, schema: &mut Value, wrap: Wrap<'_>) {
        let branches = schema["oneOf"].as_array().map_or(std::slice::from_ref(&*schema), Vec::as_slice);
        let is_tag =
            |name: &&String| branches.iter().all(|branch| !words(&branch["properties"][name.as_str()]).is_empty());
        let fields = branches
            .first()
            .and_then(|first| first["properties"].as_object())
            .filter(|_| schema.get("oneOf").is_some());
        let tag = fields.into_iter().flat_map(Map::keys).filter(is_tag).min().cloned();
        let known: Vec<String> = match (&tag, schema.get("oneOf")) {
            (Some(tag), _) => branches.iter().flat_map(|branch| words(&branch["properties"][tag])).collect(),
            (None, Some(_)) => {
                branches.iter().flat_map(|branch| words(branch).into_iter().chain(key(branch))).collect()
            }
            (None, None) => words(schema),
        };
        if known.is_empty() || schema.get("const").is_some() {
            return;
        }
        let ask = |probe: Probe| match &tag {
            Some(tag) => self.ask(wrap, Probe::member(tag, probe)),
            None => self.ask(wrap, probe),
        };
        let all = ask(Probe::Hole(Question::Name)).names;
        for (alias, name) in pair(&all, &known, |name| ask(Probe::Identify(name.to_owned()))) {
            add_variant_alias(schema, tag.as_deref(), &name, &alias);
        }
    }
}

/// Pairs each of `all` that `known` lacks with the name in `known` that serde takes it for.
fn pair(all: &[&str], known: &[String], identify: impl Fn(&str) -> Answer) -> Vec<(String, String)> {
    let unknown: Vec<&str> = all.iter().copied().filter(|name| !known.iter().any(|known| known == name)).collect();
    if unknown.is_empty() {
        return Vec::new();
    }
    let identities: Vec<Option<u64>> = known.iter().map(|name| identify(name).identity).collect();
    let original = |alias: &str| {
        let identity = Some(identify(alias).identity?);
        match known.iter().zip(&identities).filter(|(_, own)| **own == identity).collect::<Vec<_>>()[..] {
            [(name, _)] => Some((alias.to_owned(), name.clone())),
            _ => None,
        }
    };
    unknown.into_iter().filter_map(original).collect()
}

/// The strings that `schema` lists.
fn words(schema: &Value) -> Vec<String> {
    let listed = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    listed.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The key of an externally tagged variant.
fn key(branch: &Value) -> Option<String> {
    branch["required"][0].as_str().filter(|_| branch["additionalProperties"] == false).map(str::to_owned)
}

fn add_field_aliases(schema: &mut Value, name: &str, aliases: &[&str]) {
    let Some(field) = schema["properties"][name].as_object_mut().filter(|_| !aliases.is_empty()) else { return };
    if field.contains_key(IMMUTABLE) {
        field.insert(
            MISTAKE.into(),
            "its aliases are left out, as a change of name would get around `immutable`".into(),
        );
        return;
    }
    let mut copy = field.clone();
    field.insert(ALIASED.into(), true.into());
    copy.remove("default");
    copy.insert("description".into(), format!("Another name for `{name}`.").into());
    copy.remove("title");
    for alias in aliases {
        schema["properties"][*alias] = copy.clone().into();
    }
    let required = schema.get_mut("required").and_then(Value::as_array_mut);
    let was_required = required.is_some_and(|required| required.extract_if(.., |field| field == name).count() > 0);
    let given: Vec<Value> = [&[name], aliases].concat().iter().map(|name| json!({"required": [name]})).collect();
    let absent = (!was_required).then(|| json!({"not": {"anyOf": given}}));
    let once = json!({"oneOf": given.iter().cloned().chain(absent).collect::<Value>()});
    match schema.get_mut("allOf").and_then(Value::as_array_mut) {
        Some(parts) => parts.push(once),
        None => schema["allOf"] = json!([once]),
    }
}

fn add_variant_alias(schema: &mut Value, tag: Option<&str>, name: &str, alias: &str) {
    let Some(branches) = schema.get_mut("oneOf").and_then(Value::as_array_mut) else {
        return add_word(schema, name, alias);
    };
    if let Some(variant) = branches.iter().find(|branch| tag.is_none() && key(branch).as_deref() == Some(name)) {
        let mut copy = variant.clone();
        copy["properties"] = json!({alias: variant["properties"][name]});
        copy["required"] = json!([alias]);
        copy["description"] = format!("Another name for `{name}`.").into();
        return branches.push(copy);
    }
    for branch in branches {
        add_word(if let Some(tag) = tag { &mut branch["properties"][tag] } else { branch }, name, alias);
    }
}

fn add_word(schema: &mut Value, name: &str, alias: &str) {
    let is_there = words(schema).iter().any(|word| word == name);
    let Some(keywords) = schema.as_object_mut().filter(|_| is_there) else { return };
    if let Some(only) = keywords.remove("const") {
        keywords.insert("enum".into(), json!([only]));
    }
    if let Some(Value::Array(values)) = keywords.get_mut("enum") {
        values.push(alias.into());
    }
}
