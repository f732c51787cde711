use crdgen_core::server::cel::Fault;

use crate::finding::{Level, Profile, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "cel-cost",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "the estimated cost of CEL rules is over the server's budget",
    explanation: "\
The server estimates the worst-case cost of each expression. It allows 10,000,000 for one and 100,000,000 for all those \
in a version's schema:

```text
Forbidden: estimated rule cost exceeds budget by factor of more than 100x (try simplifying the rule, or adding \
maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared)
Forbidden: x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema exceeds budget
```

A list, map or string without a bound is taken to fill a 3 MiB request, and a rule inside a list or map counts once for \
each element. The finding names the fields to bound and the largest bound that fits. In Rust, set one with \
`#[schemars(length(max = …))]`.

Some values, such as the result of `string(…)`, have no size that the server knows, so no bound helps a rule that joins \
or searches them. `'%s'.format([…])` builds a message at a fixed cost.",
};

pub const CHECKS: &[Check] = &[Check::Crd(|crd, report| crd.report_cel(&[Fault::Cost], report))];
