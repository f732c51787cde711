//! What crdgen implements on the root type. Each body is one call into crdgen-core.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

use crate::parse::{Input, Paths, SchemaMode};
use crate::source;

pub fn on_root(input: &Input, spec: &Ident, shim: &Ident) -> TokenStream {
    let Paths { crdgen, kube_core, k8s_openapi, .. } = &input.paths;
    let root = &input.root;
    let private = quote!(#crdgen::__private);
    let envelope = quote!(<Self as #shim::crd::v1::CustomResourceExt>);
    let additions = serde_json::Value::from(input.additions.clone()).to_string();
    let rules = rules(input);
    let (schema, derived) = match input.kube.schema {
        SchemaMode::Derived => {
            (quote!(Derived(<__CrdgenFields as #private::schemars::JsonSchema>::json_schema)), derived(input, spec))
        }
        SchemaMode::Manual => (quote!(Manual(<Self as #private::schemars::JsonSchema>::json_schema)), quote!()),
        SchemaMode::Disabled => (quote!(Disabled), quote!()),
    };
    let source = if input.usable { source::describe(input) } else { String::new() };
    let cel = input.kube.cel.then(|| cel_methods(input));
    quote! {
        const _: () = {
            #derived

            #[automatically_derived]
            impl #private::Defined for #root {
                fn __crdgen_definition() -> #private::Definition {
                    #private::Definition {
                        envelope: #private::to_json(&#envelope::crd()),
                        additions: #additions,
                        schema: #private::SchemaSource::#schema,
                        rules: #rules,
                        reading: #crdgen::schema::Reading::of::<Self>(#source),
                    }
                }
            }

            #[automatically_derived]
            impl #kube_core::crd::v1::CustomResourceExt for #root {
                fn crd() -> #k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition {
                    <Self as #private::Defined>::__crdgen_definition().typed_crd()
                }

                fn crd_name() -> &'static ::core::primitive::str {
                    #envelope::crd_name()
                }

                fn api_resource() -> #kube_core::dynamic::ApiResource {
                    #envelope::api_resource()
                }

                fn shortnames() -> &'static [&'static ::core::primitive::str] {
                    #envelope::shortnames()
                }
            }

            #cel
        };
    }
}

/// The root's `validation` expressions, with the names in scope that kube gives them.
fn rules(input: &Input) -> TokenStream {
    let Paths { crdgen, kube_core, .. } = &input.paths;
    let validations = &input.kube.validations;
    let imports = (!validations.is_empty()).then(|| quote!(use #kube_core::{Message, Reason, Rule};));
    quote! {{
        #imports
        ::std::vec![#(#crdgen::__private::to_json(&::core::convert::Into::<Rule>::into(#validations))),*]
    }}
}

/// `JsonSchema` for the root type, by way of a struct that has its fields other than `metadata`.
fn derived(input: &Input, spec: &Ident) -> TokenStream {
    let (root, doc, crdgen) = (&input.root, &input.kube.doc, &input.paths.crdgen);
    let schemars = quote!(#crdgen::__private::schemars);
    let schemars_path = schemars.to_string();
    let name = root.to_string();
    let description = match &input.kube.more_doc[..] {
        [] => quote!(#[schemars(description = #doc)]),
        more => quote!(#[doc = #doc] #(#[#more])*),
    };
    let flatten = input.kube.no_spec.then(|| quote!(#[schemars(flatten)]));
    let status = input.kube.status.as_ref().map(|status| quote!(status: ::core::option::Option<#status>,));
    quote! {
        #[derive(#schemars::JsonSchema)]
        #[schemars(crate = #schemars_path, title = #name)]
        #description
        struct __CrdgenFields {
            #flatten
            spec: #spec,
            #status
        }

        #[automatically_derived]
        impl #schemars::JsonSchema for #root {
            fn schema_name() -> ::std::borrow::Cow<'static, ::core::primitive::str> {
                ::std::borrow::Cow::Borrowed(#name)
            }

            fn schema_id() -> ::std::borrow::Cow<'static, ::core::primitive::str> {
                ::std::borrow::Cow::Borrowed(::core::concat!(::core::module_path!(), "::", #name))
            }

            fn json_schema(__generator: &mut #schemars::SchemaGenerator) -> #schemars::Schema {
                <Self as #crdgen::__private::Defined>::__crdgen_definition().json_schema(__generator)
            }
        }
    }
}

/// The methods of `#[kube(cel)]`. kube-derive refuses that option unless the schema is its own.
fn cel_methods(input: &Input) -> TokenStream {
    let (root, kube_core) = (&input.root, &input.paths.kube_core);
    let result = quote!(::core::result::Result<(), #kube_core::cel::ValidationErrors>);
    quote! {
        impl #root {
            /// Checks this object against the CEL rules of its CRD, as the server would on create.
            ///
            /// # Errors
            /// Every rule that fails.
            pub fn validate_cel(&self) -> #result {
                #kube_core::cel::validate_cel(self)
            }

            /// Checks this object against the CEL rules of its CRD, as the server would on an update from `old`.
            ///
            /// # Errors
            /// Every rule that fails.
            pub fn validate_cel_update(&self, old: &Self) -> #result {
                #kube_core::cel::validate_cel_update(self, old)
            }
        }
    }
}
