//! Asks a type's `Deserialize` for what schemars does not say, and writes the answers into the schema.
//!
//! schemars gives a `SocketAddr` as any string, a `u16` key as any digits, and an alias not at all. serde knows better:
//! offered a value that it cannot use, it says what it expected. Each question is a tiny document that leads to one
//! place and has such a value there. Where serde has buffered the input, as in an untagged enum, there may be no
//! answer, and the schema stays as it was.

mod aliases;
mod probe;
mod sample;

use std::collections::HashSet;

use serde_json::{Map, Value, json};

pub use probe::{Reader, reader};

use self::probe::{Answer, Probe, Question};
use self::sample::sample;
use super::read::{QUANTITY, definition_name, is_builtin};

/// The keyword for a field that has another name.
pub const ALIASED: &str = "x-crdgen-aliased";

/// The keyword for the schemars format of a map's integer keys.
pub const KEY_FORMAT: &str = "x-crdgen-key-format";

/// The keyword for a `Quantity` that reads a fraction, as it does from k8s-openapi 0.27 on. The schemas do not differ.
pub const READS_FRACTIONS: &str = "x-crdgen-reads-fractions";

/// What the parsers of some strings say that they expect, and the format that stands for it.
const FORMATS: [(&str, &str); 4] = [
    ("socket address", "socket-address"),
    ("IPv4 socket address", "ipv4-socket-address"),
    ("IPv6 socket address", "ipv6-socket-address"),
    ("a string in Go `time.Duration.String()` format", "go-duration"),
];

/// Nothing deeper than this is asked about, since nothing deeper is written.
const MAX_DEPTH: usize = 100;

/// Puts a probe for one value in its place in a whole document.
type Wrap<'a> = &'a dyn Fn(Probe) -> Probe;

/// Improves `root` and the `definitions` that it uses.
pub fn consult(read: Reader, root: &mut Value, definitions: &mut Map<String, Value>) {
    let original = definitions.clone();
    let mut session =
        Session { read, original: &original, definitions, seen: HashSet::new(), depth: 0, in_builtin: false };
    session.visit(root, &|probe| probe, false);
}

struct Session<'a> {
    read: Reader,
    original: &'a Map<String, Value>,
    definitions: &'a mut Map<String, Value>,
    /// The definitions that have been visited, and whether that was through a buffer.
    seen: HashSet<(String, bool)>,
    depth: usize,
    /// Whether a built-in type is being visited, which hides nothing but what its quantities read.
    in_builtin: bool,
}

impl Session<'_> {
    fn ask(&self, wrap: Wrap<'_>, probe: Probe) -> Answer {
        probe::ask(self.read, &wrap(probe))
    }

    fn visit(&mut self, schema: &mut Value, wrap: Wrap<'_>, buffered: bool) {
        if !schema.is_object() || self.depth >= MAX_DEPTH {
            return;
        }
        self.depth += 1;
        self.visit_parts(schema, wrap, buffered);
        self.visit_children(schema, wrap, buffered);
        if !self.in_builtin {
            self.string_format(schema, wrap);
            self.keys(schema, wrap);
            self.field_aliases(schema, wrap);
            self.variant_aliases(schema, wrap);
        }
        self.depth -= 1;
    }

    fn visit_definition(&mut self, name: String, wrap: Wrap<'_>, buffered: bool) {
        if name == QUANTITY {
            let refuses = |question| self.ask(wrap, Probe::Hole(question)).expected.is_some();
            let reads_fractions = refuses(Question::Type) && !refuses(Question::Fraction);
            if let Some(Value::Object(quantity)) = self.definitions.get_mut(&name).filter(|_| reads_fractions) {
                quantity.insert(READS_FRACTIONS.into(), true.into());
            }
        }
        let is_new = !self.seen.contains(&(name.clone(), false)) && self.seen.insert((name.clone(), buffered));
        // A definition that is being visited further out has been taken, and is null.
        let idle = self.definitions.get_mut(&name).filter(|definition| is_new && !definition.is_null());
        if let Some(mut definition) = idle.map(Value::take) {
            let outside = std::mem::replace(&mut self.in_builtin, is_builtin(&name));
            self.visit(&mut definition, wrap, buffered);
            self.in_builtin = outside;
            self.definitions.insert(name, definition);
        }
    }

    fn string_format(&self, schema: &mut Value, wrap: Wrap<'_>) {
        let is_string = schema["type"] == "string" || schema["type"][0] == "string";
        if is_string && ["format", "pattern", "enum", "const"].iter().all(|keyword| schema.get(keyword).is_none()) {
            let expected = self.ask(wrap, Probe::Hole(Question::Type)).expected.unwrap_or_default();
            if let Some((_, format)) = FORMATS.iter().find(|(words, _)| *words == expected) {
                schema["format"] = json!(format);
            }
        }
    }

    /// Visits the schemas that describe the same value: its reference and its variants.
    fn visit_parts(&mut self, schema: &mut Value, wrap: Wrap<'_>, buffered: bool) {
        let beside = self.required_members(schema);
        let is_option = schema["anyOf"].as_array().is_some_and(|both| both.len() == 2 && both[1]["type"] == "null");
        let with_siblings = |probe: Probe| wrap(probe.with_members(&beside));
        if let Some(name) = schema["$ref"].as_str().and_then(definition_name) {
            self.visit_definition(name, &with_siblings, buffered || !beside.is_empty());
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            for branch in schema.get_mut(keyword).and_then(Value::as_array_mut).into_iter().flatten() {
                let is_direct = is_option || keyword == "oneOf" && branch["additionalProperties"] == false;
                self.visit(branch, &with_siblings, buffered || !is_direct);
            }
        }
    }

    fn visit_children(&mut self, schema: &mut Value, wrap: Wrap<'_>, buffered: bool) {
        let beside = self.required_members(schema);
        for (name, field) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
            self.visit(field, &|probe| wrap(Probe::member(name, probe).with_members(&beside)), buffered);
        }
        if let Some(values) = schema.get_mut("additionalProperties") {
            self.visit(values, &|probe| wrap(Probe::member("a", probe).with_members(&beside)), buffered);
        }
        for values in
            schema.get_mut("patternProperties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut)
        {
            self.visit(values, &|probe| wrap(Probe::member("1", probe)), buffered);
        }
        if let Some(items) = schema.get_mut("items") {
            self.visit(items, &|probe| wrap(Probe::List(vec![probe])), buffered);
        }
        let mut before = Vec::new();
        for position in schema.get_mut("prefixItems").and_then(Value::as_array_mut).into_iter().flatten() {
            self.visit(position, &|probe| wrap(Probe::List([&before[..], &[probe]].concat())), buffered);
            before.push(sample(position, self.original));
        }
    }

    fn required_members(&self, schema: &Value) -> Vec<(String, Probe)> {
        sample::required_members(schema, self.original)
    }

    /// Finds the range of integer keys, and the keys of a map whose key is an enum with comments.
    fn keys(&self, schema: &mut Value, wrap: Wrap<'_>) {
        let with_key = |question| Probe::Map(vec![(Probe::Hole(question), Probe::Plain(Value::Null))]);
        if schema.get("patternProperties").is_some() {
            let expected = self.ask(wrap, with_key(Question::Type)).expected.unwrap_or_default();
            let format = match expected.split_at_checked(1) {
                Some((sign @ ("u" | "i"), bits)) if bits == "size" || bits.parse::<u8>().is_ok() => {
                    format!("{}int{}", sign.replace('i', ""), bits.replace("size", "64"))
                }
                _ => return,
            };
            schema[KEY_FORMAT] = format.into();
        } else if let Some(values) = schema.get("additionalProperties").filter(|values| *values != false).cloned() {
            let keys = self.ask(wrap, with_key(Question::Name)).names;
            if !keys.is_empty() && schema.get("properties").is_none() {
                schema["properties"] = keys.iter().map(|key| (*key, values.clone())).collect();
                schema["additionalProperties"] = false.into();
            }
        }
    }
}
