//! What goes into a package, checked and put in one order.

use std::collections::BTreeMap;

use crdgen_core::crd::{Crd, dropped};
use serde_json::Value;

use super::{Error, PackageKind};

/// Where client-side `kubectl apply` keeps a copy of what it sent. It describes one cluster, and not the CRD.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The name and version that a package is released under.
#[derive(Clone, Debug)]
pub struct Release {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) header: String,
}

impl Release {
    /// Checks that `name` is a DNS name and `version` a semantic version, with or without a leading `v`.
    pub fn new(name: &str, version: &str) -> Result<Release, Error> {
        let parsed = semver::Version::parse(version.strip_prefix('v').unwrap_or(version));
        let version = parsed.map_err(|_| Error::BadVersion(version.to_owned()))?.to_string();
        Ok(Release { name: file_name("package name", name)?.to_owned(), version, header: String::new() })
    }

    /// Puts `header`, which is lines that start with `#`, first in each file that can hold a comment.
    pub fn with_header(self, header: &str) -> Release {
        Release { header: header.to_owned(), ..self }
    }
}

/// CRDs by name. Every name is safe in a path, a template and HCL.
pub(super) type Crds = BTreeMap<String, Value>;

/// `crd` as a package of this kind holds it: without what the server drops or fills in, on which clients never converge.
pub fn installable(kind: PackageKind, crd: &Value) -> Value {
    let mut crd = crd.clone();
    if let Some(Value::Object(metadata)) = crd.get_mut("metadata")
        && let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
        && annotations.remove(LAST_APPLIED).is_some()
        && annotations.is_empty()
    {
        metadata.remove("annotations");
    }
    match kind {
        PackageKind::Terraform => dropped::remove(&mut crd),
        _ => dropped::apply_remedies(&mut crd),
    }
    crd
}

pub(super) fn prepare(kind: PackageKind, crds: &[Value]) -> Result<Crds, Error> {
    let mut named = Crds::new();
    for crd in crds.iter().map(|crd| installable(kind, crd)) {
        let name = file_name("CRD name", Crd::new(&crd).name())?.to_owned();
        if named.get(&name).is_some_and(|other| *other != crd) {
            return Err(Error::Clash(name));
        }
        named.insert(name, crd);
    }
    Ok(named)
}

/// Passes on a name that can be one part of a path on any system.
pub(super) fn file_name<'a>(what: &'static str, name: &'a str) -> Result<&'a str, Error> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if name.split('.').all(|label| label.starts_with(plain) && label.chars().all(|c| plain(c) || c == '-')) {
        Ok(name)
    } else {
        Err(Error::BadName { what, name: name.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn hostile_names_are_refused() {
        for name in ["", "..", "../x", "/etc/x", "a/b", r"a\b", "c:x", ".hidden", "_a", "a\n", "${a}", "a\"b", "A.b"] {
            assert!(prepare(PackageKind::Bundle, &[json!({"metadata": {"name": name}})]).is_err(), "{name:?}");
            assert!(Release::new(name, "1.0.0").is_err(), "{name:?}");
        }
        assert!(Release::new("a", "1.0.0/../../x").is_err());
    }

    #[test]
    fn a_repeated_crd_is_packaged_once_unless_it_differs() {
        let crd = |scope| json!({"metadata": {"name": "a.b.c"}, "spec": {"scope": scope}});
        assert_eq!(prepare(PackageKind::Bundle, &[crd("Cluster"), crd("Cluster")]).unwrap().len(), 1);
        assert!(matches!(prepare(PackageKind::Bundle, &[crd("Cluster"), crd("Namespaced")]), Err(Error::Clash(_))));
    }
}
