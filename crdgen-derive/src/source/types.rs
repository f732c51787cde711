//! Describes each struct, struct variant and enum that a resource uses.

use std::collections::HashSet;

use quote::ToTokens;
use serde_json::{Map, Value, json};
use syn::{Data, DataEnum, DeriveInput, Field, Fields};

use super::attributes::{Attributes, STAND_INS};
use super::files::Scope;
use super::index::Index;
use super::items::{Item, ItemKind, word};
use super::mentions::mentions;
use super::wrappers::POINTERS;
use super::{dependencies, numbers, readers, rules};

/// Flattened structs inside flattened structs are followed this far.
const MAX_FLATTENING: usize = 16;

/// A JSON object whose keys are left out when they have nothing to say.
pub type Facts = Map<String, Value>;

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
    /// The structs with rules that are flattened as an `Option`.
    optional: Vec<Value>,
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
pub struct Parent<'a> {
    pub item: &'a Item,
    pub attributes: &'a Attributes,
    /// Whether it is flattened as an `Option`, so that serde does without its fields.
    pub is_optional: bool,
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

pub struct Walk<'a> {
    pub index: &'a mut Index,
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
        self.follow_stand_ins(&attributes, &item.scope, argument);
        let parent = Parent { item, attributes: &attributes, is_optional: false, depth: 0, argument };
        match &input.data {
            Data::Struct(data) => self.object(&schema_name(&parent), &data.fields, &parent, true),
            Data::Enum(data) => self.variants(data, &parent),
            _ => {}
        }
        self.unnamed_lengths(&input, &parent);
    }

    /// Describes the lengths of the fields that are no member of an object. That of a newtype is its own.
    fn unnamed_lengths(&mut self, input: &DeriveInput, parent: &Parent<'_>) {
        let (fields, scope) = (readers::fields(input), &parent.item.scope);
        let name = schema_name(parent);
        let is_unnamed = |field: &Field| field.ident.is_none() || parent.attributes.has("serde", "transparent");
        if let ([only], Data::Struct(_)) = (&fields[..], &input.data)
            && is_unnamed(only)
        {
            let mut content = self.lengths(&Attributes::of(&only.attrs), scope);
            set(&mut content, "name", "0");
            return self.described.push(json!({"name": name, "isNewtype": true, "members": [content]}));
        }
        let is_no_member = |field: &&Field| is_unnamed(field) || Attributes::of(&field.attrs).has("serde", "flatten");
        if fields.into_iter().filter(is_no_member).any(|field| self.bounds_map(field, scope)) {
            self.described.push(json!({"name": name, "members": [{"name": "0"}], "hasLostLength": true}));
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

    /// Queues the types that read, write or describe the type or field that has `attributes`.
    fn follow_stand_ins(&mut self, attributes: &Attributes, scope: &Scope, argument: Option<&Item>) {
        for (attribute, option) in STAND_INS {
            attributes.texts(attribute, option).iter().for_each(|other| self.follow(other, scope, argument));
        }
    }

    fn variants(&mut self, data: &DataEnum, parent: &Parent<'_>) {
        let mut variants = Vec::new();
        let is_numeric = parent.attributes.has("derive", "Deserialize_repr");
        let mut next_number = Some(0);
        for variant in &data.variants {
            let attributes = Attributes::of(&variant.attrs);
            let mut facts = self.names(&word(&variant.ident), &attributes, parent);
            self.follow_stand_ins(&attributes, &parent.item.scope, parent.argument);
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
            self.described.push(json!({"name": schema_name(parent), "isEnum": true, "members": variants}));
        }
    }

    fn object(&mut self, name: &str, fields: &Fields, parent: &Parent<'_>, is_struct: bool) {
        for field in fields {
            self.follow(&type_text(field), &parent.item.scope, parent.argument);
            self.follow_stand_ins(&Attributes::of(&field.attrs), &parent.item.scope, parent.argument);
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
        set(&mut facts, "optional", members.optional);
        self.described.push(facts.into());
    }

    fn add_fields(&mut self, fields: &Fields, parent: &Parent<'_>, members: &mut Members) {
        members.may_be_rewritten |= parent.attributes.may_have_macro();
        for field in fields {
            let attributes = Attributes::of(&field.attrs);
            if attributes.has("serde", "flatten") {
                self.add_flattened_field(field, parent, members);
            } else if let Some(ident) = &field.ident {
                members.fields.push(self.field(&word(ident), field, &attributes, parent));
            }
        }
    }

    fn add_flattened_field(&mut self, field: &Field, parent: &Parent<'_>, members: &mut Members) {
        // `with` may name a module, which has no fields to find.
        let stand_in = Attributes::of(&field.attrs).stand_in();
        let stand_in = stand_in.filter(|text| !self.index.types_in(text, &parent.item.scope).is_empty());
        self.add_flattened(&stand_in.unwrap_or_else(|| type_text(field)), parent, members);
    }

    /// Adds the fields of the type that is written as `text`.
    fn add_flattened(&mut self, text: &str, parent: &Parent<'_>, members: &mut Members) {
        let scope = &parent.item.scope;
        let is_wrapper = |name: &String| name == "Option" || POINTERS.contains(&name.as_str());
        let held = mentions(text).into_iter().find(|mention| !mention.path.last().is_some_and(is_wrapper));
        let Some(held) = held.filter(|_| parent.depth < MAX_FLATTENING) else { return };
        let mut held = self.index.resolve(&held.path, scope);
        if held.items.is_empty() && held.path.len() == 1 {
            held.items.extend(parent.argument.cloned());
        }
        let given = self.index.types_in(text, scope).into_iter().find(|item| !held.items.contains(item));
        let is_optional = parent.is_optional || self.index.held(text, scope).options > 0;
        let outer =
            Parent { argument: given.as_ref().or(parent.argument), is_optional, depth: parent.depth + 1, ..*parent };
        if let Some(alias) = held.items.first().filter(|item| item.kind == ItemKind::TypeAlias)
            && !alias.text.starts_with('(')
        {
            return self.add_flattened(&alias.text, &Parent { item: alias, ..outer }, members);
        }
        let parsed = held.items.first().and_then(|item| Some((item, syn::parse_str::<DeriveInput>(&item.text).ok()?)));
        let Some((item, input)) = parsed else {
            members.is_open = true;
            members.may_hide_aliases |= held.path.first().is_none_or(|first| !dependencies::is_well_known(first));
            return;
        };
        let attributes = Attributes::of(&input.attrs);
        let inner = Parent { item, attributes: &attributes, ..outer };
        match (attributes.stand_in(), &input.data) {
            (Some(stand_in), _) => self.add_flattened(&stand_in, &inner, members),
            (None, Data::Struct(data)) => self.add_flattened_struct(&data.fields, &inner, members),
            // The fields of an enum's variants are in schemas of their own.
            (None, _) => {}
        }
    }

    fn add_flattened_struct(&mut self, fields: &Fields, own: &Parent<'_>, members: &mut Members) {
        if matches!(fields, Fields::Unnamed(_)) || own.attributes.has("serde", "transparent") {
            return fields.iter().take(1).for_each(|only| self.add_flattened_field(only, own, members));
        }
        add_tag(own, members);
        let earlier = members.rules.len();
        self.add_fields(fields, own, members);
        // A struct's own rules join those of the first struct that is flattened into it.
        let rules = rules::of_struct(own.attributes);
        match members.rules.get_mut(earlier) {
            Some(inherited) => inherited.extend(rules),
            None if rules.is_empty() => {}
            None => members.rules.push(rules),
        }
        if own.is_optional && own.attributes.mentions("self") {
            let required = Vec::from_iter(fields.iter().filter_map(|field| self.required_name(field, own)));
            members.optional.push(json!({"required": required, "texts": own.attributes.strings()}));
        }
    }
}

/// What schemars calls the type of `parent`.
fn schema_name(parent: &Parent<'_>) -> String {
    let remote = parent.attributes.text("serde", "remote").filter(|remote| remote != "Self");
    let remote = remote.and_then(|remote| mentions(&remote).into_iter().next()?.path.pop());
    parent.attributes.new_name().or(remote).unwrap_or_else(|| parent.item.name.clone())
}

fn add_tag(parent: &Parent<'_>, members: &mut Members) {
    if let Some(tag) = parent.attributes.text("serde", "tag") {
        let name = parent.attributes.text("serde", "rename").unwrap_or_else(|| parent.item.name.clone());
        members.tags.insert(tag, name.into());
    }
}

/// Sets `key`, unless `value` is null, false or empty.
pub fn set(facts: &mut Facts, key: &str, value: impl Into<Value>) {
    let value = value.into();
    if ![json!(null), json!(false), json!([]), json!({})].contains(&value) {
        facts.insert(key.to_owned(), value);
    }
}

pub fn type_text(field: &Field) -> String {
    field.ty.to_token_stream().to_string()
}

fn is_json_value(field: &Field) -> bool {
    matches!(&mentions(&type_text(field))[..], [only] if ["Value", "JsonValue"].contains(&only.name()))
}
