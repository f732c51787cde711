//! `#[kube(...)]`: the options that crdgen acts on, and those that go on to kube-derive.

use proc_macro2::Span;
use syn::{Error, Expr, Ident, LitStr, Meta, Path, Result};

use super::options::{self, Options};
use super::records;
use crate::errors::Errors;

/// Options that crdgen reads, here or in a neighbouring module.
const READ: &[&str] =
    &["group", "version", "kind", "root", "doc", "status", "schema", "no_spec", "cel", "validation", "scale", "crates"];

enum Times {
    Once,
    Many,
}

type Check = fn(&Meta) -> Result<()>;

/// Options that only kube-derive acts on. They are checked here because one mistake makes kube-derive emit no type at
/// all, and because kube 2 leaves some mistakes to a panic in `crd()`.
const FORWARDED: &[(&str, Times, Check)] = &[
    ("plural", Times::Once, is_string),
    ("singular", Times::Once, is_string),
    ("namespaced", Times::Once, is_flag),
    ("storage", Times::Once, is_flag),
    ("served", Times::Once, is_flag),
    ("deprecated", Times::Once, |option| if matches!(option, Meta::Path(_)) { Ok(()) } else { is_string(option) }),
    ("derive", Times::Many, |option| is_string(option).and(options::path(option)).map(drop)),
    ("attr", Times::Many, is_string),
    ("category", Times::Many, is_string),
    ("shortname", Times::Many, is_string),
    ("printcolumn", Times::Many, records::check_column),
    ("selectable", Times::Many, is_simple_path),
    ("annotation", Times::Many, |option| options::pair(option).map(drop)),
    ("label", Times::Many, |option| options::pair(option).map(drop)),
];

/// Where the schema of the root type comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum SchemaMode {
    Derived,
    Manual,
    Disabled,
}

pub struct Kube {
    pub group: LitStr,
    pub version: LitStr,
    pub kind: LitStr,
    /// The name for the root type: `root`, or else `kind`.
    pub root: Option<LitStr>,
    pub doc: String,
    /// The `doc = …` attributes that `attr` puts on the root type, which continue its description.
    pub more_doc: Vec<Meta>,
    pub status: Option<Path>,
    pub schema: SchemaMode,
    pub no_spec: bool,
    pub cel: bool,
    pub validations: Vec<Expr>,
    /// For kube-derive, as the user wrote them.
    pub forwarded: Vec<Meta>,
}

impl Kube {
    pub fn parse(mut given: Options, spec: &Ident, errors: &mut Errors) -> Self {
        let [group, version, kind] = [("group", "example.com"), ("version", "v1"), ("kind", "Backup")]
            .map(|(name, example)| required(&mut given, name, example, spec, errors));
        let root = given.read("root", options::string, errors).or(kind.clone());
        let [group, version, kind] =
            [group, version, kind].map(|text| text.unwrap_or_else(|| LitStr::new("missing", Span::call_site())));
        let doc = given.read("doc", options::string, errors).map_or_else(
            || format!("The {} resource of {}/{}.", kind.value(), group.value(), version.value()),
            |doc| doc.value(),
        );
        let schema = given.read("schema", schema_mode, errors).unwrap_or(SchemaMode::Derived);
        let status = given.read("status", options::path, errors);
        let no_spec = given.read("no_spec", options::flag, errors).unwrap_or(false);
        let cel = cel(&mut given, schema, errors);
        let rules = given.take_all("validation");
        let validations = rules.iter().filter_map(|rule| errors.keep(options::expression(rule))).collect();
        let forwarded = forwarded(given, errors);
        let more_doc = forwarded.iter().filter_map(doc_attribute).collect();
        Self { group, version, kind, root, doc, schema, more_doc, status, no_spec, cel, validations, forwarded }
    }
}

/// The attribute in `attr = "doc = …"`.
fn doc_attribute(option: &Meta) -> Option<Meta> {
    let text = options::string(option).ok().filter(|_| option.path().is_ident("attr"))?;
    text.parse().ok().filter(|attribute| matches!(attribute, Meta::NameValue(pair) if pair.path.is_ident("doc")))
}

fn required(given: &mut Options, name: &str, example: &str, spec: &Ident, errors: &mut Errors) -> Option<LitStr> {
    if !given.has(name) {
        errors.at(spec, format!("missing `{name}`; add one such as `#[kube({name} = \"{example}\")]`"));
    }
    given.read(name, options::string, errors)
}

fn schema_mode(option: &Meta) -> Result<SchemaMode> {
    let word = match option {
        Meta::List(list) => list.tokens.to_string(),
        _ => options::string(option)?.value(),
    };
    match word.as_str() {
        "derived" => Ok(SchemaMode::Derived),
        "manual" => Ok(SchemaMode::Manual),
        "disabled" => Ok(SchemaMode::Disabled),
        _ => Err(Error::new_spanned(option, "`schema` is \"derived\", \"manual\" or \"disabled\"")),
    }
}

fn cel(given: &mut Options, schema: SchemaMode, errors: &mut Errors) -> bool {
    let Some(option) = given.take("cel", errors) else { return false };
    let wanted = errors.keep(options::flag(&option)).unwrap_or(false);
    if wanted && schema == SchemaMode::Disabled {
        errors.at(option, "`cel` checks the rules of the schema, and `schema = \"disabled\"` leaves none");
    }
    wanted
}

fn forwarded(mut given: Options, errors: &mut Errors) -> Vec<Meta> {
    let mut kept = Vec::new();
    for (name, times, check) in FORWARDED {
        let mut taken = match times {
            Times::Once => given.take(name, errors).into_iter().collect(),
            Times::Many => given.take_all(name),
        };
        taken.retain(|option| errors.keep(check(option)).is_some());
        kept.append(&mut taken);
    }
    // An option that resembles none may belong to a later kube, which is left to judge it.
    let known: Vec<&str> = READ.iter().copied().chain(FORWARDED.iter().map(|(name, ..)| *name)).collect();
    for option in given.into_rest() {
        match options::misspelling(&option, &known) {
            Some(message) => errors.at(option.path(), message),
            None => kept.push(option),
        }
    }
    kept
}

fn is_string(option: &Meta) -> Result<()> {
    options::string(option).map(drop)
}

fn is_flag(option: &Meta) -> Result<()> {
    options::flag(option).map(drop)
}

fn is_simple_path(option: &Meta) -> Result<()> {
    let path = options::string(option)?;
    if path.value().contains(|c: char| c == '"' || c == '\\' || c.is_control()) {
        return Err(Error::new_spanned(path, "`selectable` takes a simple path, such as \".spec.zone\""));
    }
    Ok(())
}
