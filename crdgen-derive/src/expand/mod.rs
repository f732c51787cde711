//! The generated code.

mod delegate;
mod export;
mod impls;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use crate::parse::Input;

pub fn expand(input: &Input) -> TokenStream {
    let (spec, stub) = spec_or_stub(input);
    let shim = format_ident!("__crdgen_kube_{}", input.root.to_string());
    let delegation = delegate::to_kube(input, &spec, &shim);
    let impls = impls::on_root(input, &spec, &shim);
    let export = export::test_function(input);
    quote!(#stub #delegation #impls #export)
}

/// The name of the spec type, and its definition if the user's type cannot serve.
fn spec_or_stub(input: &Input) -> (Ident, TokenStream) {
    if input.usable {
        return (input.item.ident.clone(), TokenStream::new());
    }
    let (visibility, serde, crdgen) = (&input.item.vis, &input.paths.serde, &input.paths.crdgen);
    let name = format_ident!("__CrdgenStubFor{}", input.item.ident);
    let serde_path = quote!(#serde).to_string();
    let schemars_path = quote!(#crdgen::__private::schemars).to_string();
    let stub = quote! {
        #[derive(Clone, Debug, Default, PartialEq, #serde::Serialize, #serde::Deserialize)]
        #[derive(#crdgen::__private::schemars::JsonSchema)]
        #[serde(crate = #serde_path)]
        #[schemars(crate = #schemars_path)]
        #visibility struct #name {}
    };
    (name, stub)
}
