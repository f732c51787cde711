use crdgen_core::server::cel::Fault;

use crate::finding::{Level, Profile, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "cel-syntax",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "a CEL expression does not parse, or is too long or deep",
    explanation: "\
The server parses each `rule` and `messageExpression`, and refuses the CRD if one is not CEL:

```text
compilation failed: ERROR: <input>:1:15: Syntax error: token recognition error at: '= '
```

It also refuses an expression of more than 100,000 characters or 250 levels of nesting. A `messageExpression` is CEL \
too, so plain words in it need quotes; or put them in `message`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(|crd, report| crd.report_cel(&[Fault::Syntax, Fault::Limit], report))];
