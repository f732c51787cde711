//! The grammar that `#[kube]`, `#[crd]` and their nested lists share: `flag`, `name = value` and `name(...)`.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Path, Result, Token};

use crate::errors::Errors;

/// How alike two names must be (Jaro-Winkler) for one to count as a misspelling of the other.
const NEAR_MISS: f64 = 0.88;

/// The options of one list that nobody has taken yet.
pub struct Options(Vec<Meta>);

impl Options {
    /// The options of every `#[name(...)]` among `attributes`.
    pub fn of_attributes(attributes: &[Attribute], name: &str, errors: &mut Errors) -> Self {
        let named = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
        Self(named.filter_map(|attribute| errors.keep(list::<Meta>(&attribute.meta))).flatten().collect())
    }

    /// The options inside `name(...)`.
    pub fn inside(option: &Meta, errors: &mut Errors) -> Option<Self> {
        errors.keep(list(option)).map(Self)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|option| option.path().is_ident(name))
    }

    /// Takes an option that may be repeated.
    pub fn take_all(&mut self, name: &str) -> Vec<Meta> {
        self.0.extract_if(.., |option| option.path().is_ident(name)).collect()
    }

    /// Takes an option that may be given once.
    pub fn take(&mut self, name: &str, errors: &mut Errors) -> Option<Meta> {
        let mut given = self.take_all(name).into_iter();
        let first = given.next();
        given.for_each(|again| errors.at(again, format!("`{name}` is given twice")));
        first
    }

    /// Takes an option that may be given once, and reads its value.
    pub fn read<T>(&mut self, name: &str, reader: fn(&Meta) -> Result<T>, errors: &mut Errors) -> Option<T> {
        let option = self.take(name, errors)?;
        errors.keep(reader(&option))
    }

    /// Reports each option that is left: it is none of `known`.
    pub fn refuse_rest(self, known: &[&str], errors: &mut Errors) {
        for option in self.0 {
            let unknown = misspelling(&option, known).unwrap_or_else(|| {
                format!("unknown option `{}`; the options here are `{}`", name(&option), known.join("`, `"))
            });
            errors.at(option.path(), unknown);
        }
    }

    pub fn into_rest(self) -> Vec<Meta> {
        self.0
    }
}

/// The message for an option that is nearly one of `known`.
pub fn misspelling(option: &Meta, known: &[&str]) -> Option<String> {
    let given = name(option);
    let scored = known.iter().map(|candidate| (strsim::jaro_winkler(&given, candidate), candidate));
    let (score, nearest) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= NEAR_MISS).then(|| format!("unknown option `{given}`; did you mean `{nearest}`?"))
}

pub fn name(option: &Meta) -> String {
    let path = option.path();
    path.get_ident().map_or_else(|| path.to_token_stream().to_string(), |ident| ident.unraw().to_string())
}

fn expected(option: &Meta, what: &str) -> Error {
    Error::new_spanned(option, format!("expected `{}{what}`", name(option)))
}

fn list<T: Parse>(option: &Meta) -> Result<Vec<T>> {
    let Meta::List(list) = option else { return Err(expected(option, "(...)")) };
    Ok(list.parse_args_with(Punctuated::<T, Token![,]>::parse_terminated)?.into_iter().collect())
}

/// The right side of `name = value`, out of the invisible groups that a `macro_rules!` fragment arrives in.
fn value(option: &Meta) -> Option<&Expr> {
    let Meta::NameValue(pair) = option else { return None };
    let mut value = &pair.value;
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    Some(value)
}

pub fn literal(option: &Meta) -> Option<&Lit> {
    match value(option)? {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        _ => None,
    }
}

pub fn expression(option: &Meta) -> Result<Expr> {
    value(option).cloned().ok_or_else(|| expected(option, " = ..."))
}

pub fn string(option: &Meta) -> Result<LitStr> {
    match literal(option) {
        Some(Lit::Str(text)) => Ok(text.clone()),
        _ => Err(expected(option, " = \"...\"")),
    }
}

/// `name`, `name = true` or `name = "true"`, as kube reads them.
pub fn flag(option: &Meta) -> Result<bool> {
    let given = match (option, literal(option)) {
        (Meta::Path(_), _) => Some(true),
        (_, Some(Lit::Bool(value))) => Some(value.value),
        (_, Some(Lit::Str(text))) => text.value().parse().ok(),
        _ => None,
    };
    given.ok_or_else(|| expected(option, "`, alone or with `= true` or `= false"))
}

/// A path, quoted or not.
pub fn path(option: &Meta) -> Result<Path> {
    let parsed = match (value(option), literal(option)) {
        (_, Some(Lit::Str(text))) => text.parse().ok(),
        (Some(Expr::Path(path)), _) => Some(path.path.clone()),
        _ => None,
    };
    parsed.ok_or_else(|| expected(option, " = \"a::rust::Path\""))
}

/// `name("key", "value")`.
pub fn pair(option: &Meta) -> Result<(String, String)> {
    match list::<LitStr>(option).as_deref() {
        Ok([key, value]) => Ok((key.value(), value.value())),
        _ => Err(expected(option, "(\"key\", \"value\")")),
    }
}
