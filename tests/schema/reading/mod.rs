//! What the derive finds out about how a type is read and written, judged by serde and by the model of the server.

mod aliases;
mod defaults;
mod flattened;
mod harmless;
mod macros;
mod parsers;
mod required;
mod rewritten;
mod written;

use crdgen_core::__private::{Defined, Site};
use crdgen_core::crd::{Crd, KubeVersion, Note};
use crdgen_core::server::{Admission, Verdict};
use kube::CustomResourceExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::subject::survives;

/// What the types of these tests derive and use.
mod prelude {
    pub use std::collections::BTreeMap;

    pub use crdgen_core::SafeCrd;
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Deserializer, Serialize};
    pub use serde_json::{Value, json};

    pub(super) use super::{Installed, notes};
}

/// Where the schema of `K` is looser than its type.
fn notes<K: Defined>() -> Vec<Note> {
    let site = Site { type_name: "", module: "", file: "", line: 1, column: 1 };
    K::__crdgen_definition().export(&site).notes
}

/// The CRD of a type, with what that type makes of a resource.
struct Installed {
    crd: Value,
    rewrite: fn(&Value) -> Option<Value>,
}

impl Installed {
    fn of<K: CustomResourceExt + Serialize + DeserializeOwned>() -> Self {
        let rewrite = |resource: &Value| Some(json!(serde_json::from_str::<K>(&resource.to_string()).ok()?));
        Self { crd: json!(K::crd()), rewrite }
    }

    /// The schema of the field of the spec at `path`.
    fn field(&self, path: &[&str]) -> &Value {
        let spec = &self.crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        path.iter().fold(spec, |schema, name| &schema["properties"][name])
    }

    fn resource(&self, spec: &Value) -> Value {
        let crd = Crd::new(&self.crd);
        json!({"apiVersion": "example.com/v1", "kind": crd.kind(), "metadata": {"name": "a"}, "spec": spec})
    }

    fn create(&self, resource: &Value) -> Verdict {
        Admission::new(Crd::new(&self.crd), KubeVersion::default()).lenient().create(resource).verdict
    }

    /// The type reads each of these specs, and the server stores it whole, as it does what the type writes back.
    #[track_caller]
    fn keeps(&self, specs: Value) -> &Self {
        for spec in specs.as_array().unwrap() {
            let sent = self.resource(spec);
            let written = (self.rewrite)(&sent).unwrap_or_else(|| panic!("the type does not read {spec}"));
            for resource in [sent, written] {
                let verdict = self.create(&resource);
                let is_whole = verdict.stored().is_some_and(|stored| survives(&resource["spec"], &stored["spec"]));
                assert!(is_whole, "{}: {verdict:?}", resource["spec"]);
            }
        }
        self
    }

    /// Neither the type nor the server takes any of these.
    #[track_caller]
    fn refuses(&self, specs: Value) -> &Self {
        self.check_refusal(&specs, false)
    }

    /// The type reads each of these, and the server refuses it.
    #[track_caller]
    fn forbids(&self, specs: Value) -> &Self {
        self.check_refusal(&specs, true)
    }

    #[track_caller]
    fn check_refusal(&self, specs: &Value, is_read: bool) -> &Self {
        for spec in specs.as_array().unwrap() {
            let resource = self.resource(spec);
            assert_eq!((self.rewrite)(&resource).is_some(), is_read, "whether the type reads {spec}");
            assert!(self.create(&resource).is_refused(), "{spec} is stored");
        }
        self
    }
}
