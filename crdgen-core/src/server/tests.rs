use serde_json::{Value, json};

use super::*;
use crate::crd::*;

fn validator(schema: &Value) -> Validator<'_> {
    Validator::new(Schema::new(schema), KubeVersion::default())
}

fn admitted(schema: &Value, value: Value) -> Option<Value> {
    validator(schema).admit(&value).into_stored()
}

#[test]
fn prunes_what_is_neither_declared_nor_preserved() {
    let schema = json!({"type": "object", "properties": {
        "open": {PRESERVE: true, "properties": {"closed": {"type": "object"}}},
        "list": {PRESERVE: true, "items": {"type": "object"}},
        "any": {"type": "object", "additionalProperties": true},
    }});
    let mut value = json!({"x": 1, "open": {"x": 1, "closed": {"x": 1}}, "list": [{"x": 1}], "any": {"a": {"x": 1}}});
    let removed: Vec<String> = validator(&schema).prune(&mut value).iter().map(FieldPath::to_string).collect();
    assert_eq!(removed, ["any.a.x", "open.closed.x", "x"]);
    assert_eq!(value, json!({"open": {"x": 1, "closed": {}}, "list": [{"x": 1}], "any": {"a": {}}}));
}

#[test]
fn a_null_is_kept_only_where_it_is_allowed() {
    let schema = json!({"type": "object", "properties": {
        "dropped": {"type": "string"},
        "defaulted": {"type": "object", "default": {}, "properties": {"inner": {"type": "integer", "default": 1}}},
        "kept": {"type": "string", "nullable": true, "default": "a"},
    }});
    let stored = admitted(&schema, json!({"dropped": null, "defaulted": null, "kept": null}));
    assert_eq!(stored, Some(json!({"defaulted": {"inner": 1}, "kept": null})));
}

#[test]
fn values_are_judged_as_the_server_judges_them() {
    let keyed = json!({"type": "array", LIST_TYPE: "map", LIST_KEYS: ["a"], "items": {PRESERVE: true}});
    let embedded = json!({"type": "object", EMBEDDED: true, PRESERVE: true});
    for (schema, good, bad) in [
        (json!({"type": "integer"}), json!(3), json!(3.5)),
        (json!({INT_OR_STRING: true}), json!("5%"), json!(true)),
        (json!({"type": "string", "nullable": true, "enum": ["a", null]}), json!("a"), json!(null)),
        (json!({"type": "number", "minimum": 1.5}), json!(1), json!(1.25)),
        (json!({"type": "number", "multipleOf": 0.5}), json!(1.5), json!(1)),
        (json!({"type": "string", "maxLength": 1}), json!("é"), json!("ab")),
        (json!({"type": "string", "pattern": r"\d"}), json!("a1"), json!("٣")),
        (json!({"oneOf": [{"minimum": 1}, {"maximum": 5}]}), json!(9), json!(3)),
        (json!({"not": {"minLength": 1, "maxLength": 0}}), json!("a"), json!(1)),
        (keyed, json!([{"a": 1}, {"a": 2}]), json!([{"a": 1}, {"a": 1, "b": 2}])),
        (embedded, json!({"apiVersion": "v1", "kind": "Pod"}), json!({"kind": "Pod"})),
    ] {
        assert_eq!(admitted(&schema, good.clone()), Some(good), "{schema}");
        assert_eq!(admitted(&schema, bad), None, "{schema}");
    }
}

#[test]
fn a_whole_double_is_an_integer_and_is_stored_as_one() {
    assert_eq!(admitted(&json!({"type": "integer"}), json!(3.0)), Some(json!(3)));
}

#[test]
fn later_servers_enforce_more_formats() {
    for (schema, value, feature) in [
        (json!({"type": "integer", "format": "int32"}), json!(1u64 << 31), Feature::NumericFormats),
        (json!({"type": "string", "format": "k8s-short-name"}), json!("A"), Feature::NameFormats),
    ] {
        let is_valid = |version| Validator::new(Schema::new(&schema), version).validate(&value).is_stored();
        assert!(is_valid(KubeVersion(feature.since().0 - 1)) && !is_valid(feature.since()));
    }
}

#[test]
fn each_format_admits_its_own_values() {
    for (name, good, bad) in [
        ("bsonobjectid", "507f1f77bcf86cd799439011", "507f"),
        ("byte", "YQ==", ""),
        ("cidr", "010.0.0.0/8", "10.0.0.0/33"),
        ("creditcard", "4111 1111 1111 1111", "4111 1111 1111 1112"),
        ("date", "2024-02-29", "2023-02-29"),
        ("datetime", "2024-01-02t03:04:05.6+07:00", "2024-01-02T03:04:05"),
        ("duration", "about 3 days", "1y"),
        ("email", "A B <a@example.com>", "a@b@c"),
        ("hexcolor", "#fff", "#ffff"),
        ("hostname", "my-host.example.com", "my-host"),
        ("ipv4", "::ffff:1.2.3.4", "1.2.3"),
        ("ipv6", "::1", "1.2.3.4"),
        ("isbn10", "0-321-75104-3", "0321751044"),
        ("isbn13", "978-0321751041", "978-0321751042"),
        ("mac", "0000.5e00.5301", "00:00:5e:00:53"),
        ("rgbcolor", "rgb(0, 10,255)", "rgb(0,0,256)"),
        ("ssn", "123-45-6789", "123456789"),
        ("uri", "/a", "a"),
        ("uuid4", "F47AC10B58CC4372A5670E02B2C3D479", "f47ac10b-58cc-3372-a567-0e02b2c3d479"),
    ] {
        let format = StringFormat::named(name).unwrap();
        assert!(format.admits(good) && !format.admits(bad), "{name}");
    }
}

#[test]
fn a_huge_value_against_a_huge_enum_ends() {
    let numbers: Vec<u32> = (0..200_000).collect();
    let schema = json!({"type": "array", "items": {"type": "integer", "enum": numbers}});
    let verdict = validator(&schema).admit(&json!(numbers));
    assert!(matches!(verdict, Verdict::Undecided(Violation { cause: Cause::GaveUp, .. })));
}

#[test]
fn defaults_that_multiply_end() {
    let schema = (0..60).fold(
        json!({}),
        |inner, _| json!({"properties": {"a": {"default": [{}, {}, "x".repeat(1000)], "items": inner}}}),
    );
    let mut value = json!({});
    validator(&schema).apply_defaults(&mut value);
    assert!(crate::crd::size::json_bytes(&value) < 2 * limits::REQUEST_BYTES);
    assert_eq!(validator(&schema).admit(&json!({})).violations()[0].cause, Cause::TooLarge);
}

#[test]
fn violations_that_multiply_are_cut_short() {
    let names: Vec<String> = (0..2000).map(|number| number.to_string()).collect();
    let schema = json!({"type": "array", "items": {"type": "object", "required": names}});
    assert_eq!(validator(&schema).validate(&json!(vec![json!({}); 2000])).violations().len(), 100);
}
