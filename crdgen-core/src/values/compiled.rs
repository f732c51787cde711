//! A schema with its keywords read once, so that checking a value looks nothing up in the CRD.

use std::collections::HashSet;

use serde_json::Value;

use super::numbers::{NumberBounds, respelled};
use super::regex::Pattern;
use crate::crd::size::json_bytes;
use crate::crd::{Child, Declaration, JsonType, ListType, Schema, SchemaPath, SizeBounds, Slot, StringFormat};

#[derive(Debug)]
pub(crate) struct CompiledSchema<'a> {
    /// Its number among the schemas of its tree.
    pub id: usize,
    /// How many schemas it is made of, itself included.
    pub count: usize,
    pub schema: Schema<'a>,
    pub path: SchemaPath,
    pub json_type: Option<JsonType>,
    pub is_int_or_string: bool,
    pub is_nullable: bool,
    /// Whether it is the root of a resource, or an embedded resource.
    pub is_resource: bool,
    pub is_embedded: bool,
    /// As the server has it once it has stored the CRD.
    pub default: Option<Value>,
    pub default_bytes: usize,
    pub choices: &'a [Value],
    /// `format` as it is written.
    pub format_name: Option<&'a str>,
    pub format: Option<StringFormat>,
    pub pattern: Option<Box<Pattern>>,
    pub number_bounds: NumberBounds<'a>,
    pub length: SizeBounds,
    pub item_count: SizeBounds,
    pub member_count: SizeBounds,
    pub required: Vec<&'a str>,
    pub list_type: ListType,
    pub list_keys: Vec<&'a str>,
    /// In the order of [`by_length`].
    pub properties: Vec<(&'a str, Self)>,
    /// The positions in `properties` of those that have a default.
    pub defaulted: Vec<usize>,
    pub values: Option<Box<Self>>,
    pub items: Option<Box<Self>>,
    /// Why the members that `properties` does not name are kept, if they are.
    pub other_members: Option<Declaration>,
    pub preserves_unknown_fields: bool,
    pub all_of: Vec<Self>,
    pub any_of: Vec<Self>,
    pub one_of: Vec<Self>,
    pub negated: Option<Box<Self>>,
    pub has_rules: bool,
    pub holds: Holds,
}

/// What a schema has, itself or further down, so that a walk can skip the parts that do not concern it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holds {
    pub rules: bool,
    pub embedded_resources: bool,
    /// Sets or keyed lists.
    pub unique_items: bool,
}

impl<'a> CompiledSchema<'a> {
    /// Compiles the schema of `slot`, which is at `path`, and all those inside it.
    pub fn new(slot: Slot<'a>, path: SchemaPath) -> Self {
        Self::numbered(slot, path, None, &mut 0)
    }

    /// Only as much as it takes to check the rules themselves, and the defaults that they apply to. `ways` has the path of
    /// each schema that has a rule in it or under it.
    #[cfg(feature = "testing")]
    pub fn for_rules(slot: Slot<'a>, path: SchemaPath, ways: &HashSet<&SchemaPath>) -> Self {
        Self::numbered(slot, path, Some(ways), &mut 0)
    }

    /// With `ways`, an optional property is left out if no rule or default can see it.
    fn numbered(slot: Slot<'a>, path: SchemaPath, ways: Option<&HashSet<&SchemaPath>>, count: &mut usize) -> Self {
        let schema = slot.schema;
        let demands = demands(schema);
        let mut compiled = Self::without_children(slot, demands, path.clone(), *count);
        *count += 1;
        let ways = ways.filter(|_| !compiled.has_rules && compiled.default.is_none());
        let mut compile = |slot: Slot<'a>, path: SchemaPath| Self::numbered(slot, path, ways, count);

        if schema.has_properties() {
            let path = path.child("properties");
            let mut names: Vec<&str> = schema.properties().map(|(name, _)| name).collect();
            if let Some(ways) = ways {
                let required: HashSet<&str> = schema.required().collect();
                names.retain(|name| required.contains(name) || ways.contains(&path.child(name)));
            }
            names.sort_unstable_by_key(|name| by_length(name));
            compiled.properties.reserve_exact(names.len());
            for name in names {
                compiled.properties.extend(slot.field(name).map(|field| (name, compile(field, path.child(name)))));
            }
            let positions = 0..compiled.properties.len();
            compiled.defaulted = positions.filter(|at| compiled.properties[*at].1.default.is_some()).collect();
        }
        if let Some(values) = demands.values() {
            compiled.values = Some(Box::new(compile(Slot::value(values), Child::Other.schema_path(&path))));
        }
        if schema.items().is_some() {
            compiled.items = Some(Box::new(compile(slot.item(), Child::Item.schema_path(&path))));
        }
        let mut branches = |keyword: &str, branches: &mut dyn Iterator<Item = Schema<'a>>| -> Vec<Self> {
            branches
                .enumerate()
                .map(|(at, branch)| compile(Slot::value(branch), path.child(keyword).index(at)))
                .collect()
        };
        compiled.all_of = branches("allOf", &mut demands.all_of());
        compiled.any_of = branches("anyOf", &mut demands.any_of());
        compiled.one_of = branches("oneOf", &mut demands.one_of());
        compiled.negated = demands.negated().map(|negated| Box::new(compile(Slot::value(negated), path.child("not"))));

        compiled.count = *count - compiled.id;
        compiled.holds = compiled.children().fold(compiled.holds, |holds, child| Holds {
            rules: holds.rules || child.holds.rules,
            embedded_resources: holds.embedded_resources || child.holds.embedded_resources,
            unique_items: holds.unique_items || child.holds.unique_items,
        });
        compiled
    }

    fn without_children(slot: Slot<'a>, demands: Schema<'a>, path: SchemaPath, id: usize) -> Self {
        let schema = slot.schema;
        let (default, format_name, list_type) = (demands.default(), demands.format(), demands.list_type());
        let (is_embedded, has_rules) = (demands.is_embedded_resource(), demands.rules().len() > 0);
        Self {
            id,
            count: 1,
            schema,
            path,
            json_type: schema.json_type(),
            is_int_or_string: demands.is_int_or_string(),
            is_nullable: demands.is_nullable(),
            is_resource: slot.is_resource(),
            is_embedded,
            default: default.cloned().map(respelled),
            default_bytes: default.map_or(0, json_bytes),
            choices: demands.choices(),
            format_name,
            format: format_name.and_then(StringFormat::named),
            pattern: demands.pattern().map(|pattern| Box::new(Pattern::new(pattern))),
            number_bounds: NumberBounds::of(demands),
            length: demands.length(),
            item_count: demands.item_count(),
            member_count: demands.member_count(),
            required: schema.required().collect(),
            list_type,
            list_keys: demands.list_keys().collect(),
            properties: Vec::new(),
            defaulted: Vec::new(),
            values: None,
            items: None,
            other_members: slot.child(Child::Other).map(|other| other.declaration),
            preserves_unknown_fields: slot.preserves_unknown_fields(),
            all_of: Vec::new(),
            any_of: Vec::new(),
            one_of: Vec::new(),
            negated: None,
            has_rules,
            holds: Holds {
                rules: has_rules,
                embedded_resources: is_embedded,
                unique_items: list_type != ListType::Atomic,
            },
        }
    }

    pub fn property(&self, name: &str) -> Option<&Self> {
        let position = self.properties.binary_search_by_key(&by_length(name), |(known, _)| by_length(known)).ok()?;
        Some(&self.properties[position].1)
    }

    /// The schema of an object's member: its property, or else that of a map's values.
    pub fn member(&self, name: &str) -> Option<&Self> {
        self.property(name).or(self.values.as_deref())
    }

    /// The schemas of its properties, its values and its items.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let properties = self.properties.iter().map(|(_, property)| property);
        properties.chain(self.values.as_deref()).chain(self.items.as_deref())
    }
}

/// `schema`, or the empty one if it only gives a structure. Most do, and then no other keyword has to be looked for.
fn demands(schema: Schema<'_>) -> Schema<'_> {
    let is_structure =
        |keyword: &String| matches!(&keyword[..], "type" | "description" | "properties" | "required" | "items");
    if schema.value.as_object().is_some_and(|keywords| keywords.keys().all(is_structure)) {
        Schema::EMPTY
    } else {
        schema
    }
}

/// An order of names in which most comparisons end at the length.
fn by_length(name: &str) -> (usize, &str) {
    (name.len(), name)
}
