//! Guessing which name was meant.

use serde_json::Value;

/// Each unknown name is compared with each field, so a huge object would take quadratic time.
const MAX_FIELDS: usize = 200;
/// Longer text is no slip of the finger, and comparing it would be slow.
const MAX_LENGTH: usize = 100;

/// The known name that `given` is most likely a misspelling of: the same but for case, or a few edits away.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (given.len() / 3).clamp(1, 3);
    let lower = given.to_lowercase();
    let plausible =
        known.into_iter().filter(|name| name.len() <= MAX_LENGTH && name.len().abs_diff(given.len()) <= tolerance);
    let distances = plausible.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
    distances.filter(|(distance, name)| *distance <= tolerance && *distance < name.len()).min().map(|(_, name)| name)
}

/// Help for a name that is not among `known`: the near miss if there is one, or else `otherwise`.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    nearest(given, known).map_or_else(|| otherwise.to_owned(), |name| format!("did you mean `{name}`?"))
}

/// Help for a name that is not among the `properties` of `schema`.
pub fn field_of(given: &str, schema: &Value, otherwise: &str) -> String {
    let fields = schema["properties"].as_object().filter(|fields| fields.len() <= MAX_FIELDS);
    did_you_mean(given, fields.into_iter().flatten().map(|(name, _)| name.as_str()), otherwise)
}

/// Help for a value that is not among a few `choices`.
pub fn one_of(given: &str, choices: &[&str]) -> String {
    did_you_mean(given, choices.iter().copied(), &format!("use one of `{}`", choices.join("`, `")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        let known = ["maxLength", "minLength", "type", "a"];
        assert_eq!(
            ["maxlength", "tpye", "const", "b"].map(|given| nearest(given, known)),
            [Some("maxLength"), Some("type"), None, None]
        );
    }
}
