//! A Helm chart that holds only CRDs.
//!
//! They go in `templates/`, because Helm never upgrades what is in `crds/`.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::input::Crds;
use super::{File, Kind, Release, archive};
use crate::document::{Braces, to_yaml, to_yaml_with};
use crate::finding::{Finding, Level, Rule};

pub(super) static TOO_LARGE: Rule = Rule {
    name: "chart-too-large",
    profiles: &[],
    level: Level::Error,
    summary: "Helm cannot store or load the chart",
    explanation: "\
Reported by `package --as helm`. Helm keeps each release, compressed, in one Secret, and a Secret holds 1 MiB:

```text
Secret \"sh.helm.release.v1.crds.v1\" is invalid: data: Too long: may not be more than 1048576 bytes
```

It also refuses any file of a chart that is over 5 MiB. Split the CRDs over several charts, or shorten their
descriptions. From three quarters of the limit up, a note gives the estimate.",
};

const SECRET_LIMIT: usize = 1 << 20;
const FILE_LIMIT: usize = 5 << 20;

/// Allows for the release's name and dates, and for Go's compressor differing a little from ours.
const MARGIN_PERCENT: usize = 1;

pub(super) fn chart(crds: &Crds, release: &Release) -> Vec<File> {
    let about = json!({
        "apiVersion": "v2",
        "name": release.name,
        "version": release.version,
        "appVersion": release.version,
        "description": "CustomResourceDefinitions. An upgrade updates them, and an uninstall leaves them in place.",
    });
    let mut files = vec![
        Kind::Helm.commented("Chart.yaml", &to_yaml(&about)),
        // Helm would otherwise store the archive in the release.
        Kind::Helm.commented(".helmignore", &format!("*.tar.gz\n*.tgz\n{}\n", archive::SUMS)),
    ];
    files.extend(crds.iter().map(|(name, crd)| Kind::Helm.commented(format!("templates/{name}.yaml"), &template(crd))));
    files
}

pub(super) fn check(chart: &[File]) -> Vec<Finding> {
    let finding = |level, message: String| Finding {
        level,
        help: Some("split the CRDs over several charts, or shorten their descriptions".to_owned()),
        ..Finding::new(&TOO_LARGE, message)
    };
    let mut findings: Vec<Finding> = (chart.iter().filter(|file| file.contents.len() > FILE_LIMIT))
        .map(|file| finding(Level::Error, format!("{} is larger than the 5 MiB that Helm reads of a file", file.path)))
        .collect();
    let bytes = secret_bytes(chart);
    if bytes > SECRET_LIMIT / 4 * 3 {
        let message = format!(
            "Helm would store this release in a Secret of about {bytes} bytes, and the limit is {SECRET_LIMIT}"
        );
        findings.push(finding(if bytes > SECRET_LIMIT { Level::Error } else { Level::Note }, message));
    }
    findings
}

fn template(crd: &Value) -> String {
    let mut crd = crd.clone();
    let mut annotations = crd["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    // Helm deletes a hook before it creates it again, and with a CRD go all its resources.
    annotations.retain(|key, _| !key.starts_with("helm.sh/hook"));
    annotations.insert("helm.sh/resource-policy".into(), "keep".into());
    crd["metadata"]["annotations"] = annotations.into();

    // Helm deletes `<no value>` from what it has rendered, in one pass, so the outer one of a nested pair survives.
    let text = to_yaml_with(&crd, Braces::Escape).replace("<no value>", "<no <no value>value>");
    // It also trims each document, which without a last line would change a block scalar that ends the file.
    text + "# End of the CRD.\n"
}

/// An upper estimate of the Secret in which Helm stores a release of this chart.
///
/// That is base64 of gzip of JSON, and the JSON holds every template twice: in base64, and rendered.
pub fn secret_bytes(chart: &[File]) -> usize {
    let stored: Vec<Value> =
        chart.iter().map(|file| json!({"name": file.path, "data": BASE64.encode(&file.contents)})).collect();
    let manifest: String = (chart.iter().filter(|file| file.path.starts_with("templates/")))
        .map(|file| format!("---\n# Source: {}\n{}", file.path, String::from_utf8_lossy(&file.contents)))
        .collect();
    let release = json!([stored, manifest]).to_string();
    let as_go_writes_it = release.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026");

    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    let compressed = gzip.write_all(as_go_writes_it.as_bytes()).and_then(|()| gzip.finish());
    let bytes = compressed.expect("writing to memory cannot fail").len().div_ceil(3) * 4;
    bytes + bytes * MARGIN_PERCENT / 100
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_holds_no_action_of_the_users() {
        let text = template(&json!({"metadata": {"name": "a.b"}, "spec": {"text": "a {{ .x }} {{{ <no value>"}}));
        assert!(!text.contains("{{") && text.contains("<no <no value>value>"), "{text}");
    }

    #[test]
    fn a_crd_is_kept_and_is_no_hook() {
        let text = template(&json!({"metadata": {"annotations": {"helm.sh/hook": "pre-install", "mine": "x"}}}));
        assert!(text.contains("helm.sh/resource-policy: keep") && text.contains("mine: x"), "{text}");
        assert!(!text.contains("hook"), "{text}");
    }
}
