//! Reads what the source of a spec, and of the types that it uses, says that no running code can find out.
//!
//! serde names the fields of a flattened struct or a tagged variant to nobody, schemars gives a required `Option` and
//! one with a schema of its own the same schema, and no number of calls tells today's date from a constant. So the
//! derive looks the types up in its package and that package's dependencies. It reports attributes and draws no
//! conclusion: the core matches them with the schema, and asks `Deserialize` where they leave a doubt.

mod attributes;
mod builds;
mod code;
mod dependencies;
mod fields;
mod files;
mod index;
mod items;
mod mentions;
mod names;
mod numbers;
mod readers;
mod rules;
#[cfg(test)]
mod tests;
mod types;
mod wrappers;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use quote::{ToTokens, quote};
use serde_json::json;

use self::dependencies::Dependencies;
use self::index::{Index, Spec};
use crate::parse::Input;

/// Every derive in a crate reads the same files.
static INDEX: Mutex<Option<Index>> = Mutex::new(None);

/// The structs and enums of this resource, as JSON in the form of the core's `schema::consult::source`.
pub fn describe(input: &Input) -> String {
    let name = &input.item.ident;
    let flatten = input.kube.no_spec.then(|| quote!(#[serde(flatten)]));
    let status = input.kube.status.as_ref().map(|status| quote!(status: Option<#status>));
    let resource = quote!(struct __Resource { #flatten spec: #name, #status }).to_string();
    let spec = Spec {
        name: items::word(name),
        text: input.item.to_token_stream().to_string(),
        file: proc_macro::Span::call_site().local_file(),
        marks: [&input.kube.version, &input.kube.kind].map(|mark| mark.to_token_stream().to_string()),
    };

    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut kept = INDEX.lock().unwrap_or_else(PoisonError::into_inner);
    let _lexer = OwnLexer::switch_on();
    kept.take_if(|index| index.package != package);
    let index = kept.get_or_insert_with(|| {
        let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
        Index::new(package, std::env::var_os("OUT_DIR").map(PathBuf::from), Dependencies::named_in(arguments))
    });
    let scope = index.enter(spec);
    json!({"types": types::describe(index, &resource, &scope), "aliases": index.aliases}).to_string()
}

/// While this lives, proc-macro2 does not use the compiler's lexer, which would fail the build over a file that is no
/// part of it, or is of another edition.
struct OwnLexer;

impl OwnLexer {
    fn switch_on() -> Self {
        proc_macro2::fallback::force();
        Self
    }
}

impl Drop for OwnLexer {
    fn drop(&mut self) {
        proc_macro2::fallback::unforce();
    }
}
