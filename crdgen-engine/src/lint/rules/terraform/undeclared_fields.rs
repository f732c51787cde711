use crdgen_core::crd::terraform::TerraformType;
use crdgen_core::crd::{AdditionalProperties, EMBEDDED, Edge, PRESERVE, RESOURCE_FIELDS, SchemaNode};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "undeclared-fields",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "An object allows fields that Terraform cannot set",
    explanation: "\
The provider gives an object with `type: object` and `properties` exactly those fields. It ignores
`x-kubernetes-preserve-unknown-fields`, `additionalProperties: true` and `x-kubernetes-embedded-resource`, and refuses
any other key (providers 2.25.2 to 3.1.0):

```text
Attribute not found in schema: Unable to find schema type for attribute: object.spec.config.extra
```

Drop `type` and keep `x-kubernetes-preserve-unknown-fields: true`: the server still checks the declared fields. In an
embedded resource, declare `apiVersion`, `kind` and `metadata`. At the root, where other fields are unusual, this is a
note.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let is_typed = |schema: &&SchemaNode<'_>| {
        TerraformType::of(schema.schema) == TerraformType::Object && provider::is_managed(crd, schema)
    };
    let preserving = crd.schemas.with(PRESERVE).filter(|schema| schema.preserves_unknown_fields());
    let allowing = crd.schemas.with("additionalProperties").filter(|schema| {
        schema.additional_properties() == AdditionalProperties::Allowed && !schema.preserves_unknown_fields()
    });
    for object in preserving.chain(allowing).filter(is_typed) {
        let draft =
            report.add(&object.path, format!("Terraform can set only the declared fields of {}", describe(object)));
        if object.edge == Edge::Root {
            draft.level(Level::Note).help("declare each field that a resource may have at its top");
        } else if object.is_embedded_resource() {
            draft.help("remove `properties`, so that the embedded resource can be anything").help_in_rust(
                "put `#[schemars(transform = field::opaque)]` on the field, so that it can be any resource",
            );
        } else {
            draft.help_typeless(object);
        }
    }
    let embedded =
        crd.schemas.with(EMBEDDED).filter(|schema| schema.is_embedded_resource() && schema.edge != Edge::Root);
    for object in embedded.filter(|object| !object.preserves_unknown_fields()).filter(is_typed) {
        if let Some(name) = RESOURCE_FIELDS.iter().find(|name| object.property(name).is_none()) {
            report
                .add(&object.path, format!("Terraform cannot set the `{name}` of the resource in {}", describe(object)))
                .help("declare `apiVersion`, `kind` and `metadata` under `properties`")
                .help_in_rust("give the struct the fields `apiVersion`, `kind` and `metadata`");
        }
    }
}
