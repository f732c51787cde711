use crdgen_core::server::cel::Fault;

use crate::finding::{Level, Profile, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "cel-type",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "a CEL expression does not fit the schema's types",
    explanation: "\
The server gives `self` the type of the schema that has the rule, and checks each expression against it:

```text
compilation failed: ERROR: <input>:1:5: undefined field 'replica'
compilation failed: ERROR: <input>:1:12: found no matching overload for '_==_' applied to '(double, int)'
cel expression must evaluate to a bool
```

A rule sees only the properties that have a `type`, and only `name` and `generateName` of `metadata`. In a name, `-` is \
written `__dash__`, `.` is `__dot__`, `/` is `__slash__` and `__` is `__underscores__`. Numbers do not convert on their \
own, and a field is tested with `has(self.field)`, not against `null`.

Literals are checked too: patterns, durations, timestamps, format strings, and lists that mix types.",
};

pub const CHECKS: &[Check] = &[Check::Crd(|crd, report| crd.report_cel(&[Fault::Type], report))];
