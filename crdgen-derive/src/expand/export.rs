//! The function through which `cargo crdgen` reads a CRD.
//!
//! It is an ignored test because a test harness is the one thing that can call a private function of a binary.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use crate::parse::Input;

pub fn test_function(input: &Input) -> TokenStream {
    let (root, crdgen, spec) = (&input.root, &input.paths.crdgen, &input.item.ident);
    let name = format_ident!("__crdgen_export_{}", root.to_string());
    let type_name = spec.to_string();
    // These macros report where their own tokens claim to be.
    let position =
        quote_spanned!(spec.span()=> file: ::core::file!(), line: ::core::line!(), column: ::core::column!());
    // In a function body a test cannot run, and only a module around it can silence the warning. A module cannot name
    // that function's types, so the code that does stays outside, in an impl.
    quote! {
        #[cfg(test)]
        #[allow(unnameable_test_items)]
        mod #name {
            pub(super) struct Export;

            #[test]
            #[ignore = "run by cargo crdgen"]
            fn #name() {
                Export::run();
            }
        }

        #[cfg(test)]
        impl #name::Export {
            fn run() {
                let site = #crdgen::__private::Site { type_name: #type_name, module: ::core::module_path!(), #position };
                if !#crdgen::assemble::serve::<#root>(&site) {
                    let export = <#root as #crdgen::__private::Defined>::__crdgen_definition().export(&site);
                    ::std::println!("\n{}", export.to_line());
                }
            }
        }
    }
}
