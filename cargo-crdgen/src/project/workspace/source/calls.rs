//! The call of a macro, and what the macros of the language and `cfg_if!` make of one.

use std::cell::Cell;
use std::rc::Rc;

use crdgen_macro_rules::MAX_DEPTH;

use super::fragments::Fragment;
use super::tokens::{self, Token};
use crate::project::workspace::Gate;
use crate::project::workspace::build::BuiltCrate;

/// How many tokens one call may make, with the calls that it leads to.
const MAX_TOKENS: usize = 500_000;

/// How far some code is from the call that is written in the source. A macro that is never compiled may not end.
#[derive(Default)]
pub struct Nesting {
    depth: usize,
    /// How many tokens that call has made so far.
    made: Rc<Cell<usize>>,
}

impl Nesting {
    /// That of `made`, which a call here makes. After one call has gone too far, none of the others goes on.
    pub fn enter(&self, made: &[Token]) -> Option<Self> {
        let count = if self.depth == 0 { Rc::default() } else { self.made.clone() };
        count.set(if self.depth < MAX_DEPTH { count.get() + tokens::count(made) } else { MAX_TOKENS });
        (count.get() < MAX_TOKENS).then(|| Self { depth: self.depth + 1, made: count })
    }
}

/// `path!(arguments)`, with any kind of brackets.
pub struct Call<'a> {
    /// It has at least one name.
    pub path: Vec<&'a str>,
    pub arguments: &'a [Token],
    pub line: u32,
}

impl<'a> Call<'a> {
    /// The call that `tokens` start with.
    pub fn at_start_of(tokens: &'a [Token]) -> Option<Self> {
        let path_length = tokens.iter().take_while(|token| token.word().is_some() || token.is(':')).count();
        let (path @ [first, ..], [bang, arguments, ..]) = tokens.split_at(path_length) else { return None };
        let (path, arguments) = (Vec::from_iter(path.iter().filter_map(Token::word)), arguments.inside()?);
        (bang.is('!') && !path.is_empty()).then(|| Self { path, arguments, line: first.line() })
    }

    /// The calls in `tokens` at any depth, but for those among the arguments of another.
    pub fn all_in(mut tokens: &'a [Token]) -> Vec<Self> {
        let mut calls = Vec::new();
        while let Some((first, rest)) = tokens.split_first() {
            tokens = match Self::at_start_of(tokens) {
                Some(call) => {
                    calls.push(call);
                    &rest[rest.iter().take_while(|token| token.inside().is_none()).count() + 1..]
                }
                None => {
                    calls.extend(Self::all_in(first.inside().unwrap_or_default()));
                    rest
                }
            };
        }
        calls
    }

    pub fn name(&self) -> &'a str {
        self.path[self.path.len() - 1]
    }

    /// The branches of `cfg_if!` or `cfg_select!`, each with the conditions on which it is taken.
    pub fn branches(&self) -> Option<Vec<(Gate, Vec<Token>)>> {
        let mut branches = match self.name() {
            "cfg_if" => Fragment::statements(self.arguments).iter().map(branch_of_if).collect(),
            "cfg_select" => branches_of_select(self.arguments),
            _ => return None,
        };
        Gate::take_turns(branches.iter_mut().map(|(gate, _)| gate));
        Some(branches)
    }

    /// The path that an `include!` in `in_crate` gives.
    pub fn included_path(&self, in_crate: &BuiltCrate) -> Option<String> {
        if self.name() == "include" { constant_text(self.arguments, in_crate) } else { None }
    }
}

fn branch_of_if(branch: &Fragment) -> (Gate, Vec<Token>) {
    (branch.gate(), branch.body().unwrap_or_default().to_vec())
}

/// Each is `condition => { .. }` or `condition => expression,`.
fn branches_of_select(mut tokens: &[Token]) -> Vec<(Gate, Vec<Token>)> {
    let mut branches = Vec::new();
    while let Some(arrow) = tokens.windows(2).position(|pair| pair[0].is('=') && pair[1].is('>')) {
        let (condition, rest) = (&tokens[..arrow], &tokens[arrow + 2..]);
        let (body, length) = match rest.first().filter(|first| first.is_braced()) {
            Some(braces) => (braces.inside().unwrap_or_default(), 1),
            None => {
                let length = rest.iter().take_while(|token| !token.is(',')).count();
                (&rest[..length], length)
            }
        };
        let is_otherwise = condition.iter().all(|token| token.is_word("_"));
        branches
            .push((if is_otherwise { Gate::default() } else { Gate::of(&tokens::to_text(condition)) }, body.to_vec()));
        tokens = &rest[length + usize::from(rest.get(length).is_some_and(|token| token.is(',')))..];
    }
    branches
}

/// The value of a string, of `env!`, or of a `concat!` of those.
fn constant_text(code: &[Token], in_crate: &BuiltCrate) -> Option<String> {
    let Some(call) = Call::at_start_of(code) else { return code.first()?.string().map(str::to_owned) };
    match call.name() {
        "concat" => Fragment::list(call.arguments).iter().map(|part| constant_text(&part.tokens, in_crate)).collect(),
        "env" => in_crate.variables.get(call.arguments.first()?.string()?).cloned(),
        _ => None,
    }
}
