//! The setting `file-name`: a template for the names of generated files.

use std::str::FromStr;

use crdgen_core::crd::Crd;

/// The names that a template may hold in braces.
const PLACEHOLDERS: [&str; 5] = ["name", "plural", "singular", "kind", "group"];

/// A file name with placeholders, such as `{singular}-crd.yaml`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileNameTemplate(String);

impl FileNameTemplate {
    /// The name of the file for `crd`.
    pub fn for_crd(&self, crd: Crd<'_>) -> String {
        let values = [crd.name(), crd.plural(), &crd.singular(), crd.kind(), crd.group()];
        fill(&self.0, values)
    }
}

impl Default for FileNameTemplate {
    fn default() -> Self {
        Self("{name}.yaml".to_owned())
    }
}

impl FromStr for FileNameTemplate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let filled = fill(text, ["a"; 5]);
        if filled.contains(['{', '}']) {
            return Err(format!("the placeholders of a file name are `{{{}}}`", PLACEHOLDERS.join("}`, `{")));
        }
        if filled.contains(['/', '\\']) {
            return Err("a file name has no folder; set `out-dir` for that".to_owned());
        }
        if ![".yaml", ".yml"].iter().any(|ending| filled.ends_with(ending)) {
            return Err("a file name ends in `.yaml` or `.yml`, or else `kubectl apply` passes it over".to_owned());
        }
        Ok(Self(text.to_owned()))
    }
}

fn fill(template: &str, values: [&str; 5]) -> String {
    let pairs = PLACEHOLDERS.into_iter().zip(values);
    pairs.fold(template.to_owned(), |name, (placeholder, value)| name.replace(&format!("{{{placeholder}}}"), value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fills_in_each_placeholder() {
        let names = json!({"kind": "Lamp", "plural": "lamps"});
        let crd = json!({"metadata": {"name": "lamps.a.io"}, "spec": {"group": "a.io", "names": names}});
        let template: FileNameTemplate = "{name} {plural} {singular} {kind} {group}.yml".parse().unwrap();
        assert_eq!(template.for_crd(Crd::new(&crd)), "lamps.a.io lamps lamp Lamp a.io.yml");
    }

    #[test]
    fn refuses_what_is_no_yaml_file_name() {
        for text in ["{plurals}.yaml", "{name.yaml", "crds/{name}.yaml", "{name}", "{name}.json"] {
            assert!(text.parse::<FileNameTemplate>().is_err(), "{text}");
        }
    }
}
