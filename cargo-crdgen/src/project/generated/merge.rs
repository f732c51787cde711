//! Joins the types of one group and kind into one CRD with several versions.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use crdgen_core::assemble::{Export, fit};
use crdgen_core::crd::Note;
use crdgen_core::crd::SchemaPath;
use serde_json::Value;

/// A CRD that is ready to be checked and written.
#[derive(Clone, Debug)]
pub struct Merged {
    /// The CRD, with descriptions shortened if it was too large.
    pub crd: Value,
    /// For each entry of `spec.versions`, the index of the export that it came from.
    pub sources: Vec<usize>,
    /// Where the CRD says less than the types do. Paths start at the root of the CRD.
    pub notes: Vec<Note>,
}

/// A Rust type and where it is. It displays as `` `operator::v1::BackupSpec` (src/v1.rs:12) ``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeSite {
    /// The index of its export.
    pub index: usize,
    /// The type, with its module path.
    pub type_name: String,
    /// Its file.
    pub file: String,
    /// The line of its name.
    pub line: u32,
}

/// Why some types do not make one CRD.
#[derive(Clone, Debug, PartialEq)]
pub enum MergeError {
    /// There is no export, or one has no version.
    NoVersion,
    /// All these types have `storage = false`.
    NoStorage(Vec<TypeSite>),
    /// All these types are the storage version.
    SeveralStorage(Vec<TypeSite>),
    /// All these types have the named version.
    DuplicateVersion(String, Vec<TypeSite>),
    /// The types give different values for something that a CRD has once.
    Clash {
        /// What it is, such as `scope`.
        setting: String,
        /// What each type gives.
        values: Vec<(TypeSite, Value)>,
    },
}

/// What a CRD has once for all its versions, by the option that sets it. A type may leave the optional ones to another.
const SHARED: [(&str, &[&str]); 8] = [
    ("`group`", &["spec", "group"]),
    ("`kind`", &["spec", "names", "kind"]),
    ("the scope (`namespaced`)", &["spec", "scope"]),
    ("`plural`", &["spec", "names", "plural"]),
    ("`singular`", &["spec", "names", "singular"]),
    ("`shortname`", &["spec", "names", "shortNames"]),
    ("`category`", &["spec", "names", "categories"]),
    ("`conversion_webhook`", &["spec", "conversion"]),
];

/// Merges the exports of one group and kind. The result does not depend on their order: versions are listed as
/// Kubernetes ranks them (`v2`, `v1`, `v2beta1`, `v1alpha1`).
///
/// # Errors
/// Every way in which the types disagree, or do not have exactly one storage version.
pub fn merge(exports: &[&Export]) -> Result<Merged, Vec<MergeError>> {
    if exports.is_empty() || exports.iter().any(|export| !export.version().value.is_object()) {
        return Err(vec![MergeError::NoVersion]);
    }
    let mut members: Vec<Member> = exports.iter().enumerate().map(|(index, export)| Member { index, export }).collect();
    members.sort_by_key(|member| (rank(member.version_name()), &member.export.module, &member.export.type_name));

    let mut errors = version_errors(&members);
    let mut crd = members[0].export.crd.clone();
    for (setting, keys) in SHARED {
        errors.extend(share(&mut crd, &members, setting, keys).err());
    }
    for (noun, map) in [("annotation", "annotations"), ("label", "labels")] {
        let declared = exports.iter().filter_map(|export| export.crd["metadata"][map].as_object());
        for key in declared.flat_map(|entries| entries.keys()).collect::<BTreeSet<_>>() {
            errors.extend(share(&mut crd, &members, &format!("the {noun} `{key}`"), &["metadata", map, key]).err());
        }
    }
    errors.extend(option_errors(&members));
    if !errors.is_empty() {
        return Err(errors);
    }

    crd["spec"]["versions"] = members.iter().map(|member| member.export.version().value.clone()).collect();
    let mut notes = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let root = SchemaPath::of_root_schema(index);
        notes.extend(member.export.notes.iter().map(|note| Note { path: root.join(&note.path), ..note.clone() }));
    }
    let origins: Vec<&[_]> = members.iter().map(|member| &member.export.origins[..]).collect();
    let descriptions = exports.iter().map(|export| export.options.descriptions).max().unwrap_or_default();
    notes.extend(fit(&mut crd, &origins, descriptions).map(|message| Note {
        path: SchemaPath::root(),
        message,
        declared: false,
    }));
    Ok(Merged { crd, sources: members.iter().map(|member| member.index).collect(), notes })
}

struct Member<'a> {
    index: usize,
    export: &'a Export,
}

impl<'a> Member<'a> {
    fn version_name(&self) -> &'a str {
        self.export.version().name()
    }

    fn site(&self) -> TypeSite {
        let Export { module, type_name, file, line, .. } = self.export;
        TypeSite { index: self.index, type_name: format!("{module}::{type_name}"), file: file.clone(), line: *line }
    }
}

/// Sorts stable before beta before alpha, higher numbers first, and names of any other form last.
fn rank(name: &str) -> impl Ord {
    let number = |digits: &str| digits.parse::<u64>().ok();
    let ranked = name.strip_prefix('v').and_then(|rest| match (rest.split_once("beta"), rest.split_once("alpha")) {
        (Some((major, minor)), _) => Some((1, number(major)?, number(minor)?)),
        (_, Some((major, minor))) => Some((0, number(major)?, number(minor)?)),
        _ => Some((2, number(rest)?, 0)),
    });
    (Reverse(ranked), name)
}

fn version_errors(members: &[Member]) -> Vec<MergeError> {
    let sites = |members: &[Member]| members.iter().map(Member::site).collect();
    let mut errors: Vec<MergeError> = (members.chunk_by(|a, b| a.version_name() == b.version_name()))
        .filter(|same| same.len() > 1)
        .map(|same| MergeError::DuplicateVersion(same[0].version_name().to_owned(), sites(same)))
        .collect();
    let stored: Vec<&Member> = members.iter().filter(|member| member.export.version().is_storage()).collect();
    match stored[..] {
        [] => errors.push(MergeError::NoStorage(sites(members))),
        // Two types of one version are one mistake, and `storage = false` would not mend it.
        [first, .., last] if first.version_name() != last.version_name() => {
            errors.push(MergeError::SeveralStorage(stored.into_iter().map(Member::site).collect()));
        }
        _ => {}
    }
    errors
}

/// Sets `keys` in `crd` to the one value that the members give, or says that they give several.
fn share(crd: &mut Value, members: &[Member], setting: &str, keys: &[&str]) -> Result<(), MergeError> {
    let path = SchemaPath::root().descend(keys);
    let value = agreed(members, setting, |export| path.find(&export.crd).cloned())?;
    if let Some(value) = value {
        *keys.iter().fold(crd, |parent, key| &mut parent[key]) = value;
    }
    Ok(())
}

/// The options of `#[crd]` that are about the whole CRD.
fn option_errors(members: &[Member]) -> impl Iterator<Item = MergeError> {
    let file = agreed(members, "`file`", |export| export.options.file.clone().map(Value::from));
    let external = agreed(members, "`external`", |export| Some(export.options.external.into()));
    [file, external].into_iter().filter_map(Result::err)
}

/// The one value that the members give for `setting`, if any gives one.
fn agreed(
    members: &[Member],
    setting: &str,
    value_of: impl Fn(&Export) -> Option<Value>,
) -> Result<Option<Value>, MergeError> {
    let values: Vec<(TypeSite, Value)> =
        members.iter().filter_map(|it| Some((it.site(), value_of(it.export)?))).collect();
    let Some((_, first)) = values.first() else { return Ok(None) };
    if values.iter().all(|(_, value)| same_setting(value, first)) {
        Ok(Some(first.clone()))
    } else {
        Err(MergeError::Clash { setting: setting.to_owned(), values })
    }
}

/// Short names and categories mean the same in any order.
fn same_setting(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.iter().all(|x| b.contains(x)) && b.iter().all(|x| a.contains(x)),
        _ => a == b,
    }
}

impl MergeError {
    /// The types that the error is about.
    pub fn types(&self) -> Vec<&TypeSite> {
        match self {
            Self::NoVersion => Vec::new(),
            Self::NoStorage(all) | Self::SeveralStorage(all) | Self::DuplicateVersion(_, all) => all.iter().collect(),
            Self::Clash { values, .. } => values.iter().map(|(site, _)| site).collect(),
        }
    }

    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::NoVersion => "derive `SafeCrd` on a type",
            Self::NoStorage(_) => "remove `storage = false` from the version that the server should store",
            Self::SeveralStorage(_) => "add `#[kube(storage = false)]` to every version but one",
            Self::DuplicateVersion(..) => "give each type its own `version`, or its own `kind`",
            Self::Clash { .. } => "a CRD has one for all its versions, so make the types agree",
        }
    }
}

impl fmt::Display for TypeSite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` ({}:{})", self.type_name, self.file, self.line)
    }
}

impl fmt::Display for MergeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = self.types().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::NoVersion => out.write_str("there is no version to make a CRD of"),
            Self::NoStorage(_) => write!(out, "no storage version among {types}"),
            Self::SeveralStorage(_) => write!(out, "more than one storage version: {types}"),
            Self::DuplicateVersion(name, _) => write!(out, "version `{name}` is declared more than once: {types}"),
            Self::Clash { setting, values } => {
                let values: Vec<String> = values.iter().map(|(site, value)| format!("{site} has {value}")).collect();
                write!(out, "the versions disagree on {setting}: {}", values.join(", "))
            }
        }
    }
}

impl std::error::Error for MergeError {}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn export(version: &str, storage: bool) -> Export {
        Export {
            options: Default::default(),
            version: "0".into(),
            type_name: "Spec".into(),
            module: format!("op::{version}"),
            file: format!("src/{version}.rs"),
            line: 7,
            column: 12,
            crd: json!({
                "metadata": {"name": "backups.example.com"},
                "spec": {
                    "group": "example.com",
                    "scope": "Cluster",
                    "names": {"kind": "Backup", "plural": "backups"},
                    "versions": [{"name": version, "storage": storage}],
                },
            }),
            notes: vec![Note {
                path: SchemaPath::root().descend(&["properties", "spec"]),
                message: version.into(),
                declared: false,
            }],
            origins: Vec::new(),
        }
    }

    fn merge(exports: &[Export]) -> Result<Merged, Vec<MergeError>> {
        super::merge(&Vec::from_iter(exports))
    }

    fn messages(exports: &[Export]) -> Vec<String> {
        merge(exports).unwrap_err().iter().map(ToString::to_string).collect()
    }

    #[test]
    fn versions_are_ranked_whatever_order_they_come_in() {
        let ranked = ["v10", "v2", "v1", "v11beta2", "v3beta10", "v3beta2", "v12alpha1", "foo1", "foo10"];
        let mut exports = ranked.map(|name| export(name, name == "v1"));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            random.shuffle(&mut exports);
            let merged = merge(&exports).unwrap();
            for (index, name) in ranked.into_iter().enumerate() {
                assert_eq!(merged.crd["spec"]["versions"][index]["name"], name);
                assert_eq!(exports[merged.sources[index]].version().name(), name);
                let path = SchemaPath::of_root_schema(index).descend(&["properties", "spec"]);
                assert_eq!(merged.notes[index], Note { path, message: name.to_owned(), declared: false });
            }
        }
    }

    #[test]
    fn needs_exactly_one_storage_version() {
        assert_eq!(messages(&[export("v1", false)]), ["no storage version among `op::v1::Spec` (src/v1.rs:7)"]);
        assert_eq!(
            messages(&[export("v1", true), export("v2", true), export("v3", false)]),
            ["more than one storage version: `op::v2::Spec` (src/v2.rs:7), `op::v1::Spec` (src/v1.rs:7)"]
        );
        assert_eq!(merge(&[]).unwrap_err(), [MergeError::NoVersion]);
    }

    #[test]
    fn a_version_declared_twice_is_one_error() {
        let errors = merge(&[export("v1", true), export("v1", true)]).unwrap_err();
        assert!(matches!(&errors[..], [MergeError::DuplicateVersion(name, types)] if name == "v1" && types.len() == 2));
    }

    #[test]
    fn one_type_may_declare_what_all_share() {
        let (mut old, mut new) = (export("v1", true), export("v2", false));
        old.crd["spec"]["conversion"] = json!({"strategy": "Webhook"});
        old.crd["metadata"]["labels"] = json!({"a": "1"});
        new.crd["metadata"]["labels"] = json!({"b": "2"});
        old.crd["spec"]["names"]["shortNames"] = json!(["b", "bk"]);
        new.crd["spec"]["names"]["shortNames"] = json!(["bk", "b"]);
        let crd = merge(&[old, new]).unwrap().crd;
        assert_eq!(crd["spec"]["conversion"], json!({"strategy": "Webhook"}));
        assert_eq!(crd["metadata"]["labels"], json!({"a": "1", "b": "2"}));
    }

    #[test]
    fn reports_every_clash() {
        let (mut old, mut new) = (export("v1", true), export("v2", false));
        new.crd["spec"]["scope"] = "Namespaced".into();
        new.crd["spec"]["names"]["plural"] = "saves".into();
        old.crd["metadata"]["labels"] = json!({"a": "1"});
        new.crd["metadata"]["labels"] = json!({"a": "2"});
        (old.options.file, new.options.file) = (Some("a.yaml".into()), Some("b.yaml".into()));
        let clash = |setting, new, old| {
            format!(
                "the versions disagree on {setting}: `op::v2::Spec` (src/v2.rs:7) has \"{new}\", \
                 `op::v1::Spec` (src/v1.rs:7) has \"{old}\""
            )
        };
        let expected = [
            clash("the scope (`namespaced`)", "Namespaced", "Cluster"),
            clash("`plural`", "saves", "backups"),
            clash("the label `a`", "2", "1"),
            clash("`file`", "b.yaml", "a.yaml"),
        ];
        assert_eq!(messages(&[old, new]), expected);
    }
}
