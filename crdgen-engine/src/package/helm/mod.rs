//! A Helm chart that holds only CRDs.
//!
//! They go in `templates/`, because Helm never upgrades what is in `crds/`. Each template stands alone, so the
//! templates can also be put into a chart of the project's own.

mod size;
mod template;

use serde_json::{Value, json};

use super::input::Crds;
use super::{File, Marker, Release, archive};
use crate::document::to_yaml;
use crate::finding::{Finding, Level, Rule};

pub use size::secret_bytes;
pub(super) use size::{TOO_LARGE, check_size};

/// The file that makes a folder a chart.
pub const CHART_FILE: &str = "Chart.yaml";

/// The file of default values. The templates have the same defaults, and work without it.
pub const VALUES_FILE: &str = "values.yaml";

pub(super) static ALREADY_IN_CHART: Rule = Rule {
    name: "crd-twice-in-chart",
    profiles: &[],
    level: Level::Error,
    summary: "The chart has this CRD in another file too",
    explanation: "\
Reported for a `helm` package that is written into a chart of the project's own. Helm installs what is in the chart's
`crds/` first, and not as a part of the release. It then finds the template's CRD there already, and stops:

```text
exists and cannot be imported into the current release: invalid ownership metadata
```

Remove the copy that crdgen does not keep up to date, such as a template of your own, or one in a file of `crds/` that
holds other objects too.",
};

const VALUES: &str = "\
crds:
  # Whether the release installs and upgrades the CRDs.
  install: true
  # Whether they stay when the release is uninstalled. Deleting a CRD deletes all of its resources.
  keep: true
  # Added to each CRD.
  annotations: {}
  labels: {}
  # The namespace of a conversion webhook's Service, and of its cert-manager Certificate. If empty, the release's.
  webhookNamespace: \"\"
";

pub(super) fn chart(crds: &Crds, release: &Release, marker: Marker<'_>) -> Vec<File> {
    let about = json!({
        "apiVersion": "v2",
        "name": release.name,
        "version": release.version,
        "appVersion": release.version,
        "description": "CustomResourceDefinitions. An upgrade updates them, and an uninstall leaves them in place.",
    });
    let mut files = vec![
        marker.commented(CHART_FILE, &to_yaml(&about)),
        marker.commented(VALUES_FILE, VALUES),
        // Helm would otherwise store the archive in the release.
        marker.commented(".helmignore", &format!("*.tar.gz\n*.tgz\n{}\n", archive::SUMS)),
    ];
    for (name, crd) in crds {
        files.push(template_file(format!("templates/{name}.yaml"), crd, marker));
    }
    files
}

pub(super) fn template_file(path: String, crd: &Value, marker: Marker<'_>) -> File {
    marker.template(path, &template::of_crd(crd))
}

/// Whether the file at `path` of a chart is a template.
pub fn is_template(path: &str) -> bool {
    path.starts_with("templates/")
}

/// The finding on a file that defines the CRD `name`, which the chart has at the path `home`.
pub fn defined_twice(name: &str, home: &str) -> Finding {
    Finding {
        crd: Some(name.to_owned()),
        help: Some(format!("remove it from this file; crdgen keeps it up to date in {home}")),
        ..Finding::new(&ALREADY_IN_CHART, format!("the chart would install {name} twice"))
    }
}
