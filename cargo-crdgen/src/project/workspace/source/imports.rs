//! What a `use` brings into scope.

use super::fragments::Fragment;
use super::tokens::Token;

/// The name under which `use path::*` is filed.
pub const GLOB: &str = "*";

/// One name that a `use` brings into scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The name that it has here, or [`GLOB`].
    pub name: String,
    pub path: Vec<String>,
}

/// The imports of `item`. Any item but a `use` has none.
pub fn of(item: &Fragment) -> Vec<Import> {
    match item.after_visibility() {
        [keyword, tree @ ..] if keyword.is_word("use") => in_tree(tree, Vec::new()),
        _ => Vec::new(),
    }
}

fn in_tree(tree: &[Token], mut path: Vec<String>) -> Vec<Import> {
    let mut tokens = tree.iter();
    while let Some(token) = tokens.next() {
        if let Some(branches) = token.inside() {
            return Fragment::list(branches).iter().flat_map(|branch| in_tree(&branch.tokens, path.clone())).collect();
        }
        if token.is('*') {
            return vec![Import { name: GLOB.to_owned(), path }];
        }
        match token.word() {
            Some("as") => {
                let name = tokens.next().and_then(Token::word).unwrap_or_default();
                return vec![Import { name: name.to_owned(), path }];
            }
            Some("self") if !path.is_empty() => {}
            word => path.extend(word.map(str::to_owned)),
        }
    }
    Vec::from_iter(path.last().cloned().map(|name| Import { name, path }))
}
