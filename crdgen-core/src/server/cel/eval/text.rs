//! The functions on strings, as the server's version of the strings library has them. Positions count characters.

use super::{Context, Failure, Maybe, Outcome, Val, error, format};
use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::regex::{self, Pattern};

/// The work of compiling a pattern, which counted repetitions multiply.
const COMPILING: u64 = 20_000;
const COMPILING_A_BYTE: u64 = 100;
const COMPILING_A_COUNT: u64 = 100_000;

pub(super) fn call<'v>(name: &str, text: &str, rest: &[Val<'v>], context: &mut Context) -> Maybe<'v> {
    Ok(Some(match (name, rest) {
        ("contains", [Val::String(part)]) => text.contains(&**part).into(),
        ("startsWith", [Val::String(part)]) => text.starts_with(&**part).into(),
        ("endsWith", [Val::String(part)]) => text.ends_with(&**part).into(),
        ("indexOf" | "lastIndexOf", [Val::String(sought)]) => {
            index_of(text, sought, None, name == "lastIndexOf", context.version)?.into()
        }
        ("indexOf" | "lastIndexOf", [Val::String(sought), Val::Int(from)]) => {
            index_of(text, sought, Some(*from), name == "lastIndexOf", context.version)?.into()
        }
        ("matches" | "find" | "findAll", [Val::String(pattern), limit @ ..]) => {
            context.work(compiling(pattern))?;
            search(name, text, &Pattern::new(pattern), limit.first(), context)?
        }
        ("split", [Val::String(separator)]) => split(text, separator, -1, context)?,
        ("split", [Val::String(separator), Val::Int(limit)]) => split(text, separator, *limit, context)?,
        ("replace", [Val::String(old), Val::String(new)]) => replace(text, old, new, -1, context)?,
        ("replace", [Val::String(old), Val::String(new), Val::Int(limit)]) => replace(text, old, new, *limit, context)?,
        ("format", [Val::List(arguments)]) => format::format(text, arguments, context)?.into(),
        _ => {
            let Some(derived) = derive(name, text, rest)? else { return Ok(None) };
            context.allocate(derived.len())?;
            derived.into()
        }
    }))
}

/// The functions that make a string of about the same length or less.
fn derive(name: &str, text: &str, rest: &[Val<'_>]) -> Result<Option<String>, Failure> {
    Ok(Some(match (name, rest) {
        ("lowerAscii", []) => text.to_ascii_lowercase(),
        ("upperAscii", []) => text.to_ascii_uppercase(),
        ("trim", []) => text.trim().to_owned(),
        ("strings.quote", []) => quote(text),
        ("charAt", [Val::Int(index)]) => text[offset(text, *index)?..].chars().take(1).collect(),
        ("substring", [Val::Int(start)]) => text[offset(text, *start)?..].to_owned(),
        ("substring", [Val::Int(start), Val::Int(end)]) => {
            let part = text.get(offset(text, *start)?..offset(text, *end)?);
            part.ok_or_else(|| error(format!("a substring cannot run from {start} to {end}")))?.to_owned()
        }
        _ => return Ok(None),
    }))
}

/// The byte at which a character starts, or at which the text ends.
fn offset(text: &str, index: i64) -> Result<usize, Failure> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let found = usize::try_from(index).ok().and_then(|index| offsets.nth(index));
    found.ok_or_else(|| error(format!("index out of range: {index}")))
}

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".chars().zip("abfnrtv\\\"".chars()).find(|(plain, _)| *plain == character) {
            Some((_, letter)) => quoted.extend(['\\', letter]),
            None => quoted.push(character),
        }
    }
    quoted + "\""
}

/// A negative limit is none.
fn at_most(limit: i64) -> usize {
    usize::try_from(limit).unwrap_or(usize::MAX)
}

fn split<'v>(text: &str, separator: &str, limit: i64, context: &mut Context) -> Outcome<'v> {
    let parts: Vec<&str> = if separator.is_empty() {
        let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).take(at_most(limit)).collect();
        let ends = starts.iter().copied().skip(1).chain([text.len()]);
        starts.iter().zip(ends).map(|(start, end)| &text[*start..end]).collect()
    } else {
        text.splitn(at_most(limit), separator).collect()
    };
    strings(&parts, context)
}

fn strings<'v>(parts: &[&str], context: &mut Context) -> Outcome<'v> {
    context.allocate_values(parts.len())?;
    context.allocate(parts.iter().map(|part| part.len()).sum())?;
    Ok(Val::list(parts.iter().map(|part| (*part).to_owned().into()).collect()))
}

fn replace<'v>(text: &str, old: &str, new: &str, limit: i64, context: &mut Context) -> Outcome<'v> {
    let count = text.matches(old).take(at_most(limit)).count();
    context.allocate(text.len().saturating_add(count.saturating_mul(new.len())))?;
    Ok(text.replacen(old, new, count).into())
}

fn compiling(pattern: &str) -> u64 {
    COMPILING + COMPILING_A_BYTE * pattern.len() as u64 + COMPILING_A_COUNT * pattern.matches('{').count() as u64
}

/// `matches`, `find` or `findAll`.
pub(super) fn search<'v>(
    name: &str,
    text: &str,
    pattern: &Pattern,
    limit: Option<&Val<'_>>,
    context: &mut Context,
) -> Outcome<'v> {
    context.read(text.len().saturating_mul(1 + pattern.source().len() / 4))?;
    if pattern.is_recompiled_for(text) {
        context.work(compiling(pattern.source()))?;
    }
    let found = pattern.search(text, |regex| match name {
        "matches" => Ok(regex.is_match(text).into()),
        "find" => Ok(regex.find(text).map_or("", |found| found.as_str()).to_owned().into()),
        _ => {
            let limit = if let Some(Val::Int(limit)) = limit { at_most(*limit) } else { usize::MAX };
            strings(&regex.find_iter(text).take(limit).map(|found| found.as_str()).collect::<Vec<_>>(), context)
        }
    });
    found.unwrap_or_else(|| match regex::check(pattern.source(), context.version) {
        Ok(()) => Err(Failure::Unsupported),
        Err(fault) => Err(error(format!("invalid regular expression: {fault}"))),
    })
}

/// The position in characters of the first `sought` at or after `from`, or of the last one at or before it.
fn index_of(text: &str, sought: &str, from: Option<i64>, is_last: bool, version: KubeVersion) -> Result<i64, Failure> {
    let length = text.chars().count() as i64;
    if sought.is_empty() {
        return Ok(from.unwrap_or(if is_last { length } else { 0 }));
    }
    if is_last && from.is_none() && text.is_empty() && Feature::CelLastIndexInEmpty.is_in(version) {
        return Ok(-1);
    }
    let from = from.unwrap_or(if is_last { length - 1 } else { 0 });
    if from < 0 || (from >= length && !Feature::CelIndexPastEnd.is_in(version)) {
        return Err(error(format!("index out of range: {from}")));
    }
    let Some((start, _)) = text.char_indices().nth(from as usize) else { return Ok(-1) };
    let found = if is_last {
        text[..text.floor_char_boundary(start + sought.len())].rfind(sought)
    } else {
        text[start..].find(sought).map(|offset| start + offset)
    };
    Ok(found.map_or(-1, |offset| text[..offset].chars().count() as i64))
}
