//! `scale` and `printcolumn`, which kube takes as a JSON string or as a list of fields.

use serde_json::{Map, Value};
use syn::{Error, Meta, Result};

use super::options::{self, Options};
use crate::errors::Errors;

/// The fields of `scale`: the name in a list, the name in JSON, and whether it is required.
const SCALE: [(&str, &str, bool); 3] = [
    ("spec_replicas_path", "specReplicasPath", true),
    ("status_replicas_path", "statusReplicasPath", true),
    ("label_selector_path", "labelSelectorPath", false),
];

/// The scale subresource. crdgen adds it itself, because kube-derive drops it from a type that has no `status`.
pub fn scale(option: &Meta, errors: &mut Errors) -> Option<Value> {
    let mut scale = Map::new();
    if let Meta::List(_) = option {
        let mut given = Options::inside(option, errors)?;
        for (name, key, required) in SCALE {
            if required && !given.has(name) {
                errors.at(option.path(), format!("`scale` needs `{name}`"));
            }
            scale.extend(given.read(name, options::string, errors).map(|path| (key.into(), path.value().into())));
        }
        given.refuse_rest(&SCALE.map(|(name, ..)| name), errors);
    } else {
        let given = errors.keep(json_object(option))?;
        for (_, key, required) in SCALE {
            let path = errors.keep(text_field(option, &given, key, required)).flatten();
            scale.extend(path.map(|path| (key.into(), path.into())));
        }
    }
    Some(scale.into())
}

/// Checks a column that is given as JSON. kube-derive checks the list form.
pub fn check_column(option: &Meta) -> Result<()> {
    if let Meta::List(_) = option {
        return Ok(());
    }
    let column = json_object(option)?;
    for (key, required) in
        [("name", true), ("type", true), ("jsonPath", true), ("description", false), ("format", false)]
    {
        text_field(option, &column, key, required)?;
    }
    match column.get("priority").filter(|priority| !priority.is_null()) {
        Some(priority) if priority.as_i64().is_none_or(|number| i32::try_from(number).is_err()) => {
            Err(Error::new_spanned(option, "\"priority\" must be a 32-bit integer"))
        }
        _ => Ok(()),
    }
}

fn json_object(option: &Meta) -> Result<Map<String, Value>> {
    let text = options::string(option)?;
    serde_json::from_str(&text.value())
        .map_err(|error| Error::new_spanned(text, format!("this is not a JSON object: {error}")))
}

fn text_field<'a>(option: &Meta, object: &'a Map<String, Value>, key: &str, required: bool) -> Result<Option<&'a str>> {
    match object.get(key) {
        Some(Value::String(text)) => Ok(Some(text)),
        None | Some(Value::Null) if !required => Ok(None),
        _ => Err(Error::new_spanned(option, format!("`{}` needs a string for \"{key}\"", options::name(option)))),
    }
}
