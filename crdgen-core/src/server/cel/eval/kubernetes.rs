//! Kubernetes' functions on URLs, quantities, versions and named formats.

use std::cmp::Ordering;
use std::rc::Rc;

use super::quantity::Quantity;
use super::semver::Semver;
use super::url::Url;
use super::{Context, Failure, Maybe, Val, error, unreadable};
use crate::crd::StringFormat;
use crate::server::NameSyntax;

/// The functions that take a text.
pub(super) fn parse<'v>(name: &str, text: &str, rest: &[Val<'v>]) -> Maybe<'v> {
    let semver = || Semver::parse(text, matches!(rest, [Val::Bool(true)]));
    Ok(Some(match name {
        "isURL" => crate::server::Url::parse_request(text).is_some().into(),
        "url" => Val::Url(Rc::new(Url::parse(text).ok_or_else(|| unreadable(text, "an absolute URL"))?)),
        "isQuantity" => Quantity::parse(text).is_some().into(),
        "quantity" => held(Quantity::parse(text).ok_or_else(|| unreadable(text, "a quantity"))?)?,
        "isSemver" => semver().is_some().into(),
        "semver" => Val::Semver(Rc::new(semver().ok_or_else(|| unreadable(text, "a semantic version"))?)),
        "format.named" => Val::optional(NamedFormat::named(text).map(Val::Format)),
        _ => return Ok(None),
    }))
}

pub(super) fn call<'v>(name: &str, args: &[Val<'v>], context: &mut Context) -> Maybe<'v> {
    Ok(match args {
        [] => name.strip_prefix("format.").and_then(NamedFormat::named).map(Val::Format),
        [Val::Quantity(quantity), rest @ ..] => return on_quantity(name, **quantity, rest),
        [Val::Url(url)] => {
            context.allocate(url.byte_length())?;
            url.part(name)
        }
        [Val::Semver(version), Val::Semver(other)] => comparison(name, version.cmp(other)),
        [Val::Semver(version)] => version.part(name).map(|part| Val::Int(part.cast_signed())),
        [Val::Format(format), Val::String(text)] if name == "validate" => {
            let fault = (!(format.admits)(text)).then(|| format!("must be a valid {}", format.name));
            Some(Val::optional(fault.map(|fault| Val::list(vec![fault.into()]))))
        }
        _ => None,
    })
}

fn on_quantity<'v>(name: &str, quantity: Quantity, rest: &[Val<'v>]) -> Maybe<'v> {
    let other = match rest {
        [Val::Int(number)] if matches!(name, "add" | "sub") => Some(Quantity::from(*number)),
        [Val::Quantity(other)] => Some(**other),
        _ => None,
    };
    Ok(Some(match (name, other) {
        ("sign", _) => Val::Int(quantity.compare(&0.into()) as i64),
        ("isInteger", _) => quantity.as_integer().is_some().into(),
        ("asInteger", _) => Val::Int(quantity.as_integer().ok_or_else(|| error("the quantity is not an integer"))?),
        ("asApproximateFloat", _) => Val::Double(quantity.as_float()),
        ("add", Some(other)) => held(quantity.plus(other))?,
        ("sub", Some(other)) => held(quantity.plus(other.negated()))?,
        _ => return Ok(other.and_then(|other| comparison(name, quantity.compare(&other)))),
    }))
}

/// A quantity as a value, unless it was too large to hold.
fn held<'v>(quantity: Option<Quantity>) -> Result<Val<'v>, Failure> {
    quantity.map(|quantity| Val::Quantity(Rc::new(quantity))).ok_or(Failure::Unsupported)
}

fn comparison<'v>(name: &str, order: Ordering) -> Option<Val<'v>> {
    match name {
        "isLessThan" => Some(order.is_lt().into()),
        "isGreaterThan" => Some(order.is_gt().into()),
        "compareTo" => Some(Val::Int(order as i64)),
        _ => None,
    }
}

/// One of the formats under `format.`.
#[derive(Debug)]
pub(in crate::server::cel) struct NamedFormat {
    pub name: &'static str,
    /// The length of the pattern that the server charges for.
    pub pattern_length: u64,
    admits: fn(&str) -> bool,
}

static FORMATS: [NamedFormat; 13] = [
    NamedFormat::new("dns1123Label", 30, |text| NameSyntax::Label.admits(text)),
    NamedFormat::new("dns1123LabelPrefix", 30, |text| NameSyntax::Label.admits_prefix(text)),
    NamedFormat::new("dns1123Subdomain", 60, |text| NameSyntax::Subdomain.admits(text)),
    NamedFormat::new("dns1123SubdomainPrefix", 60, |text| NameSyntax::Subdomain.admits_prefix(text)),
    NamedFormat::new("dns1035Label", 30, |text| NameSyntax::LetterLabel.admits(text)),
    NamedFormat::new("dns1035LabelPrefix", 30, |text| NameSyntax::LetterLabel.admits_prefix(text)),
    NamedFormat::new("qualifiedName", 60, |text| NameSyntax::QualifiedName.admits(text)),
    NamedFormat::new("labelValue", 40, |text| NameSyntax::LabelValue.admits(text)),
    NamedFormat::new("uri", 1103, |text| StringFormat::Uri.admits(text)),
    NamedFormat::new("uuid", 70, |text| StringFormat::Uuid.admits(text)),
    NamedFormat::new("byte", 84, |text| StringFormat::Byte.admits(text)),
    NamedFormat::new("date", 71, |text| StringFormat::Date.admits(text)),
    NamedFormat::new("datetime", 71, |text| StringFormat::DateTime.admits(text)),
];

impl NamedFormat {
    const fn new(name: &'static str, pattern_length: u64, admits: fn(&str) -> bool) -> Self {
        Self { name, pattern_length, admits }
    }

    fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }
}
