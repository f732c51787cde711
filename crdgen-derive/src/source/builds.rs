//! The `cfg` conditions that may differ between the unit tests, which a CRD comes from, and the operator.

use crdgen_macro_rules::is_punct;
use proc_macro2::{Spacing, TokenStream, TokenTree};

use super::items::{Item, word};

/// Whether `cfg` chooses among `namesakes`.
pub fn are_twins(namesakes: &[Item]) -> bool {
    namesakes.len() > 1 && namesakes.iter().any(|item| item.is_gated)
}

/// Whether such a condition decides if the items of `statement` exist.
pub fn is_gated(statement: &[TokenTree]) -> bool {
    statement.windows(2).any(|pair| is_punct(&pair[0], '#') && is_gate(&pair[1]) || is_selection(&pair[0], &pair[1]))
}

fn is_selection(name: &TokenTree, bang: &TokenTree) -> bool {
    is_punct(bang, '!') && word(name) == "cfg_select"
}

/// Whether `token` is the brackets of such a `#[cfg(..)]`.
fn is_gate(token: &TokenTree) -> bool {
    let TokenTree::Group(attribute) = token else { return false };
    matches!(&Vec::from_iter(attribute.stream())[..], [name, condition] if is_condition(name, condition))
}

/// Whether `code` has such a condition. One on a field of a struct does not count, since that field is judged by itself.
pub fn has_condition(code: TokenStream) -> bool {
    let tokens = Vec::from_iter(code);
    (0..tokens.len()).any(|position| match &tokens[position..] {
        [name, bang, condition, ..] if is_punct(bang, '!') && is_condition(name, condition) => true,
        [name, bang, ..] if is_selection(name, bang) => true,
        [attribute, rest @ ..] if is_gate(attribute) => !starts_field(rest),
        [TokenTree::Group(group), ..] => has_condition(group.stream()),
        _ => false,
    })
}

/// `cargo crdgen` builds with the `debug_assertions` of a release.
fn is_condition(name: &TokenTree, condition: &TokenTree) -> bool {
    let is_as_released =
        || ["(debug_assertions)", "(not(debug_assertions))"].contains(&&*condition.to_string().replace(' ', ""));
    matches!(name, TokenTree::Ident(_)) && word(name) == "cfg" && !is_as_released()
}

fn starts_field(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(_), TokenTree::Punct(colon), ..] if colon.as_char() == ':' && colon.spacing() == Spacing::Alone)
}
