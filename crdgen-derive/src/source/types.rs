//! Describes each struct, struct variant and enum that a resource uses.

use std::collections::HashSet;

use quote::ToTokens;
use serde_json::{Map, Value, json};
use syn::{Data, DataEnum, DeriveInput, Field, Fields};

use super::attributes::Attributes;
use super::code::{Search, mentions, only_forwards};
use super::files::Scope;
use super::index::Index;
use super::items::{Item, ItemKind, word};
use super::{dependencies, numbers, readers, rules};

/// Flattened structs inside flattened structs are followed this far.
const MAX_FLATTENING: usize = 16;

/// A JSON object whose keys are left out when they have nothing to say.
type Facts = Map<String, Value>;

/// The fields of one JSON object, those of its flattened structs included.
#[derive(Default)]
struct Members {
    fields: Vec<Facts>,
    /// Whether a flattened type may bring fields that are not listed.
    is_open: bool,
    may_hide_aliases: bool,
    may_be_rewritten: bool,
    /// The tags that serde writes for these structs, each with its value.
    tags: Facts,
    /// The rules of each flattened struct that has any.
    rules: Vec<Vec<Value>>,
}

impl Members {
    /// The rules that schemars may have dropped. It keeps the first struct's, unless one of another crate comes before.
    fn lost_rules(&self) -> Vec<Value> {
        let Some((first, others)) = self.rules.split_first() else { return Vec::new() };
        let maybe_lost = first.iter().filter(|rule| self.is_open && !rule.is_null());
        maybe_lost.chain(others.iter().flatten()).cloned().collect()
    }
}

/// The struct or variant that a field is in.
struct Parent<'a> {
    item: &'a Item,
    attributes: &'a Attributes,
    /// Whether it is flattened as an `Option`, so that serde does without its fields.
    is_optional: bool,
    depth: usize,
    /// What a type parameter that it flattens may stand for.
    argument: Option<&'a Item>,
}

/// The descriptions of the struct `resource`, and of the types that it uses.
pub fn describe(index: &mut Index, resource: &str, scope: &Scope) -> Vec<Value> {
    let root = Item {
        name: String::new(),
        scope: scope.clone(),
        kind: ItemKind::Type,
        text: resource.to_owned(),
        is_gated: false,
    };
    let mut walk = Walk { index, pending: vec![(root, None)], seen: HashSet::new(), described: Vec::new() };
    while let Some((item, argument)) = walk.pending.pop() {
        walk.item(&item, argument.as_ref());
    }
    walk.described.sort_by_cached_key(Value::to_string);
    walk.described.dedup();
    walk.described
}

struct Walk<'a> {
    index: &'a mut Index,
    /// Types, each with what a parameter of it may stand for.
    pending: Vec<(Item, Option<Item>)>,
    seen: HashSet<(Item, Option<Item>)>,
    described: Vec<Value>,
}

impl Walk<'_> {
    fn item(&mut self, item: &Item, argument: Option<&Item>) {
        if item.kind == ItemKind::TypeAlias {
            return self.follow(&item.text, &item.scope, argument);
        }
        let Ok(input) = syn::parse_str::<DeriveInput>(&item.text) else { return };
        let attributes = Attributes::of(&input.attrs);
        // The fields of a library's own types say nothing of what they read.
        if !self.index.is_in_project(&item.scope) && !attributes.mentions("Deserialize") {
            return;
        }
        for (attribute, option) in [("serde", "from"), ("serde", "try_from"), ("schemars", "with")] {
            attributes.texts(attribute, option).iter().for_each(|other| self.follow(other, &item.scope, argument));
        }
        let parent = Parent { item, attributes: &attributes, is_optional: false, depth: 0, argument };
        match &input.data {
            Data::Struct(data) => self.object(&item.name, &data.fields, &parent, true),
            Data::Enum(data) => self.variants(data, &parent),
            _ => {}
        }
    }

    /// Queues the types that are written in `text`. A generic one is also queued with each type that comes after it, and
    /// with `argument`.
    fn follow(&mut self, text: &str, scope: &Scope, argument: Option<&Item>) {
        let types = self.index.types_in(text, scope);
        for (position, item) in types.iter().enumerate() {
            let arguments = types[position + 1..].iter().chain(argument).filter(|_| item.is_generic());
            for argument in arguments.cloned().map(Some).chain([None]) {
                if self.seen.insert((item.clone(), argument.clone())) {
                    self.pending.push((item.clone(), argument));
                }
            }
        }
    }

    fn variants(&mut self, data: &DataEnum, parent: &Parent<'_>) {
        let mut variants = Vec::new();
        let is_numeric = parent.attributes.has("derive", "Deserialize_repr");
        let mut next_number = Some(0);
        for variant in &data.variants {
            let attributes = Attributes::of(&variant.attrs);
            let mut facts = names(&word(&variant.ident), &attributes);
            self.object(facts["name"].as_str().unwrap_or_default(), &variant.fields, parent, false);
            if is_numeric {
                let number = match &variant.discriminant {
                    Some((_, given)) => numbers::evaluate(self.index, given, &parent.item.scope, 0),
                    None => next_number,
                };
                set(&mut facts, "number", number);
                next_number = number.and_then(|number| number.checked_add(1));
            }
            let wraps_value =
                matches!(&variant.fields, Fields::Unnamed(only) if only.unnamed.iter().all(is_json_value));
            set(&mut facts, "wrapsValue", wraps_value && !variant.fields.is_empty());
            if !attributes.has("serde", "untagged") {
                variants.push(facts);
            }
        }
        if !parent.attributes.has("serde", "untagged") {
            self.described.push(json!({"name": parent.item.name, "isEnum": true, "members": variants}));
        }
    }

    fn object(&mut self, name: &str, fields: &Fields, parent: &Parent<'_>, is_struct: bool) {
        for field in fields {
            self.follow(&type_text(field), &parent.item.scope, parent.argument);
        }
        if !matches!(fields, Fields::Named(_)) {
            return;
        }
        let mut members = Members::default();
        if is_struct {
            add_tag(parent, &mut members);
        }
        self.add_fields(fields, parent, &mut members);
        let rules = members.lost_rules();

        let mut facts = Facts::from_iter([("name".into(), name.into()), ("members".into(), members.fields.into())]);
        set(&mut facts, "isOpen", members.is_open);
        set(&mut facts, "mayHideAliases", members.may_hide_aliases);
        set(&mut facts, "mayBeRewritten", members.may_be_rewritten);
        set(&mut facts, "tags", members.tags);
        set(&mut facts, "rules", rules);
        self.described.push(facts.into());
    }

    fn add_fields(&mut self, fields: &Fields, parent: &Parent<'_>, members: &mut Members) {
        members.may_be_rewritten |= parent.attributes.may_have_macro();
        for field in fields {
            let attributes = Attributes::of(&field.attrs);
            if attributes.has("serde", "flatten") {
                self.add_flattened(field, parent, members);
            } else if let Some(ident) = &field.ident {
                members.fields.push(self.field(&word(ident), field, &attributes, parent));
            }
        }
    }

    fn add_flattened(&mut self, field: &Field, parent: &Parent<'_>, members: &mut Members) {
        let text = type_text(field);
        let is_wrapper = |name: &String| ["Option", "Box", "Arc"].contains(&name.as_str());
        let held = mentions(&text).into_iter().find(|mention| !mention.path.last().is_some_and(is_wrapper));
        let Some(mut held) = held.map(|held| self.index.resolve(&held.path, &parent.item.scope)) else { return };
        if held.items.is_empty() && held.path.len() == 1 {
            held.items.extend(parent.argument.cloned());
        }
        let given = self.index.types_in(&text, &parent.item.scope).into_iter().find(|item| !held.items.contains(item));
        let parent = &Parent { argument: given.as_ref().or(parent.argument), ..*parent };
        if let Some(alias) = held.items.first().filter(|item| item.kind == ItemKind::TypeAlias)
            && let Ok(ty) = syn::parse_str(alias.text.trim_end_matches(';'))
            && parent.depth < MAX_FLATTENING
        {
            let inner = Parent { item: alias, depth: parent.depth + 1, ..*parent };
            return self.add_flattened(&Field { ty, ..field.clone() }, &inner, members);
        }
        let parsed = held.items.first().and_then(|item| Some((item, syn::parse_str::<DeriveInput>(&item.text).ok()?)));
        let Some((item, input)) = parsed else {
            members.is_open = true;
            members.may_hide_aliases |= held.path.first().is_none_or(|first| !dependencies::is_well_known(first));
            return;
        };
        // The fields of an enum's variants are in schemas of their own.
        let Data::Struct(data) = &input.data else { return };
        if let Fields::Unnamed(wrapped) = &data.fields {
            let inner = Parent { item, depth: parent.depth + 1, ..*parent };
            let only = wrapped.unnamed.first().filter(|_| parent.depth < MAX_FLATTENING);
            return only.into_iter().for_each(|only| self.add_flattened(only, &inner, members));
        }
        if parent.depth < MAX_FLATTENING {
            let attributes = Attributes::of(&input.attrs);
            let is_optional = parent.is_optional || options_around(field) > 0;
            let inner = Parent { item, attributes: &attributes, is_optional, depth: parent.depth + 1, ..*parent };
            add_tag(&inner, members);
            let earlier = members.rules.len();
            self.add_fields(&data.fields, &inner, members);
            // A struct's own rules join those of the first struct that is flattened into it.
            let own = rules::of_struct(&attributes);
            match members.rules.get_mut(earlier) {
                Some(inherited) => inherited.extend(own),
                None if own.is_empty() => {}
                None => members.rules.push(own),
            }
        }
    }

    fn field(&mut self, name: &str, field: &Field, attributes: &Attributes, parent: &Parent<'_>) -> Facts {
        let mut facts = names(name, attributes);
        let alias_cases = parent.attributes.alias_cases();
        if !alias_cases.is_empty() || parent.attributes.may_have_macro() {
            set(&mut facts, "rustName", field.ident.as_ref().map(ToString::to_string));
            set(&mut facts, "aliasCases", alias_cases);
        }
        let options = options_around(field);
        let has_default = attributes.has("serde", "default") || parent.attributes.has("serde", "default");
        let has_reader = attributes.has("serde", "with") || attributes.has("serde", "deserialize_with");
        let has_schema = attributes.has("schemars", "with") || attributes.has("schemars", "schema_with");
        let is_declared_required = ["schemars", "garde", "validate"].iter().any(|one| attributes.has(one, "required"));
        let is_read = !attributes.has("serde", "skip_deserializing");

        set(&mut facts, "isHiddenOption", options > 0 && has_schema && !is_declared_required);
        let may_look_optional = options > 0 || has_schema;
        let is_required = (has_reader || options == 0) && !has_default && !parent.is_optional && is_read;
        let is_alias_of_option = !has_reader && self.may_stand_for_option(field, &parent.item.scope);
        set(&mut facts, "isRequired", may_look_optional && is_required && !is_alias_of_option);
        set(&mut facts, "hasReader", has_reader && may_look_optional);

        let skips_none = attributes.text("serde", "skip_serializing_if").is_some_and(|test| test.ends_with("is_none"))
            || parent.attributes.has_attribute("skip_serializing_none")
                && !attributes.has_attribute("serialize_always");
        let is_none_when_absent =
            attributes.text("serde", "default").is_none() && !parent.attributes.has("serde", "default");
        set(&mut facts, "skipsNull", options == 1 && skips_none && is_none_when_absent && !has_reader);

        set(&mut facts, "length", numbers::length(self.index, attributes, &parent.item.scope));
        set(&mut facts, "innerLength", numbers::inner_length(self.index, attributes, &parent.item.scope));
        let types = self.index.types_in(&type_text(field), &parent.item.scope);
        let is_in_newtype = types.iter().any(|item| item.text.ends_with(';') && item.text.contains("DisplayFromStr"));
        set(&mut facts, "hasAmbientDefault", self.has_ambient_default(name, field, attributes, parent));
        let readers = readers::of_field(self.index, &type_text(field), attributes, &parent.item.scope);
        let is_forwarded = !readers.is_empty() && readers.iter().all(|reader| only_forwards(self.index, reader));
        set(&mut facts, "usesFromStr", attributes.mentions("DisplayFromStr") || is_in_newtype || is_forwarded);
        let mut panics = Search::for_panics(self.index);
        set(&mut facts, "mayPanic", readers.iter().any(|reader| panics.in_item(reader)));
        set(&mut facts, "isHandwritten", !readers.is_empty() && !is_forwarded);
        facts
    }

    /// Whether serde may read the field's type as an `Option`, though it is not written as one.
    fn may_stand_for_option(&mut self, field: &Field, scope: &Scope) -> bool {
        let text = type_text(field);
        text.contains("Option")
            || self.index.types_in(&text, scope).iter().any(|item| {
                let is_forwarding = item.kind == ItemKind::TypeAlias || item.text.contains("transparent");
                is_forwarding && item.text.contains("Option")
            })
    }

    fn has_ambient_default(&mut self, name: &str, field: &Field, attributes: &Attributes, parent: &Parent<'_>) -> bool {
        let (scope, owner) = (&parent.item.scope, Some(parent.item.name.as_str()));
        let field_type = type_text(field);
        let call = |attributes: &Attributes| {
            let path = attributes.text("schemars", "default").or_else(|| attributes.text("serde", "default"))?;
            Some(format!("{path}()"))
        };
        if Search::for_ambient(self.index).in_code(&attributes.code_for_macros(), scope, owner) {
            return true;
        }
        if let Some(call) = call(attributes) {
            return Search::for_ambient(self.index).in_code(&call, scope, owner);
        }
        if attributes.has("serde", "default") || attributes.has("schemars", "default") {
            return Search::for_ambient(self.index).in_default(&field_type, scope);
        }
        if let Some(call) = call(parent.attributes) {
            return Search::for_ambient(self.index).in_code(&call, scope, owner);
        }
        if !parent.attributes.has("serde", "default") {
            return false;
        }
        let makers = self.index.methods(parent.item, "default");
        let mut search = Search::for_ambient(self.index);
        match &makers[..] {
            [] => search.in_default(&field_type, scope),
            makers => {
                search.is_chosen_by_cfg(makers, parent.attributes.has("derive", "Default"), scope)
                    || makers.iter().any(|maker| search.in_field(maker, name, &field_type))
            }
        }
    }
}

/// The names of a field or variant. `rename_all` is not applied: the core compares names without their case.
fn names(rust_name: &str, attributes: &Attributes) -> Facts {
    let renamed = attributes.text("schemars", "rename").or_else(|| attributes.text("serde", "rename"));
    let mut facts = Facts::from_iter([("name".into(), renamed.as_deref().unwrap_or(rust_name).into())]);
    let is_skipped = |attribute| attributes.has(attribute, "skip") || attributes.has(attribute, "skip_deserializing");
    set(&mut facts, "mayBeAbsent", is_skipped("serde") || is_skipped("schemars") || attributes.has_attribute("cfg"));
    set(&mut facts, "aliases", attributes.texts("serde", "alias"));
    facts
}

fn add_tag(parent: &Parent<'_>, members: &mut Members) {
    if let Some(tag) = parent.attributes.text("serde", "tag") {
        let name = parent.attributes.text("serde", "rename").unwrap_or_else(|| parent.item.name.clone());
        members.tags.insert(tag, name.into());
    }
}

/// Sets `key`, unless `value` is null, false or empty.
fn set(facts: &mut Facts, key: &str, value: impl Into<Value>) {
    let value = value.into();
    if ![json!(null), json!(false), json!([]), json!({})].contains(&value) {
        facts.insert(key.to_owned(), value);
    }
}

fn type_text(field: &Field) -> String {
    field.ty.to_token_stream().to_string()
}

fn type_names(field: &Field) -> Vec<String> {
    mentions(&type_text(field)).into_iter().filter_map(|mut mention| mention.path.pop()).collect()
}

/// How many `Option`s the field's type starts with.
fn options_around(field: &Field) -> usize {
    if type_text(field).starts_with(['(', '[']) {
        return 0;
    }
    type_names(field).iter().take_while(|name| *name == "Option").count()
}

fn is_json_value(field: &Field) -> bool {
    matches!(type_names(field).last().map(String::as_str), Some("Value" | "JsonValue")) && type_names(field).len() == 1
}
