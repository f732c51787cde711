//! The names that a cluster does not give a CRD, because it has given them out already.
//!
//! The server stores any names, and a controller then accepts each role's unless the API group has one of them in use:
//! by another CRD, or by the same one in another role. It tries again whenever a name is set free. A CRD that a release
//! leaves out is still in the cluster, and keeps its names.

use std::collections::{BTreeMap, HashMap};

use crdgen_core::crd::{Crd, SchemaPath};

use super::change::Changes;
use super::rules::NAME_TAKEN;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameRole {
    Plural,
    Singular,
    ShortNames,
    Kind,
    ListKind,
}

impl NameRole {
    const ALL: [Self; 5] = [Self::Plural, Self::Singular, Self::ShortNames, Self::Kind, Self::ListKind];

    fn names(self, crd: Crd<'_>) -> Vec<String> {
        let mut names = match self {
            Self::Plural => vec![crd.plural().to_owned()],
            Self::Singular => vec![crd.singular()],
            Self::ShortNames => crd.short_names().map(str::to_owned).collect(),
            Self::Kind => vec![crd.kind().to_owned()],
            Self::ListKind => vec![crd.list_kind()],
        };
        names.retain(|name| !name.is_empty());
        names
    }

    /// Its member of `spec.names`, and what a message calls one such name.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Plural => ("plural", "plural"),
            Self::Singular => ("singular", "singular"),
            Self::ShortNames => ("shortNames", "short name"),
            Self::Kind => ("kind", "kind"),
            Self::ListKind => ("listKind", "list kind"),
        }
    }

    /// Kinds clash only with kinds, and the other names only with one another.
    fn is_kind(self) -> bool {
        matches!(self, Self::Kind | Self::ListKind)
    }
}

/// A CRD, by its name, and one role of its names.
type Holder<'a> = (&'a str, NameRole);

/// The names that a cluster has accepted.
#[derive(Default)]
struct AcceptedNames<'a> {
    held: BTreeMap<Holder<'a>, Vec<String>>,
    /// By the group, whether it is a kind, and the name.
    holders: HashMap<(&'a str, bool, String), Vec<Holder<'a>>>,
}

impl<'a> AcceptedNames<'a> {
    fn accept(&mut self, crd: Crd<'a>, role: NameRole) {
        let (holder, names) = ((crd.name(), role), role.names(crd));
        for freed in self.held.insert(holder, names.clone()).unwrap_or_default() {
            self.holders.entry((crd.group(), role.is_kind(), freed)).or_default().retain(|other| *other != holder);
        }
        for name in names {
            self.holders.entry((crd.group(), role.is_kind(), name)).or_default().push(holder);
        }
    }

    /// The first name that `crd` wants in `role` and that something else holds.
    fn conflict(&self, crd: Crd<'a>, role: NameRole) -> Option<(String, Holder<'a>)> {
        role.names(crd).into_iter().find_map(|name| {
            let holders = self.holders.get(&(crd.group(), role.is_kind(), name.clone()))?;
            let is_its_own = holders.contains(&(crd.name(), role));
            holders.first().filter(|_| !is_its_own).map(|holder| (name, *holder))
        })
    }
}

/// The changes to report for each of the `new` CRDs that keeps waiting for a name.
pub fn clashes<'a>(old: &BTreeMap<&'a str, Crd<'a>>, new: &BTreeMap<&'a str, Crd<'a>>) -> BTreeMap<&'a str, Changes> {
    let mut accepted = AcceptedNames::default();
    for crd in old.values() {
        NameRole::ALL.into_iter().for_each(|role| accepted.accept(*crd, role));
    }
    let with_roles = |crd: &Crd<'a>| (*crd, NameRole::ALL.to_vec());
    let mut waiting: Vec<(Crd<'a>, Vec<NameRole>)> =
        new.values().filter(|crd| !crd.group().is_empty()).map(with_roles).collect();
    let mut has_progressed = true;
    while has_progressed {
        has_progressed = false;
        for (crd, roles) in &mut waiting {
            // One pass judges all of a CRD's names by what was in use before it.
            let free: Vec<NameRole> = roles.extract_if(.., |role| accepted.conflict(*crd, *role).is_none()).collect();
            has_progressed |= !free.is_empty();
            free.into_iter().for_each(|role| accepted.accept(*crd, role));
        }
        waiting.retain(|(_, roles)| !roles.is_empty());
    }

    let mut found = BTreeMap::new();
    for (crd, roles) in waiting {
        let mut changes = Changes::new(crd.name());
        // Names that follow from one another clash together, and the first says it all.
        let (role, noun) = (roles[0], roles[0].words().1);
        let Some((name, (holder, held_as))) = accepted.conflict(crd, role) else { continue };
        let holder = if holder == crd.name() { "its own".to_owned() } else { format!("{holder}'s") };
        let harm = if old.contains_key(crd.name()) { "does not accept that name" } else { "never serves it" };
        let effect = format!(
            "asks for the {noun} `{name}`, which is {holder} {} already, so a cluster that is upgraded {harm}",
            held_as.words().1
        );
        changes.add(&NAME_TAKEN, &SchemaPath::root().descend(&["spec", "names", role.words().0]), effect);
        found.insert(crd.name(), changes);
    }
    found
}
