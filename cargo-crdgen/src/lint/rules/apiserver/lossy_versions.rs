use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::{Edge, Located};

pub const RULE: Rule = Rule {
    name: "lossy-versions",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "Versions with different fields have no conversion webhook",
    explanation: "\
Without a webhook the server converts an object by changing its `apiVersion` and pruning the fields that the other version
lacks. A field that the storage version lacks is accepted and never stored. A field that a served version lacks is lost
when a client of that version reads an object and writes it back. Neither gives an error.

Give the versions the same fields, stop serving the old one, or declare a webhook with `#[crd(conversion_webhook(...))]`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let Some(stored) = crd.versions().map(crdgen_core::crd::Version::located).find(|version| version.flag("storage"))
    else {
        return;
    };
    if crd.root.value["spec"]["conversion"]["strategy"] == "Webhook" {
        return;
    }
    let help = "give both versions the field, or convert between them with a webhook";
    for served in crd
        .versions()
        .map(crdgen_core::crd::Version::located)
        .filter(|version| version.flag("served") && !version.flag("storage"))
    {
        let [served_name, stored_name] = [&served, &stored].map(|version| version.text("name").unwrap_or_default());
        let [Some(served), Some(stored)] = [&served, &stored].map(|it| it.descend(&["schema", "openAPIV3Schema"]))
        else {
            continue;
        };
        if served.value == stored.value {
            continue;
        }
        for field in pruned(&served, stored.value, true) {
            let message =
                format!("this field of {served_name} is never stored: the storage version {stored_name} lacks it");
            report.add(&field.path, message).help(help);
        }
        for field in pruned(&stored, served.value, true) {
            let message =
                format!("this field of {stored_name} is lost when an object is updated through {served_name}");
            report.add(&field.path, message).help(help);
        }
    }
}

/// The outermost parts of `schema` whose values `other` prunes.
fn pruned<'a>(schema: &Located<'a>, other: &Value, is_root: bool) -> Vec<Located<'a>> {
    let keeps_unknown = other["x-kubernetes-preserve-unknown-fields"] == true;
    let is_resource = is_root || other["x-kubernetes-embedded-resource"] == true;
    let mut lost = Vec::new();
    for (edge, child) in schema.subschemas() {
        let counterpart = match edge {
            Edge::Property("apiVersion" | "kind" | "metadata") if is_resource => continue,
            Edge::Property(name) => other["properties"].get(name).or(other.get("additionalProperties")),
            Edge::Values => other.get("additionalProperties"),
            Edge::Items if let Some(items) = other.get("items") => Some(items),
            _ => continue,
        };
        match counterpart {
            Some(counterpart) => lost.extend(pruned(&child, counterpart, false)),
            None if keeps_unknown => {}
            None => lost.push(child),
        }
    }
    let loses_unknown =
        schema.flag("x-kubernetes-preserve-unknown-fields") && !keeps_unknown && other["type"] == "object";
    lost.extend((loses_unknown && other.get("additionalProperties").is_none()).then(|| schema.clone()));
    lost
}
