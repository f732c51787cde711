//! What generated code hands over, and the three things that it asks for in return.

use schemars::{Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{CrdOptions, Export, Site, fit, root};
use crate::crd::{Crd, SchemaPath, VALIDATIONS, Version, dropped};
use crate::schema::{self, Note, Reading, Structural};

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
    /// How the root type is read.
    pub reading: Reading,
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

/// For kube's CRD and rule types, which always serialize.
pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

impl Definition {
    /// `CustomResourceExt::crd`, as the user's own `CustomResourceDefinition`.
    pub fn typed_crd<Typed: DeserializeOwned + Default>(&self) -> Typed {
        let Structural { schema, origins, .. } = self.structural();
        let mut crd = self.crd(schema);
        fit::fit(&mut crd, &[&origins], self.options().descriptions);
        // The author can give a keyword a value of the wrong type. `crd()` can neither fail nor hand out a looser schema,
        // so it gives one that the server refuses, with the reason in it.
        Typed::deserialize(&crd).unwrap_or_else(|error| {
            let refused = json!({"description": format!("This schema is invalid; run `cargo crdgen`: {error}")});
            Typed::deserialize(&self.crd(refused)).unwrap_or_default()
        })
    }

    /// `JsonSchema::json_schema` of the root type.
    pub fn json_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        if !schema::is_own(generator) {
            return self.structural().schema.try_into().unwrap_or_default();
        }
        // The type is a field of another, whose passes will see to it. They must also see any cycle through it.
        let mut schema = self.with_rules(match self.schema {
            SchemaSource::Derived(make) | SchemaSource::Manual(make) => make(generator),
            SchemaSource::Disabled => self.open(),
        });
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
        Crd::new(&self.envelope).versions().any(Version::has_status_subresource)
    }

    fn open(&self) -> Schema {
        root::open(self.has_status()).try_into().unwrap_or_default()
    }

    fn with_rules(&self, mut schema: Schema) -> Schema {
        if !self.rules.is_empty()
            && let Value::Array(rules) = schema.ensure_object().entry(VALIDATIONS).or_insert(json!([]))
        {
            rules.extend_from_slice(&self.rules);
        }
        schema
    }

    /// The server looks for the replicas under one name, and no schema can move them there from another.
    fn scale_notes(&self, raw: &Schema, generator: &SchemaGenerator) -> Vec<Note> {
        let additions = self.additions();
        let Some(path) = additions["scale"]["specReplicasPath"].as_str() else { return Vec::new() };
        let steps: Vec<&str> = path.split('.').skip(1).collect();
        let Some((name, other)) = schema::other_names(raw.as_value(), generator.definitions(), &steps) else {
            return Vec::new();
        };
        let message = format!(
            "the scale subresource knows only `{path}`, so the server refuses to scale an object that has `{other}` \
             in place of `{name}`; rewrite those objects, and then remove the alias"
        );
        let path = steps.iter().fold(SchemaPath::root(), |path, step| path.descend(&["properties", step]));
        vec![Note { path, message, declared: true }]
    }

    fn structural(&self) -> Structural {
        let mut generator = schema::generator();
        let raw = self.with_rules(match self.schema {
            SchemaSource::Derived(make) => schema::corrected(&mut generator, make, self.reading),
            SchemaSource::Manual(make) => schema::steady(&mut generator, make),
            SchemaSource::Disabled => self.open(),
        });
        let scale_notes = self.scale_notes(&raw, &generator);
        let mut structural = schema::structural(&mut generator, raw);
        structural.notes.extend(scale_notes);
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
