use crdgen_core::server::cel::Fault;

use crate::finding::{Level, Profile, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "cel-too-new",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "a CEL expression needs a later Kubernetes version",
    explanation: "\
CEL's libraries have grown with Kubernetes, and a server takes a new one in a CRD only one release after the release \
that added it. An older server says:

```text
compilation failed: ERROR: <input>:1:5: undeclared reference to 'isIP' (in container '')
```

The finding names the first version that compiles the expression. Write it another way, or raise `--kube-version` if no \
older cluster has to take the CRD.",
};

pub const CHECKS: &[Check] = &[Check::Crd(|crd, report| crd.report_cel(&[Fault::TooNew], report))];
