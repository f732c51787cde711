use crdgen_core::crd::size;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::leaves::{self, Leaf};
use crate::lint::clients::openapi;
use crate::lint::{Check, CrdUnderCheck, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "long-key",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "A name is too long for YAML",
    explanation: "\
The server reads a server-side apply as YAML, which looks only 1,024 characters ahead for the colon after a key. kubectl
and Terraform (provider 3.1.0) cannot apply a CRD with a longer name in it:

```text
error converting YAML to JSON: yaml: did not find expected ',' or '}'
```

Installed another way, it **breaks `/openapi/v2` for the whole cluster**. Then `kubectl apply` of any `List` fails with
`the server is currently unable to handle the request`.

Keep names to 1,022 characters.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check), Check::OpenApi(check_served)];

/// The most characters in a key as JSON, with its quotes.
const LONGEST: usize = 1024;
const HELP: &str = "use a name of at most 1022 characters";

fn is_too_long(name: &str) -> bool {
    // No character takes more than six in JSON.
    name.len() * 6 + 2 > LONGEST && size::string_bytes(name) - (name.len() - name.chars().count()) > LONGEST
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (path, _) in crd.odd_leaves.iter().filter(|(_, leaf)| matches!(leaf, Leaf::Key(name) if is_too_long(name))) {
        report.add(path, "server-side apply cannot read a name this long").at_key().help(HELP);
    }
}

fn check_served(document: &OpenApi<'_>, report: &mut Report) {
    // Terraform reads the document as JSON, and is unharmed.
    let is_fatal =
        |leaf| document.options.checks(Profile::Kubectl) && matches!(leaf, Leaf::Key(name) if is_too_long(name));
    for (path, _) in leaves::find(&document.root, is_fatal) {
        let message = format!("{} has a name so long that it breaks `/openapi/v2` for kubectl", openapi::owner(&path));
        report.add(&path, message).at_key().help(HELP);
    }
}
