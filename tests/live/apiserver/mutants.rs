//! Seeded CRDs that lie near the line between what the server accepts and what it refuses.

use crdgen_core::crd::{Located, SchemaNodes, SchemaPath};
use crdgen_tests::repository;
use serde_json::{Value, json};

use super::crd_with;

pub struct Mutants {
    random: fastrand::Rng,
    /// The values to draw from: right, wrong and borderline.
    palette: Value,
    bases: [Value; 2],
}

fn fixture(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(repository().join("tests/fixtures/apiserver").join(name)).unwrap()).unwrap()
}

impl Mutants {
    pub fn new(seed: u64) -> Self {
        let bases = [fixture("pipeline.json"), fixture("route.json")];
        Self { random: fastrand::Rng::with_seed(seed), palette: fixture("palette.json"), bases }
    }

    pub fn crd(&mut self) -> Value {
        match self.random.u8(..8) {
            0 => {
                let base = self.bases[self.random.usize(..self.bases.len())].clone();
                self.with_changed_schema(base)
            }
            1..=3 => {
                let small = self.small_crd();
                self.with_changed_schema(small)
            }
            4 => self.with_changed_envelope(),
            _ => {
                let (mut schema, value) = self.schema_and_value();
                schema["default"] = value;
                crd_with("mutants", schema)
            }
        }
    }

    /// A schema, which may be invalid, and a value that may fit it.
    pub fn schema_and_value(&mut self) -> (Value, Value) {
        match self.random.u8(..4) {
            0 => {
                let pieces: Vec<Value> = (0..self.random.u8(1..6)).map(|_| self.draw("pattern")).collect();
                let pattern: String = pieces.iter().filter_map(Value::as_str).collect();
                (json!({"type": "string", "pattern": pattern}), self.garbled("aAé1 b").into())
            }
            1 => {
                let (format, sample) = self.draw_entry("formats");
                (json!({"type": "string", "format": format}), self.garbled(sample.as_str().unwrap()).into())
            }
            _ => {
                let mut schema = self.draw("schemas");
                (0..self.random.u8(..3)).for_each(|_| self.change(&mut schema));
                // Most values are of the wrong kind, so look a little for a likely one.
                let wanted = schema["type"].as_str().map(|kind| kind.replace("number", "integer"));
                let values: Vec<Value> = (0..6).map(|_| self.draw("values")).collect();
                let kind = |value: &Value| crdgen_core::server::decode::kind_of(value).replace("number", "integer");
                let likely = values.iter().find(|value| Some(kind(value)) == wanted);
                (schema, likely.unwrap_or(&values[0]).clone())
            }
        }
    }

    fn small_crd(&mut self) -> Value {
        let mut crd = crd_with("mutants", json!({"type": "object", "properties": {"x": self.draw("schemas")}}));
        let version = &mut crd["spec"]["versions"][0];
        if self.random.bool() {
            version["subresources"] = json!({"status": {}});
        }
        if self.random.u8(..4) == 0 {
            let metadata = json!({"type": "object", "properties": {"name": {"type": "string"}}});
            version["schema"]["openAPIV3Schema"]["properties"]["metadata"] = metadata;
        }
        crd
    }

    fn with_changed_schema(&mut self, mut crd: Value) -> Value {
        for _ in 0..self.random.u8(1..3) {
            let schemas = SchemaNodes::new(crdgen_core::crd::Crd::new(&crd).root_schemas());
            let paths: Vec<SchemaPath> = schemas.iter().map(|schema| schema.path.clone()).collect();
            let path = self.random.choice(&paths).unwrap();
            self.change(path.find_mut(&mut crd).unwrap());
        }
        crd
    }

    fn with_changed_envelope(&mut self) -> Value {
        let mut crd = self.small_crd();
        let webhook =
            json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"name": "a", "namespace": "b"}}});
        crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
        crd["spec"]["versions"][0]["deprecated"] = json!(true);
        if self.random.bool() {
            let mut second = crd["spec"]["versions"][0].clone();
            (second["name"], second["storage"]) = (json!("v2"), json!(false));
            crd["spec"]["versions"].as_array_mut().unwrap().push(second);
        }
        let (path, value) = self.draw_entry("envelope");
        *path.split('.').fold(&mut crd, |at, name| match name.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[name],
        }) = value;
        crd
    }

    /// Removes a keyword, or sets one.
    fn change(&mut self, schema: &mut Value) {
        let keywords = schema.as_object_mut().unwrap();
        match self.random.u8(..8) {
            0 if !keywords.is_empty() => {
                let mut names: Vec<String> = keywords.keys().cloned().collect();
                names.sort();
                keywords.remove(&names[self.random.usize(..names.len())]);
            }
            1 => schema["default"] = self.draw("values"),
            _ => {
                let (keyword, value) = self.draw_entry("keywords");
                schema[keyword] = value;
            }
        }
    }

    /// `text` with up to two characters dropped, added or replaced.
    fn garbled(&mut self, text: &str) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        for _ in 0..self.random.u8(..3) {
            let at = self.random.usize(..=characters.len());
            let end = characters.len().min(at + self.random.usize(..2));
            let new = self.random.choice("0019afzT -.:/%@=+_".chars().collect::<Vec<char>>());
            characters.splice(at..end, new.filter(|_| self.random.u8(..4) > 0));
        }
        characters.into_iter().collect()
    }

    fn draw(&mut self, list: &str) -> Value {
        self.random.choice(self.palette[list].as_array().unwrap()).unwrap().clone()
    }

    fn draw_entry(&mut self, table: &str) -> (String, Value) {
        let entries: Vec<_> = Located::root(&self.palette[table]).members().collect();
        let (name, values) = self.random.choice(entries).unwrap();
        (name.to_owned(), self.random.choice(values.value.as_array().unwrap()).unwrap().clone())
    }
}
