//! What goes into a package, checked and put in one order.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Error;

/// The name and version that a package is released under.
#[derive(Clone, Debug)]
pub struct Release {
    pub(super) name: String,
    pub(super) version: String,
}

impl Release {
    /// Checks that `name` is a DNS name and `version` a semantic version, with or without a leading `v`.
    pub fn new(name: &str, version: &str) -> Result<Release, Error> {
        let parsed = semver::Version::parse(version.strip_prefix('v').unwrap_or(version));
        let version = parsed.map_err(|_| Error::BadVersion(version.to_owned()))?.to_string();
        Ok(Release { name: file_name("package name", name)?.to_owned(), version })
    }
}

/// CRDs by name. Every name is safe in a path, a template and HCL.
pub(super) type Crds = BTreeMap<String, Value>;

/// `crd` as a package holds it: without what the server drops or fills in, on which clients never converge.
pub fn installable(crd: &Value) -> Value {
    let mut crd = crd.clone();
    crdgen_core::crd::dropped::remove(&mut crd);
    crd
}

pub(super) fn prepare(crds: &[Value]) -> Result<Crds, Error> {
    let mut named = Crds::new();
    for crd in crds.iter().map(installable) {
        let name = file_name("CRD name", crd["metadata"]["name"].as_str().unwrap_or_default())?.to_owned();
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
            assert!(prepare(&[json!({"metadata": {"name": name}})]).is_err(), "{name:?}");
            assert!(Release::new(name, "1.0.0").is_err(), "{name:?}");
        }
        assert!(Release::new("a", "1.0.0/../../x").is_err());
    }

    #[test]
    fn a_repeated_crd_is_packaged_once_unless_it_differs() {
        let crd = |scope| json!({"metadata": {"name": "a.b.c"}, "spec": {"scope": scope}});
        assert_eq!(prepare(&[crd("Cluster"), crd("Cluster")]).unwrap().len(), 1);
        assert!(matches!(prepare(&[crd("Cluster"), crd("Namespaced")]), Err(Error::Clash(_))));
    }
}
