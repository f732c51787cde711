//! A kube-apiserver for `cargo test`, to try a CRD's rules and defaults with no cluster.
//!
//! ```
//! use crdgen_core::testing::Server;
//! use serde_json::json;
//!
//! # let crd = json!({"spec": {
//! #     "group": "example.com", "names": {"kind": "Backup", "plural": "backups"}, "scope": "Namespaced",
//! #     "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
//! #         "type": "object", "properties": {"spec": {"type": "object", "properties": {
//! #             "keep": {"type": "integer", "default": 7, "x-kubernetes-validations": [
//! #                 {"rule": "self >= oldSelf", "message": "it cannot shrink"}]}}}}}}}]}});
//! let server = Server::new(&crd)?;
//! let backup = json!({"apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "daily"}, "spec": {}});
//! let stored = server.create(&backup)?;
//! assert_eq!(stored["spec"]["keep"], 7);
//!
//! let mut shrunk = stored.clone();
//! shrunk["spec"]["keep"] = json!(3);
//! let refusal = server.update(&stored, &shrunk).unwrap_err();
//! assert_eq!(refusal.violations()[0].to_string(), "`spec.keep` breaks a rule: it cannot shrink");
//! # Ok::<(), crdgen_core::testing::Error>(())
//! ```

use std::fmt::{self, Display};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use crate::crd::KubeVersion;
use crate::crd::{Crd, SchemaNodes};
use crate::server::defaults::{self, Effect};
use crate::server::{Admission, Response, Verdict, cel, regex};
pub use crate::server::{Cause, Violation};

self_cell::self_cell!(
    /// A CRD, with the admission that is compiled from it.
    struct Installed {
        owner: Value,
        #[not_covariant]
        dependent: Admission,
    }
);

/// A server with one CRD installed. It keeps no objects, so an update is given the one that it replaces.
///
/// Each method takes the resource's own type or a [`serde_json::Value`], and gives back the same.
pub struct Server {
    installed: Installed,
    version: KubeVersion,
}

impl Server {
    /// A server of the default version, which refuses unknown fields as it does for kubectl.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCrd`], if the server would refuse the CRD for a rule, a pattern or a default. `cargo crdgen` makes
    /// the other checks of a CRD.
    pub fn new(crd: &impl Serialize) -> Result<Self, Error> {
        Self::with_version(crd, KubeVersion::default())
    }

    /// A server of that version, such as `KubeVersion(31)` for 1.31.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_version(crd: &impl Serialize, version: KubeVersion) -> Result<Self, Error> {
        let crd = to_json(crd)?;
        let faults = faults_of(Crd::new(&crd), version);
        if !faults.is_empty() {
            return Err(Error::InvalidCrd(faults));
        }
        Ok(Self { installed: Installed::new(crd, |crd| Admission::new(Crd::new(crd), version)), version })
    }

    /// Prunes unknown fields and goes on, as the server does for a client that does not ask for strict decoding.
    #[must_use]
    pub fn lenient(self) -> Self {
        let Self { installed, version } = self;
        let installed = Installed::new(installed.into_owner(), |crd| Admission::new(Crd::new(crd), version).lenient());
        Self { installed, version }
    }

    /// Creates `resource`, and returns it as it is stored.
    ///
    /// # Errors
    ///
    /// Why the server refuses it, or why there is no answer.
    pub fn create<R: Serialize + DeserializeOwned>(&self, resource: &R) -> Result<R, Error> {
        let resource = to_json(resource)?;
        self.write(|admission| admission.create(&resource))
    }

    /// Replaces `old` with `new`, and returns what is stored. `old` is not validated, so it can stand for an object that
    /// an earlier CRD let in.
    ///
    /// # Errors
    ///
    /// As for [`create`](Self::create).
    pub fn update<R: Serialize + DeserializeOwned>(&self, old: &impl Serialize, new: &R) -> Result<R, Error> {
        let (old, new) = (to_json(old)?, to_json(new)?);
        self.write(|admission| admission.update(&old, &new))
    }

    /// Gives `old` the status of `new` through the status subresource, and returns what is stored.
    ///
    /// # Errors
    ///
    /// As for [`create`](Self::create).
    pub fn update_status<R: Serialize + DeserializeOwned>(&self, old: &impl Serialize, new: &R) -> Result<R, Error> {
        let (old, new) = (to_json(old)?, to_json(new)?);
        self.write(|admission| admission.update_status(&old, &new))
    }

    /// What a client gets for an object that was stored earlier: it is pruned and defaulted, and not validated.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`], if that is no `R`.
    pub fn read<R: DeserializeOwned>(&self, stored: &impl Serialize) -> Result<R, Error> {
        let stored = to_json(stored)?;
        from_json(self.installed.with_dependent(|_, admission| admission.read(&stored).0))
    }

    fn write<R: DeserializeOwned>(&self, request: impl FnOnce(&Admission<'_>) -> Response) -> Result<R, Error> {
        match self.installed.with_dependent(|_, admission| request(admission)).verdict {
            Verdict::Stored(stored) => from_json(stored),
            Verdict::Refused(violations) => Err(Error::Refused(violations)),
            Verdict::Undecided(reason) => Err(Error::Undecided(Box::new(reason))),
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Server({} on {})", Crd::new(self.installed.borrow_owner()).name(), self.version)
    }
}

/// Why a [`Server`] gives no resource back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server would not install the CRD.
    #[error("the server refuses the CRD: {}", listed(.0))]
    InvalidCrd(Vec<String>),
    /// The server refuses the write.
    #[error("the server refuses the resource: {}", listed(.0))]
    Refused(Vec<Violation>),
    /// A check is beyond crdgen's limits, so only a real server can tell.
    #[error("crdgen cannot tell whether the server takes the resource: {0}")]
    Undecided(Box<Violation>),
    /// The server stores the resource, and the Rust type cannot read what it stores.
    #[error("the type cannot read what the server stores: {source}")]
    Unreadable {
        /// What the server stores.
        stored: Box<Value>,
        /// What serde says of it.
        source: serde_json::Error,
    },
    /// A value does not serialize.
    #[error("the value cannot be written as JSON: {0}")]
    Unwritable(#[source] serde_json::Error),
}

impl Error {
    /// Why the server refuses the write. Every other error has none.
    pub fn violations(&self) -> &[Violation] {
        if let Self::Refused(violations) = self { violations } else { &[] }
    }
}

/// The faults in a CRD that would make its verdicts meaningless.
fn faults_of(crd: Crd<'_>, version: KubeVersion) -> Vec<String> {
    if crd.group().is_empty() || crd.kind().is_empty() || crd.root_schemas().next().is_none() {
        return vec!["it needs a group, a kind and a version with a schema".to_owned()];
    }
    let (schemas, mut faults) = (SchemaNodes::new(crd.root_schemas()), Vec::new());
    for schema in schemas.with("pattern") {
        if let Some(Err(fault)) = schema.pattern().map(|pattern| regex::check(pattern, version)) {
            faults.push(format!("{}: {fault}", schema.path.child("pattern")));
        }
    }
    for problem in cel::check(&schemas, version).into_iter().filter(|problem| problem.fault != cel::Fault::Unchecked) {
        faults.push(format!("{}: {}", problem.path, problem.message));
    }
    for invalid in defaults::check(&schemas, version) {
        if matches!(invalid.effect, Effect::CrdRefused | Effect::MetadataRefused) {
            faults.push(format!("{}: {}", invalid.path.inside(&invalid.violation.path), invalid.violation.message));
        }
    }
    faults
}

fn to_json(value: &impl Serialize) -> Result<Value, Error> {
    serde_json::to_value(value).map_err(Error::Unwritable)
}

fn from_json<R: DeserializeOwned>(stored: Value) -> Result<R, Error> {
    R::deserialize(&stored).map_err(|source| Error::Unreadable { stored: Box::new(stored), source })
}

fn listed(reasons: &[impl Display]) -> String {
    reasons.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn crd(spec: Value) -> Value {
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
        let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
        json!({"spec": {"group": "example.com", "names": {"kind": "Kite"}, "versions": versions}})
    }

    fn kite(spec: Value) -> Value {
        json!({"apiVersion": "example.com/v1", "kind": "Kite", "metadata": {"name": "a"}, "spec": spec})
    }

    #[test]
    fn a_crd_that_the_version_refuses_is_an_error() {
        let addresses = crd(json!({"type": "string", "x-kubernetes-validations": [{"rule": "isIP(self)"}]}));
        assert!(Server::new(&addresses).is_ok());
        let error = Server::with_version(&addresses, KubeVersion(30)).unwrap_err();
        assert!(error.to_string().contains("needs Kubernetes 1.31"), "{error}");
        for bad in
            [json!({}), crd(json!({"type": "string", "pattern": "("})), crd(json!({"type": "string", "default": 1}))]
        {
            assert!(matches!(Server::new(&bad), Err(Error::InvalidCrd(_))), "{bad}");
        }
    }

    #[test]
    fn unknown_fields_are_refused_unless_it_is_lenient() {
        let server = Server::new(&crd(json!({"type": "object"}))).unwrap();
        let refusal = server.create(&kite(json!({"a": 1}))).unwrap_err();
        assert_eq!(refusal.to_string(), "the server refuses the resource: `spec.a` is not declared by the schema");
        assert_eq!(server.lenient().create(&kite(json!({"a": 1}))).unwrap(), kite(json!({})));
    }

    #[test]
    fn what_cannot_be_checked_or_read_is_neither_stored_nor_refused() {
        let rule = json!([{"rule": "quantity(self).isInteger()"}]);
        let server = Server::new(&crd(json!({"type": "string", "x-kubernetes-validations": rule}))).unwrap();
        let undecided = server.create(&kite(json!("1e99"))).unwrap_err();
        assert!(matches!(undecided, Error::Undecided(_)) && undecided.violations().is_empty());
        assert!(matches!(server.read::<u8>(&kite(json!("1"))), Err(Error::Unreadable { .. })));
    }

    #[test]
    fn threads_can_share_a_server() {
        let server = Server::new(&crd(json!({"type": "string", "pattern": "^a"}))).unwrap();
        let create = |text| server.create(&kite(json!(text))).is_ok();
        std::thread::scope(|scope| assert!(scope.spawn(|| create("a")).join().unwrap() && !create("b")));
    }
}
