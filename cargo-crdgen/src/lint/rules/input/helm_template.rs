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
```",
};

pub const CHECKS: &[Check] = &[];

pub const HELP: &str = "pipe the rendered chart in: `helm template --include-crds CHART | cargo crdgen lint -`";
