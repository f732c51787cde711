//! The `cfg` conditions that may differ between the unit tests, which a CRD comes from, and the operator.

use proc_macro2::{Spacing, TokenStream, TokenTree};

use super::items::{Item, is_punct, word};

/// Whether `cfg` chooses among `namesakes`.
pub fn are_twins(namesakes: &[Item]) -> bool {
    namesakes.len() > 1 && namesakes.iter().any(|item| item.is_gated)
}

/// Whether `token` is the brackets of such a `#[cfg(..)]`.
pub fn is_gate(token: &TokenTree) -> bool {
    let TokenTree::Group(attribute) = token else { return false };
    matches!(&Vec::from_iter(attribute.stream())[..], [name, condition] if is_condition(name, condition))
}

/// Whether `code` has such a condition. One on a field of a struct does not count, since that field is judged by itself.
pub fn has_condition(code: TokenStream) -> bool {
    let tokens = Vec::from_iter(code);
    (0..tokens.len()).any(|position| match &tokens[position..] {
        [name, bang, condition, ..] if is_punct(bang, '!') && is_condition(name, condition) => true,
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
