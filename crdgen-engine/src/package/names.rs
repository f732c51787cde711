//! Which CRDs a file of a package or of a chart holds.

use crdgen_core::crd::Crd;

use crate::document::Source;

/// The names of the CRDs in a file, which may be a Helm template.
pub fn crd_names_in(bytes: &[u8]) -> Vec<String> {
    match Source::read(bytes) {
        Ok(source) => source.crds().map(|crd| Crd::new(crd.value).name().to_owned()).collect(),
        Err(_) => {
            String::from_utf8_lossy(bytes).split("\n---").filter_map(name_in_template).map(str::to_owned).collect()
        }
    }
}

/// A template cannot be read as YAML, so this goes by its lines.
fn name_in_template(document: &str) -> Option<&str> {
    document.lines().find(|line| value_of("kind:", line) == Some("CustomResourceDefinition"))?;
    let mut in_metadata = document.lines().skip_while(|line| !line.starts_with("metadata:"));
    in_metadata.find_map(|line| value_of("name:", line.trim_start()))
}

fn value_of<'a>(key: &str, line: &'a str) -> Option<&'a str> {
    line.strip_prefix(key)?.split_whitespace().next().map(|word| word.trim_matches(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_documents_and_in_templates() {
        let json = br#"{"kind": "List", "items": [{"kind": "CustomResourceDefinition", "metadata": {"name": "a.b"}}]}"#;
        assert_eq!(crd_names_in(json), ["a.b"]);
        let template = "{{- if .x }}\nkind: Role\nmetadata:\n  name: c.d\n---\n\
                        kind: CustomResourceDefinition\nmetadata:\n  name: \"a.b\" # ours\n{{- end }}\n";
        assert_eq!(crd_names_in(template.replace('\n', "\r\n").as_bytes()), ["a.b"]);
    }
}
