//! The options in other derives' attributes. Those derives report any mistake in them.

use crdgen_macro_rules::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

/// Attributes that are known to add no alias and no default.
const INERT: [&str; 17] = [
    "allow",
    "arg",
    "cfg",
    "clap",
    "crd",
    "deprecated",
    "derive",
    "expect",
    "garde",
    "kube",
    "non_exhaustive",
    "schemars",
    "serde",
    "serde_as",
    "skip_serializing_none",
    "validate",
    "x_kube",
];

/// The options that name another type to read or describe a type or a field. schemars takes the first that is given.
pub const STAND_INS: [(&str, &str); 5] =
    [("schemars", "with"), ("serde", "with"), ("serde_as", "as"), ("serde", "from"), ("serde", "try_from")];

const SERDE_ALIAS: &str = "serde_alias";

/// The options of an item, a field or a variant. One in a `cfg_attr` counts, whatever its condition.
#[derive(Default)]
pub struct Attributes(Vec<Setting>);

/// `name`, `name = value` or `name(value)`.
struct Setting {
    name: String,
    value: TokenStream,
}

impl Attributes {
    pub fn of(attributes: &[syn::Attribute]) -> Self {
        Self::of_tokens(&Vec::from_iter(attributes.iter().flat_map(ToTokens::to_token_stream)))
    }

    /// The attributes among `tokens`.
    pub fn of_tokens(tokens: &[TokenTree]) -> Self {
        let mut all = Self::default();
        for token in tokens {
            if let TokenTree::Group(group) = token
                && group.delimiter() == Delimiter::Bracket
            {
                all.add(group.stream());
            }
        }
        all
    }

    fn add(&mut self, list: TokenStream) {
        for attribute in settings(list) {
            match attribute.name.as_str() {
                "doc" => {}
                "cfg_attr" => self.add(attribute.value),
                _ => self.0.push(attribute),
            }
        }
    }

    /// Whether there is a `#[attribute]`, with or without options.
    pub fn has_attribute(&self, attribute: &str) -> bool {
        self.0.iter().any(|own| own.name == attribute)
    }

    /// Whether one of them may be a macro that we do not know, and that rewrites the item for serde.
    pub fn may_have_macro(&self) -> bool {
        self.before_deserialize().any(|own| !INERT.contains(&own.name.as_str()) && own.name != SERDE_ALIAS)
    }

    /// The cases in which `#[serde_alias]` gives each field an alias.
    pub fn alias_cases(&self) -> Vec<String> {
        let lists = self.before_deserialize().filter(|own| own.name == SERDE_ALIAS);
        lists.flat_map(|own| settings(own.value.clone())).map(|case| case.name).collect()
    }

    /// A derive does not see what a macro after it does.
    fn before_deserialize(&self) -> impl Iterator<Item = &Setting> {
        self.0
            .iter()
            .take_while(|own| own.name != "derive" || Self::value_in(own.value.clone(), "Deserialize").is_none())
    }

    /// The options that are for other macros, such as `#[default(now())]`, with what is in their strings.
    pub fn code_for_macros(&self) -> String {
        let options = self.0.iter().filter(|own| !INERT.contains(&own.name.as_str())).map(|own| own.value.clone());
        let with_strings = |value: TokenStream| {
            let code = strings_in(value.clone()).into_iter().filter_map(|text| text.parse::<TokenStream>().ok());
            code.chain([value]).map(|code| format!("{code};")).collect::<String>()
        };
        options.map(with_strings).collect()
    }

    /// Whether `word` is anywhere in the options.
    pub fn mentions(&self, word: &str) -> bool {
        self.0.iter().any(|attribute| attribute.value.to_string().contains(word))
    }

    /// The value of each `#[attribute(option ..)]`.
    pub fn values(&self, attribute: &str, option: &str) -> Vec<TokenStream> {
        let options = self.0.iter().filter(|own| own.name == attribute).flat_map(|own| settings(own.value.clone()));
        options.filter(|own| own.name == option).map(|own| own.value).collect()
    }

    /// The value of `option` in a list of options.
    pub fn value_in(list: TokenStream, option: &str) -> Option<TokenStream> {
        settings(list).into_iter().find(|own| own.name == option).map(|own| own.value)
    }

    pub fn has(&self, attribute: &str, option: &str) -> bool {
        !self.values(attribute, option).is_empty()
    }

    /// The name that `rename` gives in the schema.
    pub fn new_name(&self) -> Option<String> {
        self.text("schemars", "rename").or_else(|| self.text("serde", "rename"))
    }

    /// Whether a field names the function that reads it.
    pub fn has_reader(&self) -> bool {
        self.has("serde", "with") || self.has("serde", "deserialize_with")
    }

    /// The type that has the schema of this type or field, where that is another.
    pub fn stand_in(&self) -> Option<String> {
        STAND_INS.into_iter().find_map(|(attribute, option)| self.text(attribute, option))
    }

    /// What each string in the options says.
    pub fn strings(&self) -> Vec<String> {
        self.0.iter().flat_map(|own| strings_in(own.value.clone())).collect()
    }

    /// The text of each `option = "text"`, or of `option(deserialize = "text")`.
    pub fn texts(&self, attribute: &str, option: &str) -> Vec<String> {
        let text = |value: TokenStream| {
            let for_reading = Self::value_in(value.clone(), "deserialize");
            Some(syn::parse2::<syn::LitStr>(for_reading.unwrap_or(value)).ok()?.value())
        };
        self.values(attribute, option).into_iter().filter_map(text).collect()
    }

    pub fn text(&self, attribute: &str, option: &str) -> Option<String> {
        self.texts(attribute, option).pop()
    }
}

/// What the string literals in `tokens` say.
pub fn strings_in(tokens: TokenStream) -> Vec<String> {
    let in_token = |token: TokenTree| match token {
        TokenTree::Group(group) => strings_in(group.stream()),
        TokenTree::Literal(_) => Vec::from_iter(syn::parse2::<syn::LitStr>(token.into()).map(|text| text.value())),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(in_token).collect()
}

/// The settings of a list. A path counts as its last name.
fn settings(list: TokenStream) -> Vec<Setting> {
    let tokens = Vec::from_iter(list);
    let setting = |tokens: &[TokenTree]| {
        let is_in_path = |token: &&TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
        let (path, rest) = tokens.split_at(tokens.iter().take_while(is_in_path).count());
        let value = match rest {
            [TokenTree::Group(group)] => group.stream(),
            _ => rest.iter().skip(1).cloned().collect(),
        };
        Some(Setting { name: path.last()?.to_string(), value })
    };
    tokens.split(|token| is_punct(token, ',')).filter_map(setting).collect()
}
