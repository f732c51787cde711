//! Where generated code finds the crates that it names.

use quote::format_ident;
use syn::{Meta, Path, parse_quote};

use super::options::{self, Options};
use crate::errors::Errors;

pub struct Paths {
    /// crdgen-core.
    pub crdgen: Path,
    /// The crate that exports the `CustomResource` derive.
    pub kube: Path,
    pub kube_core: Path,
    pub k8s_openapi: Path,
    pub serde: Path,
    /// The rest of `crates(...)`, for kube-derive.
    pub forwarded: Vec<Meta>,
}

impl Paths {
    /// Takes `#[kube(crates(...))]` and `#[crd(crate = ...)]`.
    pub fn take(kube_options: &mut Options, crd_options: &mut Options, errors: &mut Errors) -> Self {
        let mut crates = kube_options.take("crates", errors).and_then(|list| Options::inside(&list, errors));
        let [kube, kube_core, k8s_openapi, serde] = ["kube", "kube_core", "k8s_openapi", "serde"]
            .map(|name| crates.as_mut().and_then(|crates| crates.read(name, options::path, errors)));
        let kube = kube.or_else(|| kube_core.clone().and_then(derive_crate_near)).unwrap_or(parse_quote!(::kube));
        Self {
            crdgen: crd_options.read("crate", options::path, errors).unwrap_or(parse_quote!(::crdgen_core)),
            kube_core: kube_core.unwrap_or_else(|| parse_quote!(#kube::core)),
            kube,
            k8s_openapi: k8s_openapi.unwrap_or(parse_quote!(::k8s_openapi)),
            serde: serde.unwrap_or(parse_quote!(::serde)),
            forwarded: crates.map(Options::into_rest).unwrap_or_default(),
        }
    }
}

/// `CustomResource` needs only `kube_core` from those who rename kube or do without it, so that is all that their code
/// gives: `x::core` means that the derive is in `x`, and `kube_core` that it is in `kube_derive`.
fn derive_crate_near(mut kube_core: Path) -> Option<Path> {
    let count = kube_core.segments.len();
    let last = kube_core.segments.last_mut()?;
    if last.ident == "kube_core" {
        last.ident = format_ident!("kube_derive");
    } else if last.ident == "core" && count > 1 {
        kube_core.segments = kube_core.segments.into_iter().take(count - 1).collect();
    } else {
        return None;
    }
    Some(kube_core)
}

#[cfg(test)]
mod tests {
    use quote::ToTokens;

    use super::*;

    #[test]
    fn finds_the_derive_from_the_core() {
        let near = |core: Path| derive_crate_near(core).map(|path| path.to_token_stream().to_string());
        assert_eq!(near(parse_quote!(framework::kube::core)).as_deref(), Some("framework :: kube"));
        assert_eq!(near(parse_quote!(::kube_core)).as_deref(), Some(":: kube_derive"));
        assert_eq!(near(parse_quote!(renamed)), None);
    }
}
