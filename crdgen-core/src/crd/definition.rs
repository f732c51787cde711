//! A typed view of a CRD and of its versions.

use serde_json::Value;

use super::keywords::{items, strings};
use super::{Located, Schema, SchemaPath, Slot};

/// A `CustomResourceDefinition`. Any JSON can be viewed: a name that is absent or of the wrong type is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crd<'a> {
    /// The CRD as it is written.
    pub value: &'a Value,
}

impl<'a> Crd<'a> {
    /// Views `value` as a CRD.
    pub fn new(value: &'a Value) -> Self {
        Self { value }
    }

    /// The CRD as the root of paths.
    pub fn located(self) -> Located<'a> {
        Located::root(self.value)
    }

    /// `metadata.name`.
    pub fn name(self) -> &'a str {
        text(&self.value["metadata"]["name"])
    }

    /// The API group.
    pub fn group(self) -> &'a str {
        text(&self.value["spec"]["group"])
    }

    /// The kind of its resources.
    pub fn kind(self) -> &'a str {
        text(&self.names()["kind"])
    }

    /// The kind of a list of its resources, which the server derives if it is not given.
    pub fn list_kind(self) -> String {
        match text(&self.names()["listKind"]) {
            "" => format!("{}List", self.kind()),
            given => given.to_owned(),
        }
    }

    /// The plural name.
    pub fn plural(self) -> &'a str {
        text(&self.names()["plural"])
    }

    /// The singular name, which the server derives if it is not given.
    pub fn singular(self) -> String {
        match text(&self.names()["singular"]) {
            "" => self.kind().to_lowercase(),
            given => given.to_owned(),
        }
    }

    /// The short names.
    pub fn short_names(self) -> impl Iterator<Item = &'a str> {
        strings(&self.names()["shortNames"])
    }

    /// The categories.
    pub fn categories(self) -> impl Iterator<Item = &'a str> {
        strings(&self.names()["categories"])
    }

    /// Whether its resources live in namespaces.
    pub fn is_namespaced(self) -> bool {
        self.value["spec"]["scope"] == "Namespaced"
    }

    /// Whether a webhook converts between its versions.
    pub fn has_conversion_webhook(self) -> bool {
        self.value["spec"]["conversion"]["strategy"] == "Webhook"
    }

    /// Whether it is written for the retired `apiextensions.k8s.io/v1beta1`, which keeps its schema elsewhere.
    pub fn is_v1beta1(self) -> bool {
        self.value["apiVersion"] == "apiextensions.k8s.io/v1beta1"
    }

    /// `spec.preserveUnknownFields`, which switches pruning off for the whole CRD.
    pub fn preserves_unknown_fields(self) -> bool {
        self.value["spec"]["preserveUnknownFields"] == true
    }

    /// The versions that a cluster has stored objects in, if the CRD was read from one.
    pub fn stored_versions(self) -> impl Iterator<Item = &'a str> {
        strings(&self.value["status"]["storedVersions"])
    }

    /// Where its conversion webhook is, if it has one.
    pub fn webhook_address(self) -> Option<WebhookAddress<'a>> {
        if !self.has_conversion_webhook() {
            return None;
        }
        let client = &self.value["spec"]["conversion"]["webhook"]["clientConfig"];
        let service = &client["service"];
        Some(match client["url"].as_str() {
            Some(url) => WebhookAddress::Url(url),
            None => WebhookAddress::Service {
                namespace: text(&service["namespace"]),
                name: text(&service["name"]),
                path: text(&service["path"]),
                port: service["port"].as_i64().unwrap_or(443),
            },
        })
    }

    /// The entries of `spec.versions`.
    pub fn versions(self) -> impl ExactSizeIterator<Item = Version<'a>> + Clone {
        items(&self.value["spec"]["versions"]).iter().enumerate().map(|(index, value)| Version { value, index })
    }

    /// The version of that name.
    pub fn version(self, name: &str) -> Option<Version<'a>> {
        self.versions().find(|version| version.name() == name)
    }

    /// The version in which resources are stored.
    pub fn storage_version(self) -> Option<Version<'a>> {
        self.versions().find(|version| version.is_storage())
    }

    /// The root schema of each version that has one, with its path.
    pub fn root_schemas(self) -> impl Iterator<Item = Located<'a>> {
        self.versions().filter_map(Version::located_schema)
    }

    fn names(self) -> &'a Value {
        &self.value["spec"]["names"]
    }
}

/// Where the server calls a conversion webhook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WebhookAddress<'a> {
    /// Outside the cluster.
    Url(&'a str),
    /// Behind a Service.
    Service {
        /// The Service's namespace.
        namespace: &'a str,
        /// Its name.
        name: &'a str,
        /// The path of the request.
        path: &'a str,
        /// The port, which is 443 unless it is given.
        port: i64,
    },
}

/// One entry of a CRD's `spec.versions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version<'a> {
    /// The entry as it is written.
    pub value: &'a Value,
    /// Its position in the list.
    pub index: usize,
}

/// The fields behind the scale subresource, each written like `.spec.replicas`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale<'a> {
    /// The wanted number of replicas.
    pub spec_replicas: &'a str,
    /// The observed number of replicas.
    pub status_replicas: &'a str,
    /// The label selector.
    pub label_selector: Option<&'a str>,
}

impl<'a> Version<'a> {
    /// Its name, such as `v1`.
    pub fn name(self) -> &'a str {
        text(&self.value["name"])
    }

    /// Whether clients can use it.
    pub fn is_served(self) -> bool {
        self.value["served"] == true
    }

    /// Whether resources are stored in it.
    pub fn is_storage(self) -> bool {
        self.value["storage"] == true
    }

    /// Whether the server warns those who use it.
    pub fn is_deprecated(self) -> bool {
        self.value["deprecated"] == true
    }

    /// The author's wording of that warning.
    pub fn deprecation_warning(self) -> Option<&'a str> {
        self.value["deprecationWarning"].as_str()
    }

    /// Whether `status` is written through a subresource of its own.
    pub fn has_status_subresource(self) -> bool {
        self.value["subresources"]["status"].is_object()
    }

    /// The scale subresource.
    pub fn scale(self) -> Option<Scale<'a>> {
        let scale = self.value["subresources"].get("scale").filter(|scale| scale.is_object())?;
        Some(Scale {
            spec_replicas: text(&scale["specReplicasPath"]),
            status_replicas: text(&scale["statusReplicasPath"]),
            label_selector: scale["labelSelectorPath"].as_str().filter(|path| !path.is_empty()),
        })
    }

    /// The entries of `additionalPrinterColumns`.
    pub fn printer_columns(self) -> impl Iterator<Item = Located<'a>> {
        self.located().list("additionalPrinterColumns")
    }

    /// The path of each selectable field, written like `.spec.colour`.
    pub fn selectable_fields(self) -> impl Iterator<Item = &'a str> {
        items(&self.value["selectableFields"]).iter().map(|field| text(&field["jsonPath"]))
    }

    /// Its root schema, which says nothing if it has none.
    pub fn schema(self) -> Schema<'a> {
        Schema::new(&self.value["schema"]["openAPIV3Schema"])
    }

    /// What the server keeps of a whole resource of this version.
    pub fn slot(self) -> Slot<'a> {
        Slot::resource(self.schema())
    }

    /// Where it is in its CRD.
    pub fn path(self) -> SchemaPath {
        SchemaPath::of_version(self.index)
    }

    /// Where its root schema is, or would be.
    pub fn schema_path(self) -> SchemaPath {
        SchemaPath::of_root_schema(self.index)
    }

    /// The entry with its path.
    pub fn located(self) -> Located<'a> {
        Located { value: self.value, path: self.path() }
    }

    /// Its root schema with its path, if it has one.
    pub fn located_schema(self) -> Option<Located<'a>> {
        self.located().descend(&["schema", "openAPIV3Schema"])
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
