//! Finding what a `$ref` names.

use serde_json::{Map, Value};

/// Where references can lead: the generator's definitions, and those of any whole document that a `schema_with`
/// function returned.
#[derive(Default)]
pub struct References<'a> {
    definitions: Option<&'a Map<String, Value>>,
    /// The documents being read, outermost first.
    documents: Vec<&'a Value>,
}

impl<'a> References<'a> {
    pub fn new(root: &'a Value, definitions: &'a Map<String, Value>) -> Self {
        Self { definitions: Some(definitions), documents: vec![root] }
    }

    /// Starts reading `schema`. The result is for [`leave`](Self::leave).
    pub fn enter(&mut self, schema: &'a Value) -> usize {
        let before = self.documents.len();
        if ["$schema", "$defs", "definitions"].iter().any(|keyword| schema.get(keyword).is_some()) {
            self.documents.push(schema);
        }
        before
    }

    pub fn leave(&mut self, entered: usize) {
        self.documents.truncate(entered);
    }

    /// The name and schema of the type that `reference` leads to.
    pub fn resolve(&self, reference: &str) -> Option<(String, &'a Value)> {
        if reference == "#" {
            let document = *self.documents.last()?;
            return Some((document["title"].as_str().unwrap_or("the root type").to_owned(), document));
        }
        let name = definition_name(reference)?;
        let local = self.documents.iter().rev().flat_map(|document| [&document["$defs"], &document["definitions"]]);
        let target = local.filter_map(Value::as_object).chain(self.definitions).find_map(|all| all.get(&name))?;
        Some((name, target))
    }
}

/// The name at the end of a reference, which is a JSON pointer inside a URI fragment.
pub fn definition_name(reference: &str) -> Option<String> {
    let (_, encoded) = reference.strip_prefix('#')?.rsplit_once('/')?;
    let mut pieces = encoded.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(String::from_utf8(bytes).ok()?.replace("~1", "/").replace("~0", "~"))
}
