//! A type as serde sees it: its members, and the types inside them.

use std::path::PathBuf;

use super::attributes::Attribute;
use super::fragments::Fragment;
use super::module::ItemInModule;
use super::names::{Resolver, paths_in};
use super::tokens::Token;

/// A struct, an enum or one of its variants. An alias, or a type that is read as another, is a struct of one unnamed field.
#[derive(Clone)]
pub struct Record {
    /// The item that it is, or is a variant of.
    pub item: ItemInModule,
    pub options: SerdeOptions,
    pub is_enum: bool,
    /// Its fields or variants, whatever their conditions.
    pub members: Vec<Member>,
}

/// A field or a variant.
#[derive(Clone)]
pub struct Member {
    pub fragment: Fragment,
    /// Its name in Rust. The field of a tuple has none.
    pub name: Option<String>,
    pub options: SerdeOptions,
    /// A field's type, or the brackets of a variant.
    pub content: Vec<Token>,
}

/// The options that serde and schemars read, from the attributes that the test build has.
#[derive(Clone, Default)]
pub struct SerdeOptions(Vec<Attribute>);

impl SerdeOptions {
    fn of(fragment: &Fragment, item: &ItemInModule) -> Self {
        // Where several give an option, that of schemars wins.
        let attributes =
            ["schemars", "serde", "validate", "garde"].into_iter().flat_map(|it| fragment.attributes_named(it));
        let built = attributes.filter(|attribute| attribute.condition.may_hold(&item.module.in_crate.configuration));
        Self(built.flat_map(Attribute::options).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|option| option.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether an option called `name` gives `text`.
    pub fn gives(&self, name: &str, text: &str) -> bool {
        self.0.iter().filter(|option| option.name == name).flat_map(Attribute::strings).any(|given| given == text)
    }

    /// The type whose schema stands in for the written one. A function gives a schema of no type.
    fn stand_in(&self) -> Option<Vec<Token>> {
        ["schema_with", "with", "from", "try_from"].iter().find_map(|name| self.get(name)).map(Attribute::code)
    }
}

impl Record {
    /// The record that `item` is, unless it is no type.
    pub fn of(item: ItemInModule) -> Option<Self> {
        let tokens = &item.fragment.tokens;
        let options = SerdeOptions::of(&item.fragment, &item);
        let mut is_enum = false;
        let members = if item.fragment.declares("type").is_some() {
            let aliased = tokens.rsplit(|token| token.is('=')).next()?;
            vec![Member::standing_for(aliased.to_vec(), &item)]
        } else if item.fragment.declares_type().is_none() {
            return None;
        } else if let Some(stand_in) = options.stand_in() {
            vec![Member::standing_for(stand_in, &item)]
        } else {
            is_enum = item.fragment.declares("enum").is_some();
            Member::all_in(item.fragment.after_visibility(), is_enum, &item)
        };
        Some(Self { item, options, is_enum, members })
    }

    /// The name of its type.
    pub fn name(&self) -> &str {
        self.item.fragment.after_visibility().get(1).and_then(Token::word).unwrap_or_default()
    }

    /// What tells its type from every other.
    pub fn identity(&self) -> (PathBuf, u32, String) {
        (self.item.file().to_owned(), self.item.fragment.line(), self.name().to_owned())
    }

    /// The members that the test build reads or writes.
    pub fn built_members(&self) -> impl Iterator<Item = &Member> {
        let build = &self.item.module.in_crate.configuration;
        self.members.iter().filter(|member| member.fragment.gate().may_hold(build) && !member.options.has("skip"))
    }

    /// The fields of a variant, as a record of their own.
    pub fn variant(&self, variant: &Member) -> Self {
        let members = match variant.options.stand_in() {
            Some(stand_in) => vec![Member::standing_for(stand_in, &self.item)],
            None => Member::all_in(&variant.content, false, &self.item),
        };
        Self { item: self.item.clone(), options: SerdeOptions::default(), is_enum: false, members }
    }

    /// The records in the type of a field, outermost first.
    pub fn types_in(&self, field: &Member, resolver: &mut Resolver<'_>) -> Vec<Self> {
        let code = field.options.stand_in().unwrap_or_else(|| field.content.clone());
        let mut items = resolver.items_in(&self.item.module, &code);
        if paths_in(&code).iter().any(|path| path == &["Self"]) {
            items.push(self.item.clone());
        }
        items.into_iter().filter_map(Self::of).collect()
    }

    /// Whether the type of `field` holds one of the record's type parameters.
    pub fn is_generic_in(&self, field: &Member) -> bool {
        let after_name = self.item.fragment.after_visibility().get(2..).unwrap_or_default();
        if !after_name.first().is_some_and(|token| token.is('<')) {
            return false;
        }
        let parameters: Vec<&str> = after_name.iter().filter_map(Token::word).collect();
        paths_in(&field.content).iter().any(|path| parameters.contains(&path[0].as_str()))
    }
}

impl Member {
    /// The members in the last brackets of `tokens`.
    fn all_in(tokens: &[Token], are_variants: bool, item: &ItemInModule) -> Vec<Self> {
        let Some(body) = tokens.iter().rfind(|token| token.inside().is_some()) else { return Vec::new() };
        let member = |fragment: Fragment| {
            let (name, content) = match fragment.after_visibility() {
                [name, content @ ..] if are_variants => (name.word(), content),
                [name, _colon, content @ ..] if body.is_braced() => (name.word(), content),
                content => (None, content),
            };
            let (name, content) = (name.map(str::to_owned), content.to_vec());
            Self { options: SerdeOptions::of(&fragment, item), fragment, name, content }
        };
        Fragment::list(body.inside().unwrap_or_default()).into_iter().map(member).collect()
    }

    fn standing_for(content: Vec<Token>, item: &ItemInModule) -> Self {
        let fragment = Fragment { attributes: Vec::new(), tokens: item.fragment.tokens.clone() };
        Self { fragment, name: None, options: SerdeOptions::default(), content }
    }

    /// Whether a resource spells it `spelled`. Every style of `rename_all` changes only case, `_` and `-`.
    pub fn is_spelled(&self, spelled: &str) -> bool {
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        if self.options.gives("rename", spelled) || self.options.gives("alias", spelled) {
            return true;
        }
        // `rename(serialize = "…")` leaves the name that is read as it was.
        let is_renamed = self.options.get("rename").is_some_and(|rename| rename.arguments.len() == 1);
        !is_renamed && self.name.as_deref().is_some_and(|name| letters(name) == letters(spelled))
    }
}
