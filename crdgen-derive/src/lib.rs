//! The `SafeCrd` derive. Use it through `crdgen-core`.
//!
//! The derive runs in two steps and holds no schema logic:
//!
//! 1. `parse` reads and validates the item with its `#[kube]` and `#[crd]` options. It collects every mistake and puts
//!    a placeholder where the mistake was.
//! 2. `expand` hands the options to the user's own kube-derive, and implements `CustomResourceExt` and `JsonSchema`
//!    on the root type that kube-derive makes. It runs after mistakes too, so that code which names the root type
//!    adds no errors of its own. It passes on what `source` finds in the attributes of the types that the spec uses.

mod errors;
mod expand;
mod parse;
mod source;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Replaces kube's `CustomResource`, and gives a CRD that the apiserver, kubectl and Terraform all accept.
///
/// It generates the same root type and takes every `#[kube(...)]` option of your kube version. `crd()` and the root
/// type's `JsonSchema` give crdgen's schema in place of kube's, and `cargo crdgen` finds the type by itself.
///
/// ```
/// use crdgen_core::SafeCrd;
/// use kube::CustomResourceExt;
/// use schemars::JsonSchema;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
/// #[kube(group = "example.com", version = "v1", kind = "Backup", namespaced)]
/// #[crd(conversion_webhook(service = "backup-operator", namespace = "backups", path = "/convert"))]
/// pub struct BackupSpec {
///     /// The first and last hour in which to run.
///     window: (u8, u8),
/// }
///
/// let nightly = Backup::new("nightly", BackupSpec { window: (1, 4) });
/// let crd = Backup::crd();
/// assert_eq!(crd.metadata.name.unwrap(), "backups.example.com");
/// assert_eq!(crd.spec.conversion.unwrap().strategy, "Webhook");
/// ```
///
/// # `#[crd(...)]`
///
/// | Option | Meaning |
/// |---|---|
/// | `conversion_webhook(service = "..", namespace = "..")` | Converts between versions. Also takes `path` and `port` |
/// | `conversion_webhook(url = "https://..")` | The same. Both forms take `ca_bundle` and `review_version` |
/// | `annotation("key", "value")`, `label("key", "value")` | On the CRD only; kube's also go on each new object |
/// | `crate = "path"` | Where crdgen-core is, if it is renamed or re-exported |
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
