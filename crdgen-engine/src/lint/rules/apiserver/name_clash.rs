use std::collections::HashMap;

use crdgen_core::crd::{Crd, SchemaPath};
use serde_json::{Value, json};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Draft, Report};

pub const RULE: Rule = Rule {
    name: "name-clash",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A name is already in use in the API group",
    explanation: "\
Within a group, the plurals, singulars and short names of all CRDs must differ, and so must their kinds and list kinds.
The server stores a CRD that repeats one, and then never serves it. Only its status says why:

```text
NamesAccepted=False ShortNamesConflict: \"bk\" is already in use
Established=False NotAccepted: not all names are accepted
```

crdgen compares the CRDs of one folder, one package or one workspace.

A short name that is the CRD's own plural or singular adds nothing, and gets a note. A fresh install accepts it, but a
cluster that has the CRD without it does not, so `diff` reports adding one as `name-taken`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// Names of one role can clash only with those of the roles in the same namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Resources,
    Kinds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plural,
    Singular,
    ShortName,
    Kind,
    ListKind,
}

impl Role {
    fn namespace(self) -> Namespace {
        match self {
            Role::Plural | Role::Singular | Role::ShortName => Namespace::Resources,
            Role::Kind | Role::ListKind => Namespace::Kinds,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Role::Plural => "plural",
            Role::Singular => "singular",
            Role::ShortName => "short name",
            Role::Kind => "kind",
            Role::ListKind => "list kind",
        }
    }

    /// The option of `#[kube(…)]` that decides it.
    fn option(self) -> &'static str {
        match self {
            Role::Plural => "plural",
            Role::Singular => "singular",
            Role::ShortName => "shortname",
            Role::Kind | Role::ListKind => "kind",
        }
    }
}

/// A name that a CRD asks for.
struct Claim {
    role: Role,
    name: String,
    path: SchemaPath,
}

impl Claim {
    fn draft(&self, message: String) -> Draft {
        let mut draft = Draft { path: self.path.clone(), message, ..Draft::default() };
        draft.help(format!("choose another {}", self.role.noun()));
        draft.help_in_rust(format!("choose another with `#[kube({} = \"…\")]`", self.role.option()));
        draft
    }
}

fn claims(crd: Crd<'_>) -> Vec<Claim> {
    let names = SchemaPath::root().descend(&["spec", "names"]);
    let claim = |role: Role, name: &str, path: SchemaPath| Claim { role, name: name.to_owned(), path };
    let mut claims = vec![
        claim(Role::Plural, crd.plural(), names.child("plural")),
        claim(Role::Singular, &crd.singular(), names.child("singular")),
        claim(Role::Kind, crd.kind(), names.child("kind")),
        claim(Role::ListKind, &crd.list_kind(), names.child("listKind")),
    ];
    for (index, name) in crd.short_names().enumerate() {
        claims.push(claim(Role::ShortName, name, names.child("shortNames").index(index)));
    }
    claims.retain(|claim| !claim.name.is_empty());
    claims
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let singular = crd.singular();
    for claim in claims(crd.crd).iter().filter(|claim| claim.role == Role::ShortName) {
        let own = match &claim.name {
            name if name == crd.plural() => Role::Plural,
            name if *name == singular => Role::Singular,
            _ => continue,
        };
        report
            .add(&claim.path, format!("the short name `{}` is already this CRD's {}", claim.name, own.noun()))
            .level(Level::Note)
            .help("remove it")
            .help_in_rust(format!("remove `#[kube(shortname = \"{}\")]`", claim.name));
    }
}

/// A name that two CRDs of a set ask for. Each is known by its position in the set.
pub struct Clash {
    pub first: usize,
    pub second: usize,
    /// The finding on the second.
    pub draft: Draft,
}

/// The clashes among `crds`. Copies of one CRD do not clash.
pub fn among<'a>(crds: impl Iterator<Item = Crd<'a>>) -> Vec<Clash> {
    let mut taken: HashMap<(&str, Namespace, String), (usize, &str, Role)> = HashMap::new();
    let mut clashes = Vec::new();
    for (position, crd) in crds.enumerate().filter(|(_, crd)| !crd.group().is_empty()) {
        let mut kind_clashes = false;
        for claim in claims(crd) {
            let key = (crd.group(), claim.role.namespace(), claim.name.clone());
            let (first, holder, role) = *taken.entry(key).or_insert((position, crd.name(), claim.role));
            if holder == crd.name() || (claim.role == Role::ListKind && kind_clashes) {
                continue;
            }
            kind_clashes |= claim.role == Role::Kind;
            let message = format!(
                "the {} `{}` is also the {} of {holder}, so the server serves only one of the two CRDs",
                claim.role.noun(),
                claim.name,
                role.noun()
            );
            clashes.push(Clash { first, second: position, draft: claim.draft(message) });
        }
    }
    clashes
}

/// A CRD with only what [`among`] reads of `crd`.
pub fn names_of(crd: Crd<'_>) -> Value {
    let names = crd.located().descend(&["spec", "names"]).map(|names| names.value);
    json!({"metadata": {"name": crd.name()}, "spec": {"group": crd.group(), "names": names}})
}
