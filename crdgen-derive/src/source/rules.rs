//! The CEL rules on a struct. When two structs with rules are flattened into one, schemars keeps the first one's only.

use proc_macro2::TokenStream;
use quote::ToTokens;
use serde_json::{Value, json};
use syn::{Expr, ExprLit, Lit};

use super::attributes::Attributes;

const KEYWORD: &str = "\"x-kubernetes-validations\"";

/// Each rule as the schema would have it, or null for one that is computed.
pub fn of_struct(attributes: &Attributes) -> Vec<Value> {
    let from_kube = attributes.values("x_kube", "validation").into_iter();
    let from_kube = from_kube.map(|value| syn::parse2(value).ok().and_then(|rule| read(&rule)).unwrap_or_default());
    from_kube.chain(attributes.values("schemars", "extend").into_iter().flat_map(extended)).collect()
}

/// The rules in `extend("x-kubernetes-validations" = [..])`.
fn extended(keywords: TokenStream) -> Vec<Value> {
    let Some(list) = keywords.into_iter().skip_while(|token| token.to_string() != KEYWORD).nth(2) else {
        return Vec::new();
    };
    serde_json::from_str(&list.to_string()).unwrap_or_else(|_| vec![Value::Null])
}

/// What kube makes of a string, a pair of strings, or `Rule::new` and its builder's methods.
fn read(expression: &Expr) -> Option<Value> {
    match expression {
        Expr::Tuple(pair) => Some(json!({"rule": text(pair.elems.first()?)?, "message": text(pair.elems.last()?)?})),
        Expr::Call(call) if last_name(&call.func) == "new" => Some(json!({"rule": text(call.args.first()?)?})),
        Expr::MethodCall(call) => {
            let mut rule = read(&call.receiver)?;
            let argument = call.args.first()?;
            let (key, value): (&str, Value) = match (call.method.to_string().as_str(), argument) {
                ("message", Expr::Call(message)) if last_name(&message.func) == "Expression" => {
                    ("messageExpression", text(message.args.first()?)?.into())
                }
                ("message", Expr::Call(message)) if last_name(&message.func) == "Message" => {
                    ("message", text(message.args.first()?)?.into())
                }
                ("message", _) => ("message", text(argument)?.into()),
                ("field_path", _) => ("fieldPath", text(argument)?.into()),
                ("reason", _) if last_name(argument).starts_with("FieldValue") => {
                    ("reason", last_name(argument).into())
                }
                ("optional_old_self", _) => ("optionalOldSelf", last_name(argument).parse::<bool>().ok()?.into()),
                _ => return None,
            };
            rule[key] = value;
            Some(rule)
        }
        other => Some(json!({"rule": text(other)?})),
    }
}

/// A string literal, which may be turned into a `String`.
fn text(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(literal), .. }) => Some(literal.value()),
        Expr::MethodCall(call) if ["into", "to_string", "to_owned"].iter().any(|name| call.method == name) => {
            text(&call.receiver)
        }
        _ => None,
    }
}

fn last_name(path: &Expr) -> String {
    path.to_token_stream().into_iter().last().map(|name| name.to_string()).unwrap_or_default()
}
