//! The handwritten functions that get a field's value while serde reads it.

use std::collections::HashSet;

use quote::ToTokens;
use syn::{Data, DeriveInput, Field};

use super::attributes::Attributes;
use super::code::panics_itself;
use super::files::Scope;
use super::index::Index;
use super::items::{Item, word};
use super::mentions::mentions;

/// Methods that any reader may call to parse a text.
const PARSING: [&str; 5] = ["from_str", "parse", "parse_str", "parse_duration", "decode"];

/// Those of a field whose type is written as `field_type`, or of a value in its lists and maps.
///
/// A library's parser or collection is not among them, since the core asks it what it reads. A library's type that
/// derives its schema was written for an API, as the author's are.
pub fn of_field(index: &mut Index, field_type: &str, attributes: &Attributes, scope: &Scope) -> Vec<Item> {
    let mut readers = named_by(index, attributes, scope);
    let mut types = index.types_in(field_type, scope);
    let mut seen = HashSet::new();
    while let Some(item) = types.pop() {
        if !seen.insert(item.clone()) {
            continue;
        }
        let Ok(input) = syn::parse_str::<DeriveInput>(&item.text) else {
            types.extend(index.types_in(&item.text, &item.scope));
            continue;
        };
        let own = Attributes::of(&input.attrs);
        let mut methods = Vec::from_iter(["from", "try_from"].into_iter().filter(|method| own.has("serde", method)));
        // With `remote = "Self"`, a handwritten reader wraps the derived one.
        if !own.has("derive", "Deserialize") || own.has("serde", "remote") {
            methods.push("deserialize");
        }
        let methods = Vec::from_iter(methods.iter().flat_map(|method| index.methods(&item, method)));
        if !index.has_same_author(&item.scope, scope) && !own.has("derive", "JsonSchema") {
            readers.extend(methods.into_iter().filter(panics_itself));
            continue;
        }
        readers.extend(methods);
        if !readers.is_empty() || own.has("derive", "DeserializeFromStr") || attributes.mentions("FromStr") {
            readers.extend(PARSING.iter().flat_map(|method| index.methods(&item, method)));
        }
        // A field without a name has no description of its own.
        for inner in fields(&input).into_iter().filter(|inner| inner.ident.is_none() || own.has("serde", "transparent"))
        {
            readers.extend(named_by(index, &Attributes::of(&inner.attrs), &item.scope));
            types.extend(index.types_in(&inner.ty.to_token_stream().to_string(), &item.scope));
        }
    }
    readers
}

/// The aliases of the field or variant `name` in the types through which a handwritten `Deserialize` reads `owner`.
pub fn aliases_in_helpers(index: &mut Index, owner: &Item, name: &str) -> Vec<String> {
    let mut aliases = Vec::new();
    for reader in index.methods(owner, "deserialize") {
        for helper in index.types_in(&reader.text, &index.scope_inside(&reader)) {
            let Ok(input) = syn::parse_str::<DeriveInput>(&helper.text) else { continue };
            let mut members =
                Vec::from_iter(fields(&input).into_iter().map(|field| (field.ident.as_ref(), &field.attrs)));
            if let Data::Enum(data) = &input.data {
                members.extend(data.variants.iter().map(|variant| (Some(&variant.ident), &variant.attrs)));
            }
            members.retain(|(ident, _)| ident.is_some_and(|ident| word(ident) == name));
            aliases.extend(members.into_iter().flat_map(|(_, own)| Attributes::of(own).texts("serde", "alias")));
        }
    }
    aliases
}

/// Those of a struct, or of all the variants of an enum.
pub fn fields(input: &DeriveInput) -> Vec<&Field> {
    match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        _ => Vec::new(),
    }
}

/// The function that `with` or `deserialize_with` names.
fn named_by(index: &mut Index, attributes: &Attributes, scope: &Scope) -> Vec<Item> {
    let in_module = attributes.text("serde", "with").map(|module| format!("{module}::deserialize"));
    let named = attributes.text("serde", "deserialize_with").or(in_module).unwrap_or_default();
    let Some(path) = mentions(&named).into_iter().next().map(|mention| mention.path) else { return Vec::new() };
    let mut functions = match &path[..] {
        [owner @ .., last, method] if last.starts_with(char::is_uppercase) => {
            let types = index.resolve(&[owner, std::slice::from_ref(last)].concat(), scope).items;
            types.iter().flat_map(|owner| index.methods(owner, method)).collect()
        }
        _ => index.resolve(&path, scope).items,
    };
    functions.retain(|function| index.has_same_author(&function.scope, scope) || panics_itself(function));
    functions
}
