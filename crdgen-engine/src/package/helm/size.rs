//! Whether Helm can store a chart.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::is_template;
use crate::finding::{Finding, Level, Rule};
use crate::package::File;

pub static TOO_LARGE: Rule = Rule {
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

/// The findings on the size of `chart`.
pub fn check_size(chart: &[File]) -> Vec<Finding> {
    let finding = |level: Level, message: String| Finding {
        level,
        help: Some("split the CRDs over several charts, or shorten their descriptions".to_owned()),
        ..Finding::new(&TOO_LARGE, message)
    };
    let mut findings = Vec::new();
    for file in chart.iter().filter(|file| file.contents.len() > FILE_LIMIT) {
        let message = format!("{} is larger than the 5 MiB that Helm reads of a file", file.path);
        findings.push(finding(Level::Error, message));
    }
    let bytes = secret_bytes(chart);
    if bytes > SECRET_LIMIT / 4 * 3 {
        let message = format!(
            "Helm would store this release in a Secret of about {bytes} bytes, and the limit is {SECRET_LIMIT}"
        );
        findings.push(finding(if bytes > SECRET_LIMIT { Level::Error } else { Level::Note }, message));
    }
    findings
}

/// An upper estimate of the Secret in which Helm stores a release of this chart.
///
/// That is base64 of gzip of JSON, and the JSON holds every template twice: in base64, and rendered.
pub fn secret_bytes(chart: &[File]) -> usize {
    let stored: Vec<Value> =
        chart.iter().map(|file| json!({"name": file.path, "data": BASE64.encode(&file.contents)})).collect();
    let manifest: String = chart
        .iter()
        .filter(|file| is_template(&file.path))
        .map(|file| format!("---\n# Source: {}\n{}", file.path, String::from_utf8_lossy(&file.contents)))
        .collect();
    let release = json!([stored, manifest]).to_string();
    let as_go_writes_it = release.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026");

    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    let compressed = gzip.write_all(as_go_writes_it.as_bytes()).and_then(|()| gzip.finish());
    let bytes = compressed.expect("writing to memory cannot fail").len().div_ceil(3) * 4;
    bytes + bytes * MARGIN_PERCENT / 100
}
