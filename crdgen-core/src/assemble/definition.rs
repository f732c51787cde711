//! What generated code hands over, and the three things that it asks for in return.

use schemars::{Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{CrdOptions, Export, fit, root};
use crate::crd::{SchemaPath, dropped};
use crate::schema::{self, Note, Structural};

/// Implemented by the root type of each `SafeCrd`.
pub trait Defined {
    /// Named so as not to meet a method of the user's.
    fn __crdgen_definition() -> Definition;
}

/// Everything that the derive knows about one version of a CRD.
pub struct Definition {
    /// kube-derive's CRD, which has no schema.
    pub envelope: Value,
    /// A JSON object with what kube's CRD lacks: `annotations`, `labels`, `conversion` and `scale`, each optional,
    /// and the [`CrdOptions`] as `options`.
    pub additions: &'static str,
    /// The schema of the whole object.
    pub schema: SchemaSource,
    /// The CEL rules of the whole object.
    pub rules: Vec<Value>,
    /// [`schema::consult`] for the root type.
    pub consult: fn(&mut SchemaGenerator, &mut Schema),
}

/// The values of `#[kube(schema = ...)]`.
pub enum SchemaSource {
    /// A struct with the root type's `spec` and `status`.
    Derived(fn(&mut SchemaGenerator) -> Schema),
    /// The user's own `JsonSchema` for the root type.
    Manual(fn(&mut SchemaGenerator) -> Schema),
    /// None.
    Disabled,
}

/// Where the derive is.
pub struct Site {
    pub type_name: &'static str,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

/// For kube's CRD and rule types, which always serialize.
pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

impl Definition {
    /// `CustomResourceExt::crd`, as the user's own `CustomResourceDefinition`.
    pub fn typed_crd<Crd: DeserializeOwned + Default>(&self) -> Crd {
        let Structural { schema, origins, .. } = self.structural();
        let mut crd = self.crd(schema);
        fit::fit(&mut crd, &[&origins], self.options().descriptions);
        // The author can give a keyword a value of the wrong type. `crd()` can neither fail nor hand out a looser schema,
        // so it gives one that the server refuses, with the reason in it.
        Crd::deserialize(&crd).unwrap_or_else(|error| {
            let refused = json!({"description": format!("This schema is invalid; run `cargo crdgen`: {error}")});
            Crd::deserialize(&self.crd(refused)).unwrap_or_default()
        })
    }

    /// `JsonSchema::json_schema` of the root type.
    pub fn json_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        if !schema::is_own(generator) {
            return self.structural().schema.try_into().unwrap_or_default();
        }
        // The type is a field of another, whose passes will see to it. They must also see any cycle through it.
        let mut schema = self.raw(generator);
        root::embed(schema.ensure_object());
        schema
    }

    /// What `cargo crdgen` reads.
    pub fn export(&self, site: &Site) -> Export {
        let Structural { schema, notes, origins } = self.structural();
        Export {
            version: env!("CARGO_PKG_VERSION").into(),
            type_name: site.type_name.into(),
            module: site.module.into(),
            file: site.file.into(),
            line: site.line,
            column: site.column,
            crd: self.crd(schema),
            options: self.options(),
            notes,
            origins,
        }
    }

    fn additions(&self) -> Value {
        serde_json::from_str(self.additions).unwrap_or_default()
    }

    fn options(&self) -> CrdOptions {
        serde_json::from_value(self.additions()["options"].take()).unwrap_or_default()
    }

    fn has_status(&self) -> bool {
        self.envelope["spec"]["versions"][0]["subresources"]["status"].is_object()
    }

    /// The schema as schemars gives it, with the root's rules.
    fn raw(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut schema = match self.schema {
            SchemaSource::Derived(schema) | SchemaSource::Manual(schema) => schema(generator),
            SchemaSource::Disabled => root::open(self.has_status()).try_into().unwrap_or_default(),
        };
        if !self.rules.is_empty()
            && let Value::Array(rules) = schema.ensure_object().entry("x-kubernetes-validations").or_insert(json!([]))
        {
            rules.extend_from_slice(&self.rules);
        }
        schema
    }

    fn structural(&self) -> Structural {
        let mut generator = schema::generator();
        let mut raw = self.raw(&mut generator);
        if let SchemaSource::Derived(make) = self.schema {
            schema::add_written(&mut generator, &mut raw, make);
            (self.consult)(&mut generator, &mut raw);
        }
        let mut structural = schema::structural(&mut generator, raw);
        structural.notes.extend(root::conform(&mut structural.schema, self.has_status()));
        if let SchemaSource::Disabled = self.schema {
            let message = "`schema = \"disabled\"`: the server keeps every field and checks none".into();
            structural.notes.push(Note { path: SchemaPath::root(), message, declared: false });
        }
        structural
    }

    fn crd(&self, schema: Value) -> Value {
        let mut crd = self.envelope.clone();
        let additions = self.additions();
        for map in ["annotations", "labels"] {
            for (key, value) in additions[map].as_object().into_iter().flatten() {
                crd["metadata"][map][key] = value.clone();
            }
        }
        crd["spec"]["conversion"] = additions["conversion"].clone();
        if let Some(version) = crd["spec"]["versions"].get_mut(0) {
            let status = self.has_status().then(|| json!({}));
            // Every kube version gives the same bytes this way; kube 2 writes `subresources: {}`.
            let has_subresources = status.is_some() || additions["scale"].is_object();
            version["subresources"] =
                has_subresources.then(|| json!({"status": status, "scale": additions["scale"]})).into();
            version["schema"] = json!({"openAPIV3Schema": null});
        }
        if let Some(place) = SchemaPath::of_root_schema(0).find_mut(&mut crd) {
            *place = schema;
        }
        dropped::remove(&mut crd);
        crd
    }
}
