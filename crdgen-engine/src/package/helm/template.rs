//! The template of one CRD. Only the actions that are written here run: the CRD's own text stays text.

use serde_json::{Map, Value};

use crate::document::{Braces, to_yaml_with};

/// In a chart of the project's own, `crds` may be missing, or be a flag. A value from `--set-string` is text.
const OPENING: &str = r#"{{- $crds := ternary .Values.crds (dict "install" .Values.crds) (kindIs "map" .Values.crds) }}
{{- if ne (toString (get $crds "install")) "false" }}
"#;

const NAMESPACE: &str = r#"{{- $namespace := get $crds "webhookNamespace" | default .Release.Namespace | toString }}
"#;

const KEEP: &str = r#"{{- if ne (toString (get $crds "keep")) "false" }}
{{- $_ := set $annotations "helm.sh/resource-policy" "keep" }}
{{- end }}
"#;

/// Helm trims each document, which without a last line would change a block scalar that ends the file.
const CLOSING: &str = "# End of the CRD.\n{{- end }}\n";

/// The annotations that name a cert-manager object as `<namespace>/<name>`.
const CA_SOURCES: [&str; 2] = ["cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret"];

/// The namespace of the conversion webhook's Service, as a JSON pointer.
const WEBHOOK_NAMESPACE: &str = "/spec/conversion/webhook/clientConfig/service/namespace";

pub fn of_crd(crd: &Value) -> String {
    let mut head = crd.clone();
    let labels = take_metadata(&mut head, "labels");
    let mut annotations = take_metadata(&mut head, "annotations");
    // Helm deletes a hook before it creates it again, and with a CRD go all its resources.
    annotations.retain(|key, _| !key.starts_with("helm.sh/hook") && key != "helm.sh/resource-policy");

    let stand_in = unused_word(crd);
    let has_webhook = head.pointer_mut(WEBHOOK_NAMESPACE).map(|it| *it = stand_in.as_str().into()).is_some();
    let spec = head.as_object_mut().and_then(|members| members.remove_entry("spec"));
    let spec = to_yaml_with(&Value::from_iter(spec), Braces::Escape).replace(&stand_in, "{{ quote $namespace }}");
    let uses_namespace = has_webhook || CA_SOURCES.iter().any(|key| annotations.contains_key(*key));

    let parts = [
        OPENING,
        if uses_namespace { NAMESPACE } else { "" },
        &dictionary("labels", &labels),
        &dictionary("annotations", &annotations),
        KEEP,
        // `metadata` comes last here, so the labels and annotations continue it.
        &to_yaml_with(&head, Braces::Escape),
        &merged_with_values("labels"),
        &merged_with_values("annotations"),
        &spec,
        CLOSING,
    ];
    // Helm deletes `<no value>` from what it has rendered, in one pass, so the outer one of a nested pair survives.
    parts.concat().replace("<no value>", "<no <no value>value>")
}

fn take_metadata(crd: &mut Value, field: &str) -> Map<String, Value> {
    match crd.get_mut("metadata").and_then(Value::as_object_mut).and_then(|metadata| metadata.remove(field)) {
        Some(Value::Object(members)) => members,
        _ => Map::new(),
    }
}

/// A word that YAML writes as it is, and that `crd` does not hold.
fn unused_word(crd: &Value) -> String {
    let text = crd.to_string();
    let longest_run = text.split(|character| character != 'Z').map(str::len).max().unwrap_or_default();
    format!("namespace{}", "Z".repeat(longest_run + 1))
}

/// The actions that make `$variable` a dictionary of the CRD's own `members`.
fn dictionary(variable: &str, members: &Map<String, Value>) -> String {
    let mut sorted: Vec<(&String, &Value)> = members.iter().collect();
    sorted.sort_unstable_by_key(|(key, _)| *key);
    let mut actions = format!("{{{{- ${variable} := dict }}}}\n");
    for (key, value) in sorted {
        let text = value.as_str().unwrap_or_default();
        let value = match text.split_once('/') {
            Some((_, name)) if variable == "annotations" && CA_SOURCES.contains(&key.as_str()) => {
                format!("(print $namespace {})", go_string(&format!("/{name}")))
            }
            _ => go_string(text),
        };
        actions += &format!("{{{{- $_ := set ${variable} {} {value} }}}}\n", go_string(key));
    }
    actions
}

/// Go reads each escape that JSON writes.
fn go_string(text: &str) -> String {
    Value::from(text).to_string()
}

/// The field `field` of `metadata`: the variable of that name, with the value of that name laid over it.
fn merged_with_values(field: &str) -> String {
    const SECTION: &str = r#"  {{- with mergeOverwrite $FIELD (get $crds "FIELD" | default dict) }}
  FIELD:
    {{- range $key, $value := . }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
  {{- end }}
"#;
    SECTION.replace("FIELD", field)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_template_holds_no_action_of_the_users() {
        let text = of_crd(&json!({"metadata": {"name": "a.b"}, "spec": {"text": "a {{ .x }} {{{ <no value>"}}));
        let spec = text.split_once("\nspec:").unwrap().1.strip_suffix(CLOSING).unwrap();
        assert!(!spec.contains("{{") && spec.contains("<no <no value>value>"), "{text}");
    }

    #[test]
    fn a_crd_is_no_hook() {
        let text = of_crd(&json!({"metadata": {"annotations": {"helm.sh/hook": "pre-install", "mine": "x"}}}));
        assert!(text.contains(r#"set $annotations "mine" "x""#) && !text.contains("hook"), "{text}");
    }
}
