//! What the derive found in the source of a resource's types, and which of those types a schema is of.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{ALIAS_OF, ALIASES, WRITTEN_ONLY, cases, is_tag, properties};

/// The name of a newtype's member.
pub const CONTENT: &str = "0";

#[derive(Default, Deserialize)]
pub struct Source {
    /// The structs, struct variants and enums that a resource uses, as far as their source was found.
    types: Vec<SourceType>,
    /// Names that may be aliases in a type that a procedural macro makes.
    aliases: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SourceType {
    name: String,
    is_enum: bool,
    /// Whether its one member is its whole value.
    is_newtype: bool,
    /// Whether it declares the length of a map that is neither a member nor its whole value.
    has_lost_length: bool,
    /// An enum's variants, or a struct's fields with those of its flattened structs.
    members: Vec<Member>,
    /// Whether it flattens a type whose fields are not listed.
    is_open: bool,
    /// Whether those may have aliases.
    pub may_hide_aliases: bool,
    /// Whether it has an attribute that may be a macro, which may add aliases.
    pub may_be_rewritten: bool,
    /// The tags that serde writes for a struct, each with its value.
    pub tags: BTreeMap<String, String>,
    /// The rules of flattened structs that schemars may have dropped. One that is computed is null.
    pub rules: Vec<Value>,
    pub optional: Vec<OptionalStruct>,
}

/// A struct that is flattened as an `Option`.
#[derive(Deserialize)]
pub struct OptionalStruct {
    /// The fields without which serde reads `None`.
    pub required: Vec<String>,
    /// The strings in its attributes, its rules among them.
    pub texts: Vec<String>,
}

/// A field or a variant.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    name: String,
    /// Whether it is skipped, or under a `cfg`.
    may_be_absent: bool,
    pub aliases: Vec<String>,
    /// Its name in Rust, where a macro may make aliases of that.
    rust_name: Option<String>,
    /// The cases in which `#[serde_alias]` does.
    alias_cases: Vec<String>,
    /// An `Option` that was given the schema of something else.
    pub is_hidden_option: bool,
    /// Whether serde requires it, though its schema may not.
    pub is_required: bool,
    /// Whether it has `with` or `deserialize_with`.
    pub has_reader: bool,
    /// An `Option` for which serde writes no null, and reads null as it reads absence.
    pub skips_null: bool,
    /// Whether a text is handed to a parser by something that says only that it expects a string.
    pub uses_from_str: bool,
    /// Whether its default depends on the clock, the machine, chance or the build.
    pub has_ambient_default: bool,
    /// Whether a function of the author's reads its value, and does more than hand it to a parser.
    pub is_handwritten: bool,
    /// Whether that function may panic.
    pub may_panic: bool,
    /// Its declared `length`, which schemars ignores on a map.
    pub length: Option<Length>,
    /// The same for its items.
    pub inner_length: Option<Length>,
    /// The number of a variant that serde_repr reads and writes.
    pub number: Option<i64>,
    /// A variant that holds any JSON.
    pub wraps_value: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Length {
    pub min: Option<u64>,
    pub max: Option<u64>,
    /// Whether a bound is an expression that the derive cannot work out.
    pub is_computed: bool,
}

/// The types that one schema may be of. There are several if they have the same members.
#[derive(Default)]
pub struct Candidates<'a>(Vec<&'a SourceType>);

impl Source {
    pub fn parse(json: &str) -> Self {
        let mut source: Self = serde_json::from_str(json).unwrap_or_default();
        for member in source.types.iter_mut().flat_map(|one| &mut one.members) {
            let in_case = |case: &String| cases::of_serde_alias(member.rust_name.as_ref()?, case);
            member.aliases.extend(member.alias_cases.iter().filter_map(in_case));
        }
        source
    }

    /// Whether the type did not come through the derive, so that no source was looked for.
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// The possible aliases, without those that lead to a function that may panic.
    pub fn harmless_aliases(&self) -> impl Iterator<Item = &str> {
        let members = self.types.iter().flat_map(|one| &one.members);
        let harmful = Vec::from_iter(members.filter(|member| member.may_panic).flat_map(|member| &member.aliases));
        self.aliases.iter().filter(move |alias| !harmful.contains(alias)).map(String::as_str)
    }

    /// The structs with the fields of `schema`. `label` is the name of its definition or variant, if it has one.
    pub fn structs(&self, schema: &Value, label: Option<&str>) -> Candidates<'_> {
        let all: Vec<&str> = properties(schema).map(|(name, _)| name.as_str()).collect();
        let is_own = |field: &Value| {
            !is_tag(field) && [ALIASES, ALIAS_OF, WRITTEN_ONLY].iter().all(|mark| field.get(mark).is_none())
        };
        let own: Vec<&str> =
            properties(schema).filter(|(_, field)| is_own(field)).map(|(name, _)| name.as_str()).collect();
        let having = self.types.iter().filter(|one| !one.is_enum && !one.is_only_tag() && one.has_only(&all));
        let (exact, others): (Vec<_>, Vec<_>) = having.partition(|one| one.has_all(&own));
        let is_open = |one: &&SourceType| one.is_open && !one.members.is_empty();
        Candidates(if exact.is_empty() { others.into_iter().filter(is_open).collect() } else { exact }).labelled(label)
    }

    /// The structs with a tag and no fields that have the definition `label`.
    pub fn empty_structs(&self, label: &str) -> Candidates<'_> {
        Candidates(self.defined_as(label).filter(|one| one.is_only_tag()).collect())
    }

    /// The newtypes that have the definition `label`. Their one member is [`CONTENT`].
    pub fn newtypes(&self, label: &str) -> Candidates<'_> {
        Candidates(self.defined_as(label).filter(|one| one.is_newtype).collect())
    }

    /// Whether the type that has the definition `label` declares a length for which there is no place.
    pub fn has_lost_length(&self, label: &str) -> bool {
        self.defined_as(label).any(|one| one.has_lost_length)
    }

    /// The types that may have the definition `label`. `Limits2` is no numbered `Limits` if a type is called so.
    fn defined_as(&self, label: &str) -> impl Iterator<Item = &SourceType> {
        let is_taken = self.types.iter().any(|one| one.name == label);
        self.types.iter().filter(move |one| if is_taken { one.name == label } else { one.is_called(label) })
    }

    /// The enums with these variants.
    pub fn enums(&self, variants: &[String], label: Option<&str>) -> Candidates<'_> {
        let names: Vec<&str> = variants.iter().map(String::as_str).collect();
        let fits = |one: &&SourceType| one.is_enum && one.has_only(&names) && one.has_all(&names);
        Candidates(self.types.iter().filter(fits).collect()).labelled(label)
    }
}

impl SourceType {
    /// Whether it is a struct with a tag and no field, which only its name tells from other schemas.
    fn is_only_tag(&self) -> bool {
        self.members.is_empty() && !self.is_open && !self.tags.is_empty()
    }

    /// schemars numbers namesakes.
    fn is_called(&self, label: &str) -> bool {
        is_same(label, &self.name) || label.trim_end_matches(char::is_numeric) == self.name
    }

    /// Whether each of its members is among `names`.
    fn has_only(&self, names: &[&str]) -> bool {
        self.members.iter().all(|member| member.may_be_absent || names.iter().any(|name| is_same(name, &member.name)))
    }

    /// Whether each of `names` is a name of one of its members.
    fn has_all(&self, names: &[&str]) -> bool {
        let is_alias = |name: &str| self.members.iter().flat_map(|member| &member.aliases).any(|alias| alias == name);
        names.iter().all(|name| self.member(name).is_some() || is_alias(name))
    }

    fn member(&self, name: &str) -> Option<&Member> {
        let exact = self.members.iter().find(|member| member.name == name);
        exact.or_else(|| self.members.iter().find(|member| is_same(name, &member.name)))
    }
}

/// Whether `rename_all` can make one name of the other.
pub fn is_same(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

impl<'a> Candidates<'a> {
    fn labelled(mut self, label: Option<&str>) -> Self {
        let is_named = |one: &&SourceType| label.is_some_and(|label| one.is_called(label));
        if self.0.iter().any(is_named) {
            self.0.retain(is_named);
        }
        self
    }

    pub fn types(&self) -> &[&'a SourceType] {
        &self.0
    }

    /// Whether the source of the member `name` was found.
    pub fn knows(&self, name: &str) -> bool {
        self.any(name, |_| true)
    }

    /// Whether `fact` may hold of the member `name`.
    pub fn any(&self, name: &str, fact: impl Fn(&Member) -> bool) -> bool {
        self.0.iter().filter_map(|one| one.member(name)).any(fact)
    }

    /// Whether it holds, whichever of these types the schema is of.
    pub fn all(&self, name: &str, fact: impl Fn(&Member) -> bool) -> bool {
        !self.0.is_empty() && self.0.iter().all(|one| one.member(name).is_some_and(&fact))
    }

    /// What all of these types say of the member `name`.
    pub fn agreed<T: PartialEq>(&self, name: &str, fact: impl Fn(&Member) -> Option<T>) -> Option<T> {
        let first = fact(self.0.first()?.member(name)?)?;
        self.all(name, |member| fact(member).as_ref() == Some(&first)).then_some(first)
    }

    /// What the member `name` may be called in Rust, as far as a macro may make aliases of that.
    pub fn rust_names(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |one| one.member(name)?.rust_name.as_deref())
    }

    /// The aliases that the member `name` may have, each with whether it is certain.
    pub fn aliases(&self, name: &str) -> BTreeMap<&'a str, bool> {
        let possible = self.0.iter().filter_map(|one| one.member(name)).flat_map(|member| &member.aliases);
        possible.map(|alias| (alias.as_str(), self.all(name, |member| member.aliases.contains(alias)))).collect()
    }
}
