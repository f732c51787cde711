//! The checker's messages, and guesses at what was meant.

use super::decl::DeclType;
use super::{Type, library};
use crate::crd::KubeVersion;
use crate::crd::cel_names::escape;
use crate::server::cel::syntax::{ExprKind, Id, MACROS, Tree};
use crate::server::cel::{Error, Scope};

const UNWRAP: &str = "take the value out of the optional with `.orValue(…)`, or test `.hasValue()` and use `.value()`";

pub(super) fn unknown_name<'v>(
    text: &str,
    at: usize,
    name: &str,
    variables: impl Iterator<Item = &'v str>,
    scope: Scope,
) -> Error {
    let error = Error::mistyped(at, format!("there is no variable `{name}`"));
    match name {
        _ if scope.decl.field(name).is_some() => error.help(format!("write `self.{name}`")),
        "this" | "object" | "value" => error.help("the value being checked is `self`"),
        "oldObject" | "old" => error.help("the value before an update is `oldSelf`"),
        "duration" | "timestamp" => {
            error.help("the types are `google.protobuf.Duration` and `google.protobuf.Timestamp`")
        }
        _ if library::is_namespace(name) && text[at + name.len()..].starts_with('.') => {
            let function = text[at..].split('(').next().unwrap_or(name);
            Error::unknown_function(at, &function[..function.floor_char_boundary(60)])
        }
        _ => error.guess(name, variables.chain(["true", "false", "null", "string", "int"])),
    }
}

pub(super) fn unknown_field(text: &str, at: usize, object: DeclType, field: &str) -> Error {
    let error = Error::mistyped(at, format!("the object has no field `{field}`"));
    let names = object.property_names();
    // `self.max-age` reads as `self.max - age`, so look for a property in the text rather than in the tree.
    let is_written = |name: &&&str| name.len() >= field.len() && text[at..].starts_with(**name);
    match names.iter().filter(is_written).max_by_key(|name| name.len()) {
        Some(name) => error.help(how_to_reach(object, name)),
        None if object.declared().is_none() => error.help("a rule sees only `name` and `generateName` of `metadata`"),
        None => {
            let spellings: Vec<_> = names.iter().filter_map(|name| escape(name)).collect();
            let same_letters = |name: &&&str| letters(name).eq(letters(field));
            if let Some(name) = names.iter().find(same_letters) {
                return error.help(how_to_reach(object, name));
            }
            let error = error.guess(field, spellings.iter().map(|name| &**name));
            let preserves = object.declared().is_some_and(|object| object.schema.preserves_unknown_fields());
            if preserves && error.guess.is_none() {
                error.help("a rule sees only the declared properties")
            } else {
                error
            }
        }
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase())
}

fn how_to_reach(object: DeclType, property: &str) -> String {
    match escape(property) {
        None => format!(
            "no rule can reach `{property}`: a name may have only letters, digits and `_.-/`, and no digit first"
        ),
        Some(_) if object.property(property).is_none() => {
            format!("rules cannot see `{property}`, because it or its elements have no `type`")
        }
        Some(spelling) if spelling == property => format!("did you mean `.{spelling}`?"),
        Some(spelling) => format!("the property `{property}` is written `.{spelling}` in a rule"),
    }
}

pub(super) fn no_fields(at: usize, operand: &Type, field: &str) -> Error {
    let error = Error::mistyped(at, format!("a value of type {operand} has no field `{field}`"));
    match operand {
        _ if matches!(field, "size" | "length" | "len") => error.help("write `.size()`"),
        Type::List(_) => error.help(format!("reach the elements with a macro, as in `.all(item, item.{field} …)`")),
        _ => error,
    }
}

pub(super) fn not_iterable(at: usize, range: &Type) -> Error {
    let error = Error::mistyped(at, format!("only a list or a map can be iterated, and this has type {range}"));
    error.maybe_help(matches!(range, Type::Optional(_)).then_some(UNWRAP))
}

pub(super) fn mismatch(at: usize, wanted: &Type, found: &Type) -> Error {
    let error = Error::mistyped(at, format!("expected {wanted}, found {found}"));
    error.maybe_help(matches!(found, Type::Optional(_)).then_some(UNWRAP))
}

pub(super) fn unknown_function(tree: &Tree, id: Id, name: &str, args: &[Id], version: KubeVersion) -> Error {
    let mut at = tree[id].at;
    if MACROS.contains(&name) {
        let error = Error::mistyped(at, format!("there is no `{name}` that takes these arguments"));
        return match name {
            "has" => error.help("write `has(self.field)`"),
            "all" | "exists" | "exists_one" | "map" | "filter" => error.help(format!("write `list.{name}(item, …)`")),
            _ => error,
        };
    }
    let mut name = name.to_owned();
    if let (ExprKind::Call { member: true, .. }, Some(receiver)) = (&tree[id].kind, args.first())
        && let ExprKind::Ident(namespace) = &tree[*receiver].kind
        && (library::is_namespace(namespace) || matches!(&**namespace, "math" | "base64" | "regex"))
    {
        (at, name) = (tree[*receiver].at, format!("{namespace}.{name}"));
    }
    let error = Error::unknown_function(at, &name);
    match &*name {
        "len" | "length" | "count" | "isEmpty" => error.help("use `size()`"),
        "toLowerCase" | "toLower" | "lower" => error.help("use `lowerAscii()`"),
        "toUpperCase" | "toUpper" | "upper" => error.help("use `upperAscii()`"),
        _ => error.guess(&name, library::functions(version).into_iter().chain(MACROS)),
    }
}

pub(super) fn no_overload(
    tree: &Tree,
    id: Id,
    name: &str,
    member: bool,
    args: &[Id],
    types: &[Type],
    version: KubeVersion,
) -> Error {
    let at = tree[id].at;
    let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    if name == "_?_:_" && !matches!(types[0], Type::Bool | Type::Dyn) {
        return mismatch(tree[args[0]].at, &Type::Bool, &types[0]);
    }
    let Some((_, symbol)) = library::operator(name) else {
        let call = match types.split_first() {
            Some((receiver, rest)) if member => format!("{receiver}.{name}({})", list(rest)),
            _ => format!("{name}({})", list(types)),
        };
        let known = library::overloads(name, version).map(|overload| {
            let (signature, _result) = overload.text.rsplit_once(' ').unwrap_or_default();
            format!("`{}`", signature.replace('<', "(").replace('>', ")"))
        });
        let help = match types.first() {
            Some(Type::Optional(_)) => UNWRAP.to_owned(),
            Some(_) if matches!(name, "hasValue" | "value" | "orValue") => {
                "only an optional has this: select with `.?field`, or set `optionalOldSelf: true` for `oldSelf`"
                    .to_owned()
            }
            _ => format!("there is {}", known.collect::<Vec<_>>().join(", ")),
        };
        return Error::mistyped(at, format!("there is no `{call}`")).help(help);
    };
    let operands = &types[usize::from(name == "_?_:_")..];
    let message = match operands {
        [left, right] if name == "_?_:_" => format!("the branches have different types, {left} and {right}"),
        [left, right] => format!("`{symbol}` does not apply to {left} and {right}"),
        _ => format!("`{symbol}` does not apply to {}", list(types)),
    };
    Error::mistyped(at, message).maybe_help(operand_advice(tree, symbol, args, operands))
}

fn operand_advice(tree: &Tree, symbol: &str, args: &[Id], operands: &[Type]) -> Option<String> {
    let is_number = |operand: &Type| matches!(operand, Type::Int | Type::Uint | Type::Double);
    let advice = match operands {
        [Type::Object(object), Type::String] if symbol.starts_with('[') => {
            let property = tree.string(args[1]).filter(|name| object.property_names().contains(name));
            return property.map(|property| how_to_reach(*object, property));
        }
        [_, Type::Object(_)] if symbol == "in" => "test for a field with `has(self.field)`",
        [Type::Null, _] | [_, Type::Null] => "a null field counts as absent: test it with `has(self.field)`",
        [Type::Optional(_), ..] | [_, Type::Optional(_)] => UNWRAP,
        [left, right] if is_number(left) && is_number(right) => {
            "numbers do not convert on their own: write `1.0` for a double, or use `double(…)` or `int(…)`"
        }
        [Type::Object(_), Type::Object(_)] => {
            "objects at different places in the schema have different types: compare their fields"
        }
        [Type::String, _] | [_, Type::String] if symbol == "+" => "convert with `string(…)`, or use `'%s'.format([…])`",
        [Type::Duration, Type::String] | [Type::String, Type::Duration] => "convert the string with `duration(…)`",
        [Type::Timestamp, Type::String] | [Type::String, Type::Timestamp] => "convert the string with `timestamp(…)`",
        [Type::Named("Quantity" | "Semver"), _] => "use `isLessThan`, `isGreaterThan` or `compareTo`",
        _ => return None,
    };
    Some(advice.to_owned())
}
