//! Expands a `macro_rules!` macro, to see the items that it declares.

use std::collections::HashMap;

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};

/// How deep the compiler lets macros call macros.
pub const MAX_DEPTH: usize = 128;

/// A part of either side of a rule.
enum Piece {
    Token(TokenTree),
    Group(Group, Vec<Piece>),
    /// `$name`, with its fragment specifier on the left side.
    Variable(String, String),
    /// `$(..) separator *`, and the same with `+` or `?`.
    Repetition(Vec<Piece>, Vec<TokenTree>),
}

#[derive(Clone)]
enum Binding {
    One(Vec<TokenTree>),
    Many(Vec<Binding>),
}

type Bindings = HashMap<String, Binding>;

/// What the first of `rules` that matches makes of `input`. `home` stands for `$crate`. Each token keeps its span.
pub fn expand(rules: TokenStream, input: TokenStream, home: &str) -> Option<TokenStream> {
    let (rules, input) = (Vec::from_iter(rules), Vec::from_iter(input));
    let home = Binding::One(Vec::from_iter(home.parse::<TokenStream>().ok()?));
    rules.split(|token| is_punct(token, ';')).find_map(|rule| {
        let [TokenTree::Group(left), _, _, TokenTree::Group(right)] = rule else { return None };
        let mut bindings = Bindings::from([("crate".to_owned(), home.clone())]);
        match_all(&pieces(left, true), &input, &mut bindings)?;
        Some(transcribe(&pieces(right, false), &bindings))
    })
}

/// Whether `token` is the punctuation mark `wanted`.
pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

fn pieces(group: &Group, is_left_side: bool) -> Vec<Piece> {
    let mut all = Vec::new();
    let mut tokens = group.stream().into_iter().peekable();
    while let Some(token) = tokens.next() {
        let after_dollar = tokens.next_if(|_| is_punct(&token, '$'));
        all.push(match (token, after_dollar) {
            (_, Some(TokenTree::Group(body))) => {
                let is_operator = |token: &TokenTree| ['*', '+', '?'].into_iter().any(|one| is_punct(token, one));
                let separator = tokens.by_ref().take_while(|token| !is_operator(token)).collect();
                Piece::Repetition(pieces(&body, is_left_side), separator)
            }
            (_, Some(name)) => {
                let fragment = if is_left_side { tokens.nth(1) } else { None };
                Piece::Variable(name.to_string(), fragment.map(|kind| kind.to_string()).unwrap_or_default())
            }
            (TokenTree::Group(inner), None) => Piece::Group(inner.clone(), pieces(&inner, is_left_side)),
            (token, None) => Piece::Token(token),
        });
    }
    all
}

fn match_all(pieces: &[Piece], input: &[TokenTree], bindings: &mut Bindings) -> Option<()> {
    match_start(pieces, input, bindings)?.is_empty().then_some(())
}

/// Matches the start of `input`, and gives the rest.
fn match_start<'a>(pieces: &[Piece], mut input: &'a [TokenTree], bindings: &mut Bindings) -> Option<&'a [TokenTree]> {
    for piece in pieces {
        input = match piece {
            Piece::Token(token) => after(std::slice::from_ref(token), input)?,
            Piece::Group(brackets, inner) => match input {
                [TokenTree::Group(group), rest @ ..] if group.delimiter() == brackets.delimiter() => {
                    match_all(inner, &Vec::from_iter(group.stream()), bindings)?;
                    rest
                }
                _ => return None,
            },
            Piece::Variable(name, fragment) => {
                let (own, rest) = input.split_at_checked(fragment_length(fragment, input)?)?;
                bindings.insert(name.clone(), Binding::One(own.to_vec()));
                rest
            }
            Piece::Repetition(body, separator) => match_repetition(body, separator, input, bindings),
        };
    }
    Some(input)
}

fn match_repetition<'a>(
    body: &[Piece],
    separator: &[TokenTree],
    mut input: &'a [TokenTree],
    bindings: &mut Bindings,
) -> &'a [TokenTree] {
    let mut rounds: Vec<Bindings> = Vec::new();
    loop {
        let mut round = Bindings::new();
        let start = if rounds.is_empty() { Some(input) } else { after(separator, input) };
        match start.and_then(|start| match_start(body, start, &mut round)) {
            Some(rest) if rest.len() < input.len() => input = rest,
            _ => break,
        }
        rounds.push(round);
    }
    for name in variables(body) {
        let each = rounds.iter_mut().filter_map(|round| round.remove(name)).collect();
        bindings.insert(name.to_owned(), Binding::Many(each));
    }
    input
}

/// What follows `start` in `input`.
fn after<'a>(start: &[TokenTree], input: &'a [TokenTree]) -> Option<&'a [TokenTree]> {
    let (own, rest) = input.split_at_checked(start.len())?;
    own.iter().map(TokenTree::to_string).eq(start.iter().map(TokenTree::to_string)).then_some(rest)
}

/// How many tokens at the start of `input` are one `fragment`.
fn fragment_length(fragment: &str, input: &[TokenTree]) -> Option<usize> {
    match fragment {
        "tt" => Some(1),
        "ident" => matches!(input.first()?, TokenTree::Ident(_)).then_some(1),
        "block" => parsed_length::<syn::Block>(input),
        "expr" | "expr_2021" => parsed_length::<syn::Expr>(input),
        "item" => parsed_length::<syn::Item>(input),
        "lifetime" => parsed_length::<syn::Lifetime>(input),
        "literal" => parsed_length::<syn::Lit>(input),
        "meta" => parsed_length::<syn::Meta>(input),
        "path" => parsed_length::<syn::Path>(input),
        "ty" => parsed_length::<syn::Type>(input),
        "vis" => parsed_length::<syn::Visibility>(input),
        // A pattern or a statement ends where the language lets something else follow.
        _ => {
            Some(input.iter().take_while(|token| ![',', ';', '='].into_iter().any(|end| is_punct(token, end))).count())
        }
    }
}

fn parsed_length<T: Parse>(input: &[TokenTree]) -> Option<usize> {
    let rest = |stream: ParseStream<'_>| stream.parse::<T>().and_then(|_| stream.parse::<TokenStream>());
    input.len().checked_sub(rest.parse2(input.iter().cloned().collect()).ok()?.into_iter().count())
}

fn variables(pieces: &[Piece]) -> Vec<&str> {
    let mut names = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Token(_) => {}
            Piece::Variable(name, _) => names.push(name.as_str()),
            Piece::Group(_, inner) | Piece::Repetition(inner, _) => names.extend(variables(inner)),
        }
    }
    names
}

fn transcribe(pieces: &[Piece], bindings: &Bindings) -> TokenStream {
    let mut output = TokenStream::new();
    for piece in pieces {
        match piece {
            Piece::Token(token) => output.extend([token.clone()]),
            Piece::Group(brackets, inner) => {
                let mut group = Group::new(brackets.delimiter(), transcribe(inner, bindings));
                group.set_span(brackets.span());
                output.extend([TokenTree::from(group)]);
            }
            Piece::Variable(name, _) => {
                if let Some(Binding::One(tokens)) = bindings.get(name) {
                    output.extend(tokens.iter().cloned());
                }
            }
            Piece::Repetition(body, separator) => {
                for (number, round) in rounds(body, bindings).iter().enumerate() {
                    if number > 0 {
                        output.extend(separator.iter().cloned());
                    }
                    output.extend(transcribe(body, round));
                }
            }
        }
    }
    output
}

/// What the variables of `body` stand for, each time that it is repeated.
fn rounds(body: &[Piece], bindings: &Bindings) -> Vec<Bindings> {
    let used = Vec::from_iter(variables(body).into_iter().filter_map(|name| bindings.get_key_value(name)));
    let count = used.iter().find_map(|(_, binding)| match binding {
        Binding::Many(each) => Some(each.len()),
        Binding::One(_) => None,
    });
    let round = |number: usize| {
        let own = used.iter().filter_map(|(name, binding)| match binding {
            Binding::Many(each) => Some(((*name).clone(), each.get(number)?.clone())),
            Binding::One(_) => Some(((*name).clone(), (*binding).clone())),
        });
        own.collect()
    };
    (0..count.unwrap_or(0)).map(round).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normal(text: &str) -> String {
        text.parse::<TokenStream>().unwrap().to_string().replace(' ', "")
    }

    /// Lists of any length, inside each other, come out in their order and with their own outer name.
    #[test]
    fn nested_repetitions_keep_their_places() {
        let rules = "(none) => {}; ($($outer:ident [$($inner:ty),* $(,)?]);*) => { $($(<$outer, $inner>)*)|* $crate }";
        let types = ["u8", "Vec<(u8, u8)>", "Map<A, B>", "a::B"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut input, mut expected) = (Vec::new(), Vec::new());
            for number in 0..random.usize(..4) {
                let inner: Vec<&str> = (0..random.usize(..4)).map(|_| types[random.usize(..4)]).collect();
                let comma = if random.bool() { "," } else { "" };
                input.push(format!("n{number} [{}{comma}]", inner.join(", ")));
                expected.push(inner.iter().map(|inner| format!("<n{number}, {inner}>")).collect::<String>());
            }
            let made = expand(rules.parse().unwrap(), input.join("; ").parse().unwrap(), "home").unwrap().to_string();
            assert_eq!(normal(&made), normal(&format!("{} home", expected.join("|"))), "{input:?}");
        }
    }
}
