//! The aliases that a procedural macro adds. No source shows them, so likely names are tried on `Deserialize`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::aliases::Aliases;
use super::cases;
use super::filler::Fillers;
use super::probe::ODD_NAME;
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
    let expected = |name: &str| object.member(name, siblings).reach().map(|reached| reached.heard.expected);
    let is_read = |guess: &String| schema["properties"].get(guess).is_none() && expected(guess).is_some();
    let written = Vec::from_iter(fillers.source.harmless_aliases().map(str::to_owned).filter(is_read));

    let mut aliases = Aliases::new();
    for name in fields.iter().filter(|name| !structs.any(name, |field| field.may_panic)) {
        let mut guesses: BTreeSet<String> = structs.rust_names(name).chain([&**name]).flat_map(cases::all).collect();
        guesses.retain(is_read);
        let value = fillers.clone().value(&schema["properties"][name], 0);
        match value.filter(|_| !structs.any(name, |field| field.is_handwritten)) {
            Some(value) => {
                guesses.extend(written.iter().cloned());
                guesses.retain(|guess| object.is_one_field(name, &value, guess, siblings));
            }
            // Without a value, all there is to hear is what each name expects. A flattened map answers to any.
            None => guesses.retain(|guess| expected(guess) == expected(name) && expected(guess) != expected(ODD_NAME)),
        }
        if !guesses.is_empty() {
            aliases.insert(name.clone(), guesses);
        }
    }
    aliases
}
