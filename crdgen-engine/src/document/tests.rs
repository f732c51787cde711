use serde_json::{Value, json};

use super::*;
use crdgen_core::crd::SchemaPath;

fn read(text: &str) -> Value {
    Source::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}:\n{text}")).documents.remove(0).value
}

#[test]
fn reads_scalars_as_kubectl_does() {
    let text = "[y, Off, ~, 0777, 089, 0x1F, 0o17, 0b11, 1_000, +1, 1e3, 1.50, .5, 1:30, 2024-01-02, .inf, =, \
                'on', !!str 1, !!binary aGk=, 18446744073709551615, -inf]";
    let expected = json!([
        true,
        false,
        null,
        511,
        89,
        31,
        15,
        3,
        1000,
        1,
        1000,
        1.5,
        0.5,
        "1:30",
        "2024-01-02",
        ".inf",
        "=",
        "on",
        "1",
        "hi",
        u64::MAX,
        "-inf"
    ]);
    assert_eq!(read(text), expected);
    assert_eq!(read("{on: 1, y: 2, 1.0: 3, 0x10: 4}"), json!({"true": 2, "1": 3, "16": 4}));
}

#[test]
fn later_keys_and_merges_win() {
    let text = "a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc:\n  x: 0\n  <<: [*a, *b]\n  z: 3\n";
    let source = Source::read(text.as_bytes()).unwrap();
    let document = &source.documents[0];
    assert_eq!(document.value["c"], json!({"x": 1, "z": 3, "w": 2}));
    for (key, written, is_aliased) in [("x", "1", true), ("w", "2", true), ("z", "3", false)] {
        let entry = document.marks.find(&SchemaPath::root().descend(&["c", key]), text).unwrap();
        assert_eq!((&text[document.marks.all()[entry.value].span.clone()], entry.is_aliased), (written, is_aliased));
    }
}

#[rustfmt::skip]
const PIECES: [&str; 44] = [
    "a", "é", "😀", "on", "No", "null", "1", "0x1", "1e3", ".inf", "2024-01-02", "<<", "=", "~", " ", "  ", "\t", "\n", "\n\n", "\r",
    ":", ": ", "#", " #", "-", "- ", "---", "...", "?", "'", "\"", "\\", "{", "{{", "[", ",", "|", "&", "*", "%",
    "\u{7f}", "\u{85}", "\u{2028}", "\u{feff}",
];

fn random_text(random: &mut fastrand::Rng) -> String {
    let text: String = (0..random.usize(..5)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
    text.repeat(if random.u8(..) == 0 { 600 } else { 1 })
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 5 } else { 8 }) {
        0 => [json!(null), json!(true), json!(i64::MIN), json!(0.1), json!(1e-9), json!(-3.5e38)][random.usize(..6)]
            .clone(),
        1..5 => random_text(random).into(),
        5 => (0..random.usize(..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..4)).map(|_| (random_text(random), random_value(random, depth - 1))).collect(),
    }
}

#[test]
fn what_is_written_reads_back_with_every_mark_in_place() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let value = json!({"key": random_value(&mut random, 3)});
        let escaped = to_yaml_with(&value, Braces::Escape);
        assert!(!escaped.contains("{{"), "{escaped}");
        for text in [to_yaml(&value), escaped, value.to_string()] {
            assert_eq!(read(&text), value, "{text}");
            let marks = &Source::read(text.as_bytes()).unwrap().documents[0].marks;
            for id in (0..marks.all().len()).filter(|id| !marks.all()[*id].is_key) {
                assert_eq!(marks.find(&marks.path(id, &text), &text).map(|entry| entry.value), Some(id), "{text}");
            }
        }
    }
}

#[test]
fn a_deep_value_is_written_in_brackets_and_reads_back() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..100 {
        let core = random_value(&mut random, 3);
        let wrap =
            |inner: Value, _| if random.u8(..4) == 0 { json!([inner]) } else { Value::from_iter([("a", inner)]) };
        let value = (0..200).fold(core, wrap);
        let text = to_yaml_with(&value, Braces::Escape);
        assert!(!text.contains("{{") && !text.contains(&" ".repeat(300).replacen(' ', "\n", 1)), "{text}");
        assert_eq!(read(&text), value, "{text}");
    }
}

#[test]
fn writes_the_conventional_order_and_block_scalars() {
    let schema = json!({"properties": {"type": {}, "a": {}}, "type": "object", "description": "One.\n\nTwo.", "required": ["y"]});
    let expected =
        "description: |-\n  One.\n\n  Two.\ntype: object\nrequired:\n- \"y\"\nproperties:\n  a: {}\n  type: {}\n";
    assert_eq!(to_yaml(&schema), expected);
}

#[test]
fn columns_count_characters_in_any_order() {
    let lines = Lines::new("é: é\r\nb: cé d");
    let places = [13, 4, 10, 0, 14].map(|offset| lines.position(offset..offset)).map(|at| (at.line, at.column));
    assert_eq!(places, [(2, 5), (1, 4), (2, 3), (1, 1), (2, 6)]);
}

#[test]
fn a_comment_needs_no_space_before_it() {
    let text = "a: \"x\"#é\nb: 'y'#\nc: [1,#one\n 2]#two\nd: |#three\n  z#\ne: f#g\n";
    assert_eq!(read(text), json!({"a": "x", "b": "y", "c": [1, 2], "d": "z#\n", "e": "f#g"}));

    let mut values = Vec::new();
    stream("1\n---\n'2'#two\n---\n'3'#three\n", &mut |document| values.push(document.value)).unwrap();
    assert_eq!(values, [json!(1), json!("2"), json!("3")]);
}

#[test]
fn reads_what_only_clients_allow() {
    let text = "---#first\na: [+, -, _]\nb: \"it\\'s \\\\'\\\"\\'\"\n\"c\\'\": {d: -}\n";
    assert_eq!(read(text), json!({"a": ["+", "-", "_"], "b": "it's \\'\"'", "c'": {"d": "-"}}));
    assert!(Source::read(br#"a: "\'\d""#).unwrap_err().message.contains("unknown escape"));
}

#[test]
fn objects_that_are_joined_are_not_read_as_the_last() {
    let object = |name: &str| format!("apiVersion: v1\nkind: A\nmetadata: {{name: {name}}}\n");
    let item = |name: &str| object(name).replace('\n', "\n  ");
    let json = r#"{"kind": "A", "metadata": {}, "metadata": {}, "kind": "B"}"#.to_owned();
    let list = format!("kind: List\nitems:\n- {}{}", item("a"), item("b"));
    for (text, line) in [(object("a") + &object("b"), 5), (list, 7), (json, 1)] {
        let error = Source::read(text.as_bytes()).unwrap_err();
        assert!(error.message.contains("a second object"), "{error}");
        assert_eq!(error.position.unwrap().line, line, "{text}");
        assert!(stream(&text, &mut drop).is_err(), "{text}");
    }
    assert_eq!(read(&(object("a") + "metadata: {name: b}\n"))["metadata"]["name"], "b");
    assert_eq!(read("spec: {kind: a, metadata: a, kind: b, metadata: b}")["spec"]["kind"], "b");
    assert_eq!(read("items:\n- &a {kind: a, metadata: a}\n- {<<: *a, kind: b, metadata: b}")["items"][1]["kind"], "b");
}

#[test]
fn a_slip_in_copying_is_named() {
    for (text, cause) in [
        ("```yaml\na: 1\n```\n", "Markdown fence"),
        ("a:\u{a0}1\nb: 2\n", "no-break space"),
        ("// saved today\n{\n  \"a\": 1\n}\n", "`//` comments"),
    ] {
        let message = Source::read(text.as_bytes()).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_stream_hands_over_each_resource_of_a_list_with_its_marks() {
    let yaml = "items:\n- {apiVersion: v1, kind: A, on: &a [1], again: *a}\n- {name: stays}\n\
                - {apiVersion: v1, kind: B, again: *a}\nkind: List\n";
    let whole = read(yaml);
    for text in [yaml, &whole.to_string()] {
        let mut documents = Vec::new();
        stream(text, &mut |document| documents.push(document)).unwrap();
        let values: Vec<&Value> = documents.iter().map(|document| &document.value).collect();
        assert_eq!(
            values,
            [&whole["items"][0], &whole["items"][2], &json!({"items": [{"name": "stays"}], "kind": "List"})]
        );

        let written =
            |index: usize, path: SchemaPath| text[Aim::Entry.span(&documents[index], &path, text)].trim_matches('"');
        let root = SchemaPath::root();
        assert_eq!(written(0, root.child("true").index(0)), "1");
        assert_eq!(written(0, root.child("again").index(0)), "1");
        assert_eq!(written(1, root.child("kind")), "B");
        assert_eq!(written(2, root.child("items").index(0).child("name")), "stays");
    }
}

#[test]
fn the_limits_of_a_stream_are_for_each_object() {
    let item = format!("{{\"apiVersion\":\"v1\",\"kind\":\"A\",\"a\":[{}0]}}", "0,".repeat(limits::NODES / 2));
    let list = format!("{{\"items\":[{item},{item}]}}");
    assert_eq!(Source::read(list.as_bytes()).unwrap_err().kind, ReadErrorKind::Limit);
    let mut count = 0;
    stream(&list, &mut |_| count += 1).unwrap();
    assert_eq!(count, 3);
}
