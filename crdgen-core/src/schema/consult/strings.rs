//! Recognises the parser behind a string, and gives the string that parser's pattern.

use serde_json::{Value, json};

use super::route::Reached;
use super::{FILLER, Visit, append};
use crate::crd::Schema;
use crate::values::admits_default;
use crate::values::parsers::{self, FROM_STR, Parser};
use crate::values::regex::{Plain, Texts};

/// Formats that say enough, and by which CEL gives a string its type.
const EXACT_FORMATS: [&str; 6] = ["byte", "date", "date-time", "ip", "ipv4", "ipv6"];

/// How the expectations of types that read no text begin.
const NOT_TEXT: [&str; 9] = [
    "struct ",
    "a sequence",
    "a map",
    "a boolean",
    "unit",
    "tuple ",
    "a tuple",
    "internally tagged",
    "adjacently tagged",
];

pub fn guard(schema: &mut Value, visit: &Visit) {
    let is_string = schema["type"] == "string" || schema["type"][0] == "string";
    let is_settled = ["enum", "const", FILLER].iter().any(|keyword| schema.get(keyword).is_some());
    if !is_string || is_settled || visit.is_handwritten || EXACT_FORMATS.iter().any(|exact| schema["format"] == *exact)
    {
        return;
    }
    let Some(reached) = visit.route.reach() else { return };
    if schema.get("pattern").is_some() {
        return add_to_declared(schema, &reached);
    }
    if let Some(parser) = recognize(&reached, visit) {
        schema["pattern"] = parser.pattern.as_str().into();
        schema[FILLER] = parser.reads[0].into();
        add_rest(schema, parser);
    }
}

/// The parser that says what the type here says, reads what it reads and refuses what it refuses.
pub fn recognize(reached: &Reached<'_>, visit: &Visit) -> Option<&'static Parser> {
    let expected = expected_text(reached)?;
    // A plain `String` says this too, and may be on its way to code that trusts it.
    let is_anonymous = expected == FROM_STR;
    if is_anonymous && !visit.uses_from_str {
        return None;
    }
    let mut candidates = parsers::all().iter().filter(|parser| is_anonymous || parser.expects.contains(&expected));
    candidates.find(|parser| {
        parser.reads.iter().all(|text| reached.reads(*text)) && !parser.refused().any(|text| reached.reads(text))
    })
}

/// What the one type that may read a text here says that it expects.
fn expected_text<'a>(reached: &'a Reached<'_>) -> Option<&'a str> {
    let is_number = |expected: &str| expected.len() <= 5 && expected.starts_with(['u', 'i', 'f']);
    let may_read_text =
        |expected: &&String| !is_number(expected) && !NOT_TEXT.iter().any(|start| expected.starts_with(start));
    match reached.heard.expected.iter().filter(may_read_text).collect::<Vec<_>>()[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// No parser's texts may be tried where a pattern is declared, so the parser has to be known by what it says.
fn add_to_declared(schema: &mut Value, reached: &Reached<'_>) {
    let Some(expected) = expected_text(reached) else { return };
    if let Some(text) = admitted_text(Schema::new(schema)).filter(|text| reached.reads(text.clone())) {
        schema[FILLER] = text;
    }
    let mut saying = parsers::all().iter().filter(|parser| parser.expects.contains(&expected));
    let (Some(parser), None) = (saying.next(), saying.next()) else { return };
    if parser.replaces.is_some_and(|format| schema["format"] == format) {
        append(schema, "allOf", json!({"pattern": parser.pattern}));
        add_rest(schema, parser);
    } else if let Some(format) = parser.format.filter(|_| schema.get("format").is_none()) {
        schema["format"] = format.name().into();
    }
}

/// A plain text that has the pattern and the length that `schema` declares.
fn admitted_text(schema: Schema<'_>) -> Option<Value> {
    let texts = Texts::of(schema.pattern()?)?;
    let lengthened = [0, 1, 4, 16, 64].into_iter().map(|extra_repeats| texts.make(&mut Plain { extra_repeats }));
    lengthened.map(Value::from).find(|text| admits_default(schema, text))
}

/// Adds what `parser` has besides its pattern, and takes out a format that would refuse something that it reads.
fn add_rest(schema: &mut Value, parser: &Parser) {
    if let Some(keywords) = schema.as_object_mut()
        && keywords.get("format").is_some_and(|format| format.as_str() == parser.replaces)
    {
        keywords.remove("format");
    }
    if let Some(format) = parser.format.filter(|_| schema.get("format").is_none()) {
        schema["format"] = format.name().into();
    }
    if let Some(pattern) = &parser.excluded {
        append(schema, "allOf", json!({"not": {"pattern": pattern}}));
    }
}
