//! `#[crd(...)]`: what kube has no option for.

use serde_json::{Map, Value, json};
use syn::{Error, Lit, Meta, Result};

use super::options::{self, Options};
use crate::errors::Errors;

const OPTIONS: &[&str] = &["conversion_webhook", "annotation", "label", "file", "external", "descriptions", "crate"];
const WEBHOOK_OPTIONS: &[&str] = &["service", "namespace", "path", "port", "url", "ca_bundle", "review_version"];

/// The parts of the CRD that the options declare, each under its name in the CRD, and under `options` what
/// they say of its file.
pub fn additions(mut given: Options, errors: &mut Errors) -> Map<String, Value> {
    let mut additions = Map::new();
    if let Some(conversion) = given.take("conversion_webhook", errors).and_then(|option| conversion(&option, errors)) {
        additions.insert("conversion".into(), conversion);
    }
    for (name, key) in [("annotation", "annotations"), ("label", "labels")] {
        let mut entries = Map::new();
        for option in given.take_all(name) {
            let Some((key, value)) = errors.keep(options::pair(&option)) else { continue };
            if entries.insert(key.clone(), value.into()).is_some() {
                errors.at(option, format!("the {name} `{key}` is given twice"));
            }
        }
        if !entries.is_empty() {
            additions.insert(key.into(), entries.into());
        }
    }
    additions.insert("options".into(), file_options(&mut given, errors));
    given.refuse_rest(OPTIONS, errors);
    additions
}

/// In the form of `assemble::CrdOptions`.
fn file_options(given: &mut Options, errors: &mut Errors) -> Value {
    json!({
        "file": given.read("file", file_name, errors),
        "external": given.read("external", options::flag, errors).unwrap_or(false),
        "descriptions": given.read("descriptions", descriptions, errors).unwrap_or_else(|| "fit".into()),
    })
}

fn file_name(option: &Meta) -> Result<String> {
    let is_file_name = |name: &str| {
        let is_plain = !name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\' | ':'));
        is_plain && (name.ends_with(".yaml") || name.ends_with(".yml"))
    };
    checked_string(option, is_file_name, "`file` is a name that ends in `.yaml` or `.yml`, with no folder")
}

fn descriptions(option: &Meta) -> Result<String> {
    let is_known = |word: &str| matches!(word, "fit" | "own" | "none");
    checked_string(option, is_known, "`descriptions` is \"fit\", \"own\" or \"none\"")
}

fn conversion(option: &Meta, errors: &mut Errors) -> Option<Value> {
    let mut given = Options::inside(option, errors)?;
    let mut client = json!({});
    if given.has("url") {
        client["url"] = given.read("url", https_url, errors).into();
        for name in ["service", "namespace", "path", "port"] {
            if let Some(extra) = given.take(name, errors) {
                errors.at(extra, format!("`{name}` describes a Service, and this webhook has a `url`"));
            }
        }
    } else {
        if !(given.has("service") && given.has("namespace")) {
            errors.at(option.path(), "`conversion_webhook` needs `service` and `namespace`, or a `url`");
        }
        for (name, key) in [("service", "name"), ("namespace", "namespace"), ("path", "path")] {
            if let Some(text) = given.read(name, options::string, errors) {
                client["service"][key] = text.value().into();
            }
        }
        if let Some(port) = given.read("port", port, errors) {
            client["service"]["port"] = port.into();
        }
    }
    if let Some(bundle) = given.read("ca_bundle", base64, errors) {
        client["caBundle"] = bundle.into();
    }
    let mut versions: Vec<String> = (given.take_all("review_version").iter())
        .filter_map(|version| errors.keep(options::string(version)))
        .map(|version| version.value())
        .collect();
    if versions.is_empty() {
        versions.push("v1".into());
    }
    given.refuse_rest(WEBHOOK_OPTIONS, errors);
    Some(json!({"strategy": "Webhook", "webhook": {"clientConfig": client, "conversionReviewVersions": versions}}))
}

fn https_url(option: &Meta) -> Result<String> {
    checked_string(option, |url| url.starts_with("https://"), "the server calls only `https://` URLs")
}

fn base64(option: &Meta) -> Result<String> {
    let is_base64 = |text: &str| {
        let digits = text.trim_end_matches('=');
        text.len().is_multiple_of(4) && digits.chars().all(|c| c.is_ascii_alphanumeric() || c == '+' || c == '/')
    };
    checked_string(option, is_base64, "`ca_bundle` is the PEM file in base64, on one line")
}

fn checked_string(option: &Meta, valid: fn(&str) -> bool, message: &str) -> Result<String> {
    let text = options::string(option)?;
    Some(text.value()).filter(|value| valid(value)).ok_or_else(|| Error::new_spanned(text, message))
}

fn port(option: &Meta) -> Result<u16> {
    let number = match options::literal(option) {
        Some(Lit::Int(number)) => number.base10_parse::<u16>().ok(),
        _ => None,
    };
    number.filter(|port| *port > 0).ok_or_else(|| Error::new_spanned(option, "`port` is a number from 1 to 65535"))
}
