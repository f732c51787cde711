//! Reads and validates what the derive was put on.

mod crd;
mod kube;
mod options;
mod paths;
mod records;

use quote::format_ident;
use serde_json::{Map, Value};
use syn::{Data, DeriveInput, Fields, Ident, LitStr};

pub use kube::{Kube, SchemaMode};
pub use paths::Paths;

use crate::errors::Errors;
use options::Options;

/// A derive input that can be expanded, with placeholders where it had mistakes.
pub struct Input<'a> {
    pub item: &'a DeriveInput,
    /// Whether the item can be the type of a `spec` field. If not, the root type is built around a stub.
    pub usable: bool,
    /// The type that kube-derive makes, named after `root` or `kind`.
    pub root: Ident,
    pub kube: Kube,
    pub paths: Paths,
    /// What the CRD has beyond kube's envelope, in the form of `assemble::Definition::additions`.
    pub additions: Map<String, Value>,
}

impl<'a> Input<'a> {
    pub fn parse(item: &'a DeriveInput, errors: &mut Errors) -> Self {
        let mut kube_options = Options::of_attributes(&item.attrs, "kube", errors);
        let mut crd_options = Options::of_attributes(&item.attrs, "crd", errors);
        let paths = Paths::take(&mut kube_options, &mut crd_options, errors);
        let mut additions = crd::additions(crd_options, errors);
        if let Some(scale) = kube_options.take("scale", errors).and_then(|scale| records::scale(&scale, errors)) {
            additions.insert("scale".into(), scale);
        }
        let mut kube = Kube::parse(kube_options, &item.ident, errors);
        let root = root_name(kube.root.as_ref(), &item.ident, errors);
        let usable = check_item(item, errors);
        kube.no_spec = kube.no_spec && usable && check_no_spec(item, errors);
        Self { item, usable, root, kube, paths, additions }
    }
}

fn root_name(given: Option<&LitStr>, spec: &Ident, errors: &mut Errors) -> Ident {
    let placeholder = || format_ident!("__CrdgenRootOf{}", spec);
    let Some(given) = given else { return placeholder() };
    let name = given.value();
    match given.parse::<Ident>() {
        Ok(root) if root == *spec => errors.at(
            given,
            format!("`SafeCrd` generates a type named `{name}`; rename yours to `{name}Spec`, or set `root = \"...\"`"),
        ),
        Ok(root) if root == name && !name.starts_with("r#") => return root,
        _ => errors.at(given, format!("`SafeCrd` generates a type of this name, and `{name}` is no Rust identifier")),
    }
    placeholder()
}

/// Reports what cannot be a custom resource's spec, and options that are on a member in place of the type.
fn check_item(item: &DeriveInput, errors: &mut Errors) -> bool {
    let mut usable = true;
    // A parameter with a default leaves a type that kube can name.
    if item.generics.type_params().any(|parameter| parameter.default.is_none())
        || item.generics.const_params().any(|parameter| parameter.default.is_none())
        || item.generics.lifetimes().next().is_some()
    {
        errors.at(&item.generics, "a CRD has one schema, so `SafeCrd` needs a type without generic parameters");
        usable = false;
    }
    let members: Vec<_> = match &item.data {
        Data::Struct(data) => data.fields.iter().flat_map(|field| &field.attrs).collect(),
        Data::Enum(data) => {
            let fields = data.variants.iter().flat_map(|variant| &variant.fields).flat_map(|field| &field.attrs);
            data.variants.iter().flat_map(|variant| &variant.attrs).chain(fields).collect()
        }
        Data::Union(data) => {
            errors.at(data.union_token, "`SafeCrd` needs a struct or an enum");
            return false;
        }
    };
    for attribute in members.into_iter().filter(|attribute| attribute.path().is_ident("crd")) {
        errors.at(attribute, "`#[crd]` goes on the type; give a field its options with `#[schemars(transform = ...)]`");
    }
    usable
}

/// `no_spec` puts the fields beside those that every object has.
fn check_no_spec(item: &DeriveInput, errors: &mut Errors) -> bool {
    let Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) = &item.data else {
        errors.at(&item.ident, "`no_spec` needs a struct with named fields");
        return false;
    };
    let mut free = true;
    for name in fields.named.iter().filter_map(|field| field.ident.as_ref()) {
        if ["apiVersion", "api_version", "kind", "metadata", "status"].iter().any(|taken| name == taken) {
            errors.at(name, format!("`no_spec` puts this field at the root of the object, where `{name}` is taken"));
            free = false;
        }
    }
    free
}
