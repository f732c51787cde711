//! What the server refuses in an expression that has passed the type checker: literals that cannot be right.

use super::syntax::{Entry, ExprKind, Id};
use super::template::{self, TemplatePart};
use super::types::Type;
use super::{Error, Program, eval};
use crate::crd::KubeVersion;
use crate::server::{Feature, regex};

pub(super) fn check(program: &Program, version: KubeVersion) -> Result<(), Error> {
    let tree = &program.tree;
    let constant = constants(program);
    let (mut in_format, mut converted) = (vec![false; constant.len()], vec![false; constant.len()]);
    // Parents come first, and pass down what they know.
    for (id, node) in tree.nodes.iter().enumerate().rev() {
        let mut formats = in_format[id]
            && (Feature::CelFormatChecks.is_in(version) || matches!(node.kind, ExprKind::List(_) | ExprKind::Map(_)));
        match &node.kind {
            ExprKind::List(entries) if !in_format[id] => same_type(program, entries.iter().copied())?,
            ExprKind::Map(entries) if !in_format[id] => {
                same_type(program, entries.iter().map(|(key, _)| Entry { value: *key, optional: false }))?;
                same_type(program, entries.iter().map(|(_, entry)| *entry))?;
            }
            ExprKind::Call { name, member, args } => match &**name {
                "format" => {
                    formats = true;
                    if Feature::CelFormatChecks.is_in(version) {
                        format_arguments(program, args[0], args[1], version)?;
                    }
                }
                "matches" | "find" | "findAll" => {
                    // The server's check of literals takes the first argument of `matches(text, pattern)` for the pattern.
                    let first = usize::from(*member || !Feature::CelLiteralChecks.is_in(version));
                    args[first..2].iter().try_for_each(|arg| pattern(program, *arg, version))?;
                }
                "_[_]" | "_[?_]" if constant[args[1]] => index(program, args[1])?,
                _ if constant[id] && !converted[id] => {
                    converted[id] = true;
                    conversion(program, id, name, version)?;
                }
                _ => {}
            },
            _ => {}
        }
        if formats || converted[id] {
            for child in tree.children(id) {
                (in_format[child], converted[child]) = (formats, converted[id]);
            }
        }
    }
    Ok(())
}

/// Which nodes the server works out before it runs the rule.
pub(super) fn constants(program: &Program) -> Vec<bool> {
    let mut constant: Vec<bool> = Vec::with_capacity(program.tree.nodes.len());
    for node in &program.tree.nodes {
        constant.push(match &node.kind {
            ExprKind::Literal(_) => true,
            ExprKind::List(entries) => entries.iter().all(|entry| constant[entry.value]),
            ExprKind::Map(entries) => entries.iter().all(|(key, entry)| constant[*key] && constant[entry.value]),
            ExprKind::Call { name, args, .. } => eval::CONVERSIONS.contains(&&**name) && constant[args[0]],
            _ => false,
        });
    }
    constant
}

fn same_type(program: &Program, entries: impl Iterator<Item = Entry>) -> Result<(), Error> {
    let mut first = None;
    for Entry { value, optional } in entries {
        let at = program.tree[value].at;
        let found = match &program.checked.types[value] {
            Type::Optional(inner) if optional => inner,
            _ if optional => return Err(Error::mistyped(at, "an entry after `?` must be an optional, not dyn")),
            plain => plain,
        };
        let first = *first.get_or_insert(found);
        if first != found {
            let error = Error::mistyped(at, format!("a literal cannot mix types: expected {first}, found {found}"));
            return Err(error.help("give the entries one type, or wrap each in `dyn(…)`"));
        }
    }
    Ok(())
}

fn pattern(program: &Program, id: Id, version: KubeVersion) -> Result<(), Error> {
    let Some(pattern) = program.tree.string(id) else { return Ok(()) };
    regex::check(pattern, version).map_err(|error| {
        let part = pattern.get(error.span.clone()).unwrap_or_default();
        let message = format!("invalid regular expression: {error}: `{}`", &part[..part.floor_char_boundary(40)]);
        Error::mistyped(program.tree[id].at, message)
            .help("patterns use Go's syntax, which has no look-around or back-references")
    })
}

fn index(program: &Program, id: Id) -> Result<(), Error> {
    match (&program.tree[id].kind, &program.checked.types[id]) {
        (ExprKind::Call { name, args, .. }, _) if name == "dyn" => index(program, args[0]),
        (_, Type::String | Type::Int | Type::Uint | Type::Double | Type::Bool) => Ok(()),
        (_, other) => Err(Error::mistyped(program.tree[id].at, format!("a value of type {other} cannot be an index"))),
    }
}

fn conversion(program: &Program, id: Id, name: &str, version: KubeVersion) -> Result<(), Error> {
    let Some(reason) = eval::constant_error(program, id, version) else { return Ok(()) };
    let help = match name {
        "duration" => Some("write a duration such as `'1h30m'`; the units are h, m, s, ms, us and ns"),
        "timestamp" => Some("write a time such as `'2030-01-31T00:00:00Z'`"),
        _ => None,
    };
    Err(Error::mistyped(program.tree[id].at, format!("this conversion always fails: {reason}")).maybe_help(help))
}

/// Checks `'…'.format([…])` when both are literals.
fn format_arguments(program: &Program, template: Id, list: Id, version: KubeVersion) -> Result<(), Error> {
    let tree = &program.tree;
    let wrong = |id: Id, message: String| Err(Error::mistyped(tree[id].at, message));
    if tree.string(template).is_none() && !Feature::CelComputedFormats.is_in(version) {
        return wrong(template, "`format` on a string that is not a literal makes the server panic".to_owned());
    }
    let (Some(text), ExprKind::List(entries)) = (tree.string(template), &tree[list].kind) else { return Ok(()) };
    let Some(parts) = template::parts(text) else { return wrong(template, template::MALFORMED.to_owned()) };
    let mut arguments = entries.iter().map(|entry| entry.value);
    for part in parts {
        let TemplatePart::Clause { verb, .. } = part else { continue };
        let Some(argument) = arguments.next() else {
            return wrong(list, "the format string has more clauses than there are arguments".to_owned());
        };
        if let Some(unfit) = unformattable(program, verb, argument) {
            return wrong(unfit, format!("`%{verb}` cannot format a value of type {}", program.checked.types[unfit]));
        }
    }
    arguments
        .next()
        .map_or(Ok(()), |spare| wrong(spare, "the format string has no clause for this argument".to_owned()))
}

/// The part of an argument that `verb` does not take.
fn unformattable(program: &Program, verb: char, id: Id) -> Option<Id> {
    let fits = match (verb, &program.checked.types[id]) {
        ('s', Type::Object(_) | Type::Named(_) | Type::Optional(_)) => false,
        ('s', _) if matches!(program.tree[id].kind, ExprKind::List(_) | ExprKind::Map(_)) => {
            return program.tree.children(id).into_iter().find_map(|child| unformattable(program, verb, child));
        }
        ('s', _)
        | (_, Type::Dyn)
        | ('d' | 'b' | 'x' | 'X' | 'o', Type::Int | Type::Uint)
        | ('f' | 'e', Type::Double | Type::String)
        | ('b', Type::Bool)
        | ('x' | 'X', Type::String | Type::Bytes) => true,
        _ => false,
    };
    (!fits).then_some(id)
}
