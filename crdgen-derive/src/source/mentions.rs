//! The paths that a piece of code or a type names.

use crdgen_macro_rules::is_punct;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::items::word;

/// Modules whose functions answer with something about the machine, or at random.
const AMBIENT_MODULES: [&str; 11] =
    ["env", "fs", "process", "rand", "fastrand", "getrandom", "hostname", "num_cpus", "whoami", "dotenvy", "envy"];

/// Functions and macros of other crates that do.
const AMBIENT_FUNCTIONS: [&str; 13] = [
    "now",
    "now_utc",
    "now_local",
    "now_v7",
    "today",
    "new_v4",
    "random",
    "env",
    "option_env",
    "available_parallelism",
    "gethostname",
    "home_dir",
    "get_timezone",
];

/// Methods of other crates that do.
const AMBIENT_METHODS: [&str; 6] = ["canonicalize", "elapsed", "exists", "is_dir", "is_file", "try_exists"];

const PANICKING: [&str; 8] =
    ["unwrap", "expect", "panic", "unreachable", "todo", "unimplemented", "assert", "assert_eq"];

/// A path in some code or type.
pub struct Mention {
    pub path: Vec<String>,
    /// The arguments, if it is called as a function or a macro.
    pub arguments: Option<String>,
    /// Whether it is a member of a value, or of a type in angle brackets: `value.name`, `<Type as Trait>::name`.
    pub is_member: bool,
}

/// Each path in `text`, with the constants that its format strings name.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    add_mentions(text.parse().unwrap_or_default(), &mut found);
    found
}

fn add_mentions(tokens: TokenStream, found: &mut Vec<Mention>) {
    let tokens = Vec::from_iter(tokens);
    for (position, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..position], &tokens[position + 1..]);
        match token {
            TokenTree::Group(group) => add_mentions(group.stream(), found),
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                let captured = text.split('{').skip(1).filter_map(|rest| rest.split([':', '}']).next());
                found.extend(captured.map(|name| Mention::of(name.to_owned(), false)));
            }
            TokenTree::Ident(_) => {
                let continues =
                    matches!(before, [.., TokenTree::Ident(_), a, b] if is_punct(a, ':') && is_punct(b, ':'));
                match found.last_mut().filter(|_| continues) {
                    Some(mention) => mention.path.push(word(token)),
                    None => found.push(Mention::of(word(token), ends_with_owner(before))),
                }
                if let Some(TokenTree::Group(group)) = after.iter().find(|next| !is_punct(next, '!'))
                    && group.delimiter() == Delimiter::Parenthesis
                    && let Some(mention) = found.last_mut()
                {
                    mention.arguments = Some(group.stream().to_string());
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
}

/// Whether the name after `tokens` is a member of what they end with.
fn ends_with_owner(tokens: &[TokenTree]) -> bool {
    let ends_with = |marks: &str| marks.chars().rev().zip(tokens.iter().rev()).all(|(mark, last)| is_punct(last, mark));
    let is_qualified = ends_with(">::") && tokens.iter().any(|token| word(token) == "as");
    tokens.len() > 1 && (is_qualified || ends_with(".") && !ends_with(".."))
}

impl Mention {
    fn of(name: String, is_member: bool) -> Self {
        Self { path: vec![name], arguments: None, is_member }
    }

    pub fn is_ambient(&self, path: &[String]) -> bool {
        let Some((name, modules)) = path.split_last() else { return false };
        // Cargo sets these from the manifest.
        if self.arguments.as_ref().is_some_and(|arguments| arguments.starts_with("\"CARGO_PKG_")) {
            return false;
        }
        let is_function = !modules.is_empty() || self.arguments.is_some() && !self.is_member;
        modules.iter().any(|module| AMBIENT_MODULES.contains(&module.as_str()))
            || is_function && AMBIENT_FUNCTIONS.contains(&name.as_str())
            || (is_function || self.arguments.is_some()) && AMBIENT_METHODS.contains(&name.as_str())
    }

    pub fn panics(&self) -> bool {
        self.arguments.is_some() && PANICKING.contains(&self.name())
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}
