//! Guessing which name was meant.

use std::cmp::Reverse;

use serde_json::Value;

use crate::crd::Schema;

/// Each unknown name is compared with each field, so a huge object would take quadratic time.
const MAX_FIELDS: usize = 200;
/// Longer text is no slip of the finger, and comparing it would be slow.
const MAX_LENGTH: usize = 63;
/// An edit distance is dear, so it is taken only to the few names whose ends are most alike.
const COMPARED: usize = 3;

/// The known name that `given` is most likely a misspelling of: the same but for case, or a few edits away.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (given.len() / 3).clamp(1, 3);
    let lower = given.to_lowercase();
    let is_plausible = |name: &&str| name.len() <= MAX_LENGTH && name.len().abs_diff(given.len()) <= tolerance;
    let mut plausible: Vec<_> =
        known.into_iter().filter(is_plausible).map(|name| (Reverse(shared_ends(given, name)), name)).collect();
    plausible.sort_unstable();
    let distances = plausible
        .into_iter()
        .take(COMPARED)
        .map(|(_, name)| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
    distances.filter(|(distance, name)| *distance <= tolerance && *distance < name.len()).min().map(|(_, name)| name)
}

/// How many bytes two names have in common at the start and at the end, whatever their case.
fn shared_ends(one: &str, other: &str) -> usize {
    let same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    one.bytes().zip(other.bytes()).take_while(same).count()
        + one.bytes().rev().zip(other.bytes().rev()).take_while(same).count()
}

/// Help for a name that is not among `known`: the near miss if there is one, or else `otherwise`.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    nearest(given, known).map_or_else(|| otherwise.to_owned(), |name| format!("did you mean `{name}`?"))
}

/// The one of the `properties` of `schema` that `given` is most likely a misspelling of.
pub fn nearest_field<'a>(given: &str, schema: &'a Value) -> Option<&'a str> {
    let schema = Schema::new(schema);
    if schema.property_count() > MAX_FIELDS {
        return None;
    }
    nearest(given, schema.properties().map(|(name, _)| name))
}

/// Help for a name that is not among the `properties` of `schema`.
pub fn field_of(given: &str, schema: &Value, otherwise: &str) -> String {
    did_you_mean(given, nearest_field(given, schema), otherwise)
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
