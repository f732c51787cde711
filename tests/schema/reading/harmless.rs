//! A panic cannot be seen from here, as the derive would catch it. So each reader records that it would have panicked.

use std::cell::RefCell;

use serde::de::{MapAccess, SeqAccess, Visitor};

use super::prelude::*;

thread_local! {
    static HARM: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn harm(what: &str) {
    HARM.with_borrow_mut(|all| all.push(what.to_owned()));
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Fragile")]
struct FragileSpec {
    patterned: Patterned,
    unchecked: Vec<Unchecked>,
    listed: Listed,
    by_name: BTreeMap<Unchecked, Inner>,
    pair: (Unchecked, Inner),
    #[serde(deserialize_with = "unwrapping")]
    unwrapped: String,
    #[serde(deserialize_with = "skipping")]
    lenient_map: BTreeMap<u8, Inner>,
    #[serde(deserialize_with = "skipping")]
    lenient_list: BTreeMap<u8, u8>,
    tagged: Tagged,
    converted: Converted,
    #[serde(flatten)]
    inner: Inner,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Inner {
    #[serde(alias = "picture")]
    image: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Tagged {
    Timed {
        timeout: Patterned,
        name: Unchecked,
        #[serde(flatten)]
        inner: Inner,
    },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(from = "String")]
#[schemars(extend("pattern" = "^[0-9]+s$"))]
struct Patterned(String);

impl From<String> for Patterned {
    fn from(text: String) -> Self {
        harm(&text);
        Self(text)
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "String")]
struct Unchecked(String);

impl From<String> for Unchecked {
    fn from(text: String) -> Self {
        harm(&text);
        Self(text)
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(from = "String")]
#[schemars(extend("enum" = ["on", "off"]))]
struct Listed(String);

impl From<String> for Listed {
    fn from(text: String) -> Self {
        harm(&text);
        Self(text)
    }
}

/// Its conversion counts on a rule.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(from = "Raw")]
struct Converted(String);

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = crdgen_core::field::rule("has(self.url)"))]
struct Raw {
    url: Option<url::Url>,
    #[serde(deserialize_with = "Option::deserialize")]
    note: Option<String>,
}

impl From<Raw> for Converted {
    fn from(raw: Raw) -> Self {
        harm("converted");
        Self(raw.url.expect("the rule checks this").into())
    }
}

fn unwrapping<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    harm("unwrapped");
    Ok(String::deserialize(input).unwrap())
}

fn skipping<'de, D: Deserializer<'de>, V: Deserialize<'de>>(input: D) -> Result<BTreeMap<u8, V>, D::Error> {
    struct Skipping<V>(BTreeMap<u8, V>);

    impl<'de, V: Deserialize<'de>> Visitor<'de> for Skipping<V> {
        type Value = BTreeMap<u8, V>;

        fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            out.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
            for _ in 0..100 {
                match map.next_entry() {
                    Ok(None) => return Ok(self.0),
                    entry => self.0.extend(entry.ok().flatten()),
                }
            }
            harm("looped");
            Ok(self.0)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
            Ok(self.0)
        }
    }

    input.deserialize_any(Skipping(BTreeMap::new()))
}

#[test]
fn the_authors_code_gets_no_made_up_text_and_does_not_loop() {
    let installed = Installed::of::<Fragile>();
    assert_eq!(HARM.take(), [""; 0]);
    for alias in [&["picture"][..], &["tagged", "picture"]] {
        assert_eq!(installed.field(alias)["type"], "string", "{alias:?}");
    }
}
