//! The `SafeCrd` derive. Use it through `crdgen-core`, which documents it.
//!
//! The derive runs in two steps and holds no schema logic:
//!
//! 1. `parse` reads and validates the item with its `#[kube]` and `#[crd]` options. It collects every mistake and puts
//!    a placeholder where the mistake was.
//! 2. `expand` hands the options to the user's own kube-derive, and implements `CustomResourceExt` and `JsonSchema`
//!    on the root type that kube-derive makes. It runs after mistakes too, so that code which names the root type
//!    adds no errors of its own.

mod errors;
mod expand;
mod parse;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

#[proc_macro_derive(SafeCrd, attributes(kube, crd))]
pub fn derive_safe_crd(input: TokenStream) -> TokenStream {
    let item = parse_macro_input!(input as DeriveInput);
    let mut errors = errors::Errors::default();
    let input = parse::Input::parse(&item, &mut errors);
    let mut output = errors.into_compile_errors();
    output.extend(expand::expand(&input));
    output.into()
}

/// Removes the item that it is put on. Derives listed above it have already seen that item, and their output stays.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn erase(_arguments: TokenStream, _item: TokenStream) -> TokenStream {
    TokenStream::new()
}
