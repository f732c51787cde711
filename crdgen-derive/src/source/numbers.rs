//! Whole numbers in attributes and discriminants.

use proc_macro2::TokenStream;
use quote::ToTokens;
use serde_json::{Map, Value};
use syn::{Expr, ExprLit, Lit, UnOp};

use super::attributes::Attributes;
use super::files::Scope;
use super::index::Index;
use super::mentions::mentions;

/// Constants that name constants are followed this far.
const MAX_CONSTANTS: usize = 4;

/// The attributes in which schemars looks for `length`, the one that wins last.
const VALIDATING: [&str; 3] = ["validate", "garde", "schemars"];

/// The bounds of a field's `length(..)`.
pub fn length(index: &mut Index, attributes: &Attributes, scope: &Scope) -> Option<Value> {
    let mut declared = VALIDATING.iter().flat_map(|attribute| attributes.values(attribute, "length"));
    Some(bounds(index, declared.next_back()?, scope))
}

/// The bounds of its `inner(length(..))`.
pub fn inner_length(index: &mut Index, attributes: &Attributes, scope: &Scope) -> Option<Value> {
    let inner = VALIDATING.iter().flat_map(|attribute| attributes.values(attribute, "inner"));
    let mut declared = inner.filter_map(|inner| Attributes::value_in(inner, "length"));
    Some(bounds(index, declared.next_back()?, scope))
}

fn bounds(index: &mut Index, options: TokenStream, scope: &Scope) -> Value {
    let mut bounds = Map::new();
    for end in ["min", "max"] {
        let Some(given) = [end, "equal"].iter().find_map(|name| Attributes::value_in(options.clone(), name)) else {
            continue;
        };
        let number = syn::parse2(given).ok().and_then(|given| evaluate(index, &given, scope, 0));
        match number.filter(|number| *number >= 0) {
            Some(number) => bounds.insert(end.into(), number.into()),
            None => bounds.insert("isComputed".into(), true.into()),
        };
    }
    bounds.into()
}

/// The value of a literal, or of one of the project's constants that is one.
pub fn evaluate(index: &mut Index, expression: &Expr, scope: &Scope, depth: usize) -> Option<i64> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Unary(negated) if matches!(negated.op, UnOp::Neg(_)) => {
            Some(-evaluate(index, &negated.expr, scope, depth)?)
        }
        Expr::Cast(cast) => evaluate(index, &cast.expr, scope, depth),
        Expr::Path(path) if depth < MAX_CONSTANTS => {
            let path = mentions(&path.to_token_stream().to_string()).pop()?.path;
            let [constant] = &index.resolve(&path, scope).items[..] else { return None };
            let value = syn::parse_str(constant.text.trim_end_matches([' ', ';'])).ok()?;
            evaluate(index, &value, &constant.scope, depth + 1)
        }
        _ => None,
    }
}
