use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, Shape, describe};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::SchemaNode;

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

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const EMBEDS: &str = "x-kubernetes-embedded-resource";

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let flagged = |keyword: &'static str| {
        let is_typed =
            |schema: &&SchemaNode<'_>| Shape::of(schema.value) == Shape::Object && provider::is_managed(crd, schema);
        crd.schemas.with(keyword).filter(move |schema| schema.located().flag(keyword)).filter(is_typed)
    };
    for object in
        flagged(PRESERVES).chain(flagged("additionalProperties").filter(|object| !object.preserves_unknown_fields()))
    {
        let draft =
            report.add(&object.path, format!("Terraform can set only the declared fields of {}", describe(object)));
        if object.parent().is_none() {
            draft.level(Level::Note).help("declare each field that a resource may have at its top");
        } else if object.is_embedded_resource() {
            draft.help("remove `properties`, so that the embedded resource can be anything");
        } else {
            draft.help(provider::TYPELESS_HELP);
        }
    }
    for object in flagged(EMBEDS).filter(|object| !object.preserves_unknown_fields() && object.parent().is_some()) {
        if let Some(name) =
            ["apiVersion", "kind", "metadata"].iter().find(|name| object.value["properties"].get(name).is_none())
        {
            report
                .add(&object.path, format!("Terraform cannot set the `{name}` of the resource in {}", describe(object)))
                .help("declare `apiVersion`, `kind` and `metadata` under `properties`");
        }
    }
}
