//! Has the user's own kube-derive make the root type, so that every option of their kube version works.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Path};

use crate::parse::{Input, Kube, Paths};

/// Derives `CustomResource` on a namesake of the spec type, which is then erased. kube-derive's output stays, and
/// refers to the user's type.
pub fn to_kube(input: &Input, spec: &Ident, shim: &Ident) -> TokenStream {
    let Kube { group, version, kind, doc, forwarded, .. } = &input.kube;
    let Paths { crdgen, kube, k8s_openapi, serde, forwarded: other_crates, .. } = &input.paths;
    let visibility = &input.item.vis;
    let root = input.root.to_string();
    let status = input.kube.status.as_ref().map(|status| {
        let status = syn::LitStr::new(&quote!(#status).to_string(), syn::spanned::Spanned::span(status));
        quote!(status = #status,)
    });
    let no_spec = input.kube.no_spec.then(|| quote!(no_spec,));
    let [shim_path, k8s_openapi, serde] = [quote!(#shim), quote!(#k8s_openapi), quote!(#serde)].map(|p| p.to_string());
    let shim = shim_module(&input.paths, shim);
    quote! {
        #shim

        #[derive(#kube::CustomResource)]
        #[#crdgen::__private::erase]
        #[kube(group = #group, version = #version, kind = #kind, root = #root, doc = #doc, schema = "disabled")]
        #[kube(crates(kube_core = #shim_path, k8s_openapi = #k8s_openapi, serde = #serde, #(#other_crates),*))]
        #[kube(#status #no_spec #(#forwarded),*)]
        #visibility struct #spec {}
    }
}

/// kube's core with a `CustomResourceExt` of its own. kube-derive implements that one, which supplies the envelope of
/// the CRD and leaves the real trait for crdgen to implement.
fn shim_module(paths: &Paths, name: &Ident) -> TokenStream {
    let kube_core = import(&paths.kube_core, quote!(kube_core));
    let k8s_openapi = import(&paths.k8s_openapi, quote!(k8s_openapi));
    quote! {
        #[doc(hidden)]
        mod #name {
            mod __crates {
                #kube_core
                #k8s_openapi
            }

            pub(super) use self::__crates::kube_core::__target::*;

            pub(super) mod crd {
                pub(crate) mod v1 {
                    use super::super::__crates::k8s_openapi::__target::apiextensions_apiserver::pkg::apis;

                    pub(crate) trait CustomResourceExt {
                        fn crd() -> apis::apiextensions::v1::CustomResourceDefinition;
                        fn crd_name() -> &'static ::core::primitive::str;
                        fn api_resource() -> super::super::dynamic::ApiResource;
                        fn shortnames() -> &'static [&'static ::core::primitive::str];
                    }
                }
            }
        }
    }
}

/// A module `name`, three levels below the user's, whose `__target` is what `path` means in the user's module.
fn import(path: &Path, name: TokenStream) -> TokenStream {
    let starts_with = |keyword| path.segments.first().is_some_and(|segment| segment.ident == keyword);
    let (scope, prefix) = if path.leading_colon.is_some() || starts_with("crate") {
        (None, None)
    } else if starts_with("super") {
        (None, Some(quote!(super::super::super::)))
    } else {
        (
            Some(quote!(
                use super::super::super::*;
            )),
            None,
        )
    };
    quote! {
        pub(super) mod #name {
            #scope
            pub(in super::super) use #prefix #path as __target;
        }
    }
}
