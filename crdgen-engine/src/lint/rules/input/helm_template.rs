use crdgen_core::crd::SchemaPath;

use crate::document::Position;
use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "helm-template",
    profiles: &[],
    level: Level::Error,
    summary: "The file is a Helm template that has not been rendered",
    explanation: "\
A template is not YAML until Helm has filled it in. Check what Helm makes of it:

```sh
helm template --include-crds CHART | cargo crdgen lint -
```

In a folder, a template of a CRD is a warning, and any other template is skipped and counted.",
};

pub const CHECKS: &[Check] = &[];

pub const HELP: &str = "pipe the rendered chart in: `helm template --include-crds CHART | cargo crdgen lint -`";

/// Whether a finding comes from a template's action. A template parses if all its actions are inside strings, and then
/// fails as a bad name or the like. Inside a schema, braces are more likely to be the author's own text.
pub fn is_cause(level: Level, path: &SchemaPath, position: &Position) -> bool {
    let marked = &position.excerpt[position.highlight.clone()];
    level == Level::Error && marked.contains("{{") && marked.contains("}}") && path.field().is_root()
}
