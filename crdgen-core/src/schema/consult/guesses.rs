//! The aliases that a procedural macro adds. No source shows them, so likely names are tried on `Deserialize`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::aliases::Aliases;
use super::filler::Fillers;
use super::probe::Probe;
use super::route::{Route, Siblings};
use super::source::Candidates;

/// The names that serde takes for one of `fields`, of the object `schema` at `object`.
pub fn aliases(
    schema: &Value,
    fields: &[String],
    object: &Route,
    siblings: &Siblings,
    structs: &Candidates<'_>,
    fillers: &Fillers<'_>,
) -> Aliases {
    let is_harmless = |name: &&String| !structs.any(name, |field| field.is_handwritten);
    let fields = Vec::from_iter(fields.iter().filter(is_harmless));
    let mut guesses: BTreeSet<String> = fields.iter().flat_map(|name| spellings(name)).collect();
    guesses.extend(fillers.source.harmless_aliases().map(str::to_owned));
    guesses
        .retain(|guess| schema["properties"].get(guess).is_none() && object.member(guess, siblings).reach().is_some());

    let mut aliases = Aliases::new();
    for name in fields {
        let value = fillers.clone().value(&schema["properties"][name], 0).unwrap_or(Probe::Scalar(Value::Null));
        for guess in &guesses {
            if object.is_one_field(name, &value, guess, siblings) {
                aliases.entry(name.clone()).or_default().insert(guess.clone());
            }
        }
    }
    aliases
}

/// `name` in each of the cases that serde's `rename_all` has.
fn spellings(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = '_';
    for letter in name.chars() {
        if !letter.is_alphanumeric() || letter.is_uppercase() && previous.is_alphanumeric() && !previous.is_uppercase()
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.push(letter.to_ascii_lowercase());
        }
        previous = letter;
    }
    let capitalised = |word: &String| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect::<String>()
    };
    let rest: String = words[1..].iter().map(capitalised).collect();
    let joined = ["", "_", "-"].map(|separator| words.join(separator));
    let mut all = vec![format!("{}{rest}", words[0]), format!("{}{rest}", capitalised(&words[0]))];
    all.extend(joined.iter().map(|text| text.to_ascii_uppercase()));
    all.extend(joined);
    all
}
