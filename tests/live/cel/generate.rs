//! Random CEL expressions, and schemas and defaults for them.

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::{Value, json};

/// The properties that an object can have: the name, its spelling in a rule, and its type in the grammar.
const FIELDS: [(&str, &str, &str); 19] = [
    ("text", "text", "string"),
    ("max-age", "max__dash__age", "string"),
    ("namespace", "__namespace__", "string"),
    ("package", "package", "string"),
    ("count", "count", "int"),
    ("ratio", "ratio", "double"),
    ("flag", "flag", "bool"),
    ("blob", "blob", "bytes"),
    ("wait", "wait", "duration"),
    ("when", "when", "timestamp"),
    ("port", "port", "dyn"),
    ("names", "names", "strings"),
    ("sizes", "sizes", "ints"),
    ("grid", "grid", "grid"),
    ("labels", "labels", "labels"),
    ("table", "table", "table"),
    ("child", "child", "object"),
    ("children", "children", "objects"),
    ("peers", "peers", "index"),
];

pub struct Generator {
    pub random: Rng,
    grammar: HashMap<&'static str, Vec<&'static str>>,
    /// One in this many expressions has a type other than the one that was asked for.
    pub slips: u32,
}

type Variables = Vec<(&'static str, &'static str)>;

impl Generator {
    pub fn new(seed: u64) -> Self {
        let (mut grammar, mut section) = (HashMap::<_, Vec<_>>::new(), "");
        for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(name) if !name.is_empty() && name.chars().all(char::is_alphabetic) => section = name,
                _ => grammar.entry(section).or_default().push(line),
            }
        }
        Self { random: Rng::with_seed(seed), grammar, slips: 60 }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// An expression about `self` and `oldSelf`, which are objects.
    pub fn expression(&mut self, kind: &'static str) -> String {
        let depth = self.random.u32(1..5);
        self.of_kind(kind, depth, &vec![("oldSelf", "object"), ("self", "object")])
    }

    /// Drops, doubles or replaces one character.
    pub fn damage(&mut self, text: &str) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        let at = self.random.usize(..characters.len());
        match self.random.u8(..3) {
            0 => drop(characters.remove(at)),
            1 => characters.insert(at, characters[at]),
            _ => characters[at] = self.pick(&"()[]{}.,?:!-=<'\"\\`%01eux_ é".chars().collect::<Vec<_>>()),
        }
        characters.into_iter().collect()
    }

    fn of_kind(&mut self, mut kind: &'static str, depth: u32, variables: &Variables) -> String {
        if self.random.u32(..self.slips) == 0 {
            let (.., of_a_field) = self.pick(&FIELDS);
            kind = self.pick(&["dyn", "maybe", "uint", "quantity", of_a_field, of_a_field, of_a_field]);
        }
        // An object has no literal, so at the bottom it is always a path.
        let (at_bottom, above) = if kind == "object" { (8, 5) } else { (6, 1) };
        if self.random.u8(..8) < if depth == 0 { at_bottom } else { above }
            && let Some(path) = self.path(kind, variables)
        {
            return path;
        }
        let mut forms = self.grammar[kind].clone();
        if depth == 0 {
            let fewest = forms.iter().map(|form| form.matches('$').count()).min();
            forms.retain(|form| Some(form.matches('$').count()) == fewest);
        }
        let form = self.pick(&forms);
        self.fill(form, depth.saturating_sub(1), variables)
    }

    fn fill(&mut self, mut form: &'static str, depth: u32, variables: &Variables) -> String {
        let mut text = String::new();
        while let Some((before, hole)) = form.split_once('$') {
            let word = hole.find(|c: char| !c.is_alphabetic()).unwrap_or(hole.len());
            let (hole, after) = hole.strip_prefix('(').and_then(|it| it.split_once(')')).unwrap_or(hole.split_at(word));
            let (mut words, mut inner) = (hole.split(' '), variables.clone());
            let kind = words.next().unwrap_or_default();
            for (name, kind) in words.filter_map(|binding| binding.split_once('=')) {
                inner.retain(|(outer, _)| *outer != name);
                inner.push((name, kind));
            }
            text.push_str(before);
            text.push_str(&if kind.is_empty() { "$".to_owned() } else { self.of_kind(kind, depth, &inner) });
            form = after;
        }
        text + form
    }

    /// A variable or a field of that type, most often from the innermost scopes.
    fn path(&mut self, kind: &str, variables: &Variables) -> Option<String> {
        let fields: Vec<_> = FIELDS.iter().filter(|field| field.2 == kind).map(|field| field.1).collect();
        let usable = |(_, of): &&(_, &str)| *of == kind || (*of == "object" && !fields.is_empty());
        let usable: Vec<_> = variables.iter().filter(usable).collect();
        let last = usable.len().checked_sub(1)?;
        let (name, of) = usable[self.random.usize(..=last).max(self.random.usize(..=last))];
        let through = self.pick(&["", "", "", ".child", ".children[0]", ".child.child"]);
        Some(match *of {
            "object" if kind == "object" => format!("{name}{through}"),
            "object" => format!("{name}{through}.{}", self.pick(&fields)),
            _ => (*name).to_owned(),
        })
    }

    /// An object with the properties that `text` names, nested as deep as it can reach, with random bounds.
    pub fn schema(&mut self, text: &str) -> Value {
        let depth = ["child", "peers"].iter().map(|nested| text.matches(nested).count()).sum::<usize>();
        self.object(text, depth.min(3))
    }

    fn object(&mut self, text: &str, depth: usize) -> Value {
        let (mut properties, mut required) = (serde_json::Map::new(), Vec::new());
        for (name, spelling, kind) in FIELDS {
            let is_nested = matches!(kind, "object" | "objects" | "index");
            if text.contains(spelling) && (depth > 0 || !is_nested) {
                properties.insert(name.to_owned(), self.property(kind, text, depth));
                required.extend((self.random.u8(..4) == 0).then_some(name));
            }
        }
        json!({"type": "object", "properties": properties, "required": required})
    }

    fn property(&mut self, kind: &str, text: &str, depth: usize) -> Value {
        let mut inner = |kind| self.property(kind, text, depth);
        let list = |items| (json!({"type": "array", "items": items}), "maxItems");
        let map = |values| (json!({"type": "object", "additionalProperties": values}), "maxProperties");
        let (mut schema, bound) = match kind {
            "int" => return json!({"type": "integer"}),
            "double" => return json!({"type": "number"}),
            "bool" => return json!({"type": "boolean"}),
            "duration" => return json!({"type": "string", "format": "duration"}),
            "timestamp" => return json!({"type": "string", "format": self.pick(&["date", "date-time"])}),
            "object" => return self.object(text, depth - 1),
            "bytes" => (json!({"type": "string", "format": "byte"}), "maxLength"),
            "dyn" => (json!({"x-kubernetes-int-or-string": true}), "maxLength"),
            "strings" => list(inner("string")),
            "ints" => list(inner("int")),
            "grid" => list(inner("ints")),
            "objects" => list(inner("object")),
            "labels" => map(inner("string")),
            "table" => map(inner("strings")),
            "index" => map(inner("object")),
            _ if self.random.u8(..8) == 0 => return json!({"type": "string", "enum": ["a", "longer"]}),
            _ => (json!({"type": "string"}), "maxLength"),
        };
        if self.random.u8(..6) > 0 {
            schema[bound] = self.random.u32(if bound == "maxLength" { 40..300 } else { 3..20 }).into();
        }
        schema
    }

    /// A value that fits `schema`.
    pub fn value(&mut self, schema: &Value) -> Value {
        let texts = ["", "a", "a,b", " Aé ", "12", "1Gi", "1h", "10.0.0.1", "10.0.0.0/8", "1.2.3", "https://a.b/c?d=e"];
        match (schema["type"].as_str(), schema["format"].as_str()) {
            _ if schema["enum"].is_array() => json!("a"),
            (_, Some("byte")) => json!("YWI="),
            (_, Some("duration")) => json!(self.pick(&["90s", "1h2m3.5s", "3 days"])),
            (_, Some("date")) => json!("2024-02-29"),
            (_, Some("date-time")) => json!(self.pick(&["2031-05-06T07:08:09Z", "2020-01-01T23:30:00.25-02:00"])),
            (Some("boolean"), _) => json!(self.random.bool()),
            (Some("number"), _) => json!(self.pick(&[0.0, 2.0, -0.75])),
            (Some("integer"), _) => json!(self.random.i64(-1..4)),
            (None, _) if self.random.bool() => json!(self.random.i64(0..3)),
            (Some("array"), _) => (0..self.pick(&[0, 1, 2, 3, 3])).map(|_| self.value(&schema["items"])).collect(),
            // With one key, the order of a map cannot matter.
            (Some("object"), _) if schema["properties"].is_null() => {
                json!({"a": self.value(&schema["additionalProperties"])})
            }
            (Some("object"), _) => {
                let mut fields: Vec<_> = schema["properties"].as_object().into_iter().flatten().collect();
                fields.sort_by_key(|(name, _)| *name);
                let is_required =
                    |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
                fields.retain(|(name, _)| is_required(name) || self.random.u8(..12) > 0);
                Value::Object(fields.into_iter().map(|(name, field)| (name.clone(), self.value(field))).collect())
            }
            _ => json!(self.pick(&texts)),
        }
    }
}
