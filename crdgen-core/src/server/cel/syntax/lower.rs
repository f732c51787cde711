//! Copies the crate's tree into a [`Tree`].
//!
//! The crate's fast parser returns no positions, so the copy goes in source order with a cursor over the tokens.

use std::borrow::Cow;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr as Parsed, IdedEntryExpr};
use cel::parser::pratt_parser::{Token, TokenKind};

use super::macros::{self, Builder};
use super::{Entry, Expr, ExprKind, Id, Tree};
use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::cel::Error;
use crate::server::cel::types::library;

pub(super) fn lower(parsed: &IdedExpr, text: &str, tokens: &[Token], version: KubeVersion) -> Result<Tree, Error> {
    let tree = Tree { nodes: Vec::with_capacity(tokens.len()) };
    let mut lowering = Lowering { text, tokens, next: 0, version, tree };
    lowering.expression(parsed)?;
    Ok(lowering.tree)
}

struct Lowering<'t> {
    text: &'t str,
    tokens: &'t [Token],
    /// The first token that no node has claimed or passed.
    next: usize,
    version: KubeVersion,
    tree: Tree,
}

impl<'t> Lowering<'t> {
    /// Moves past the next token that is `wanted`; returns its offset and text.
    fn seek(&mut self, wanted: impl Fn(TokenKind, &str) -> bool) -> (usize, &'t str) {
        let text = self.text;
        while let Some(token) = self.tokens.get(self.next) {
            self.next += 1;
            if wanted(token.kind, &text[token.start..token.end]) {
                return (token.start, &text[token.start..token.end]);
            }
        }
        (0, "")
    }

    fn seek_text(&mut self, wanted: &str) -> usize {
        self.seek(|_, text| text == wanted).0
    }

    /// Moves past a name that may have dots in it; returns where it starts.
    fn seek_name(&mut self, name: &str) -> usize {
        name.split('.').map(|part| self.seek_text(part)).reduce(usize::min).unwrap_or_default()
    }

    fn push(&mut self, at: usize, kind: ExprKind) -> Result<Id, Error> {
        // `optMap` repeats its receiver, so a chain of them doubles the tree at each link.
        if self.tree.nodes.len() > super::SPARE_NODES + 10 * self.tokens.len() {
            return Err(Error::limit(at, "the expression's macros expand too far"));
        }
        self.tree.nodes.push(Expr { kind, at, written: true });
        Ok(self.tree.root())
    }

    fn expressions<'e>(&mut self, parsed: impl IntoIterator<Item = &'e IdedExpr>) -> Result<Vec<Id>, Error> {
        parsed.into_iter().map(|each| self.expression(each)).collect()
    }

    fn expression(&mut self, parsed: &IdedExpr) -> Result<Id, Error> {
        use TokenKind::{TokBytes, TokFalse, TokFloat, TokInt, TokNull, TokString, TokTrue, TokUint};
        if let Some(name) =
            dotted(parsed).filter(|name| !matches!(parsed.expr, Parsed::Select(_)) || library::is_ident(name))
        {
            let at = self.seek_name(&name);
            return self.push(at, ExprKind::Ident(name.into()));
        }
        match &parsed.expr {
            Parsed::Literal(value) => {
                let (at, _) = self.seek(|kind, _| {
                    matches!(kind, TokNull | TokTrue | TokFalse | TokInt | TokUint | TokFloat | TokString | TokBytes)
                });
                self.push(at, ExprKind::Literal(value.clone()))
            }
            Parsed::Select(select) => {
                if select.test {
                    self.seek_text("has");
                }
                let operand = self.expression(&select.operand)?;
                let at = self.seek_text(&select.field);
                self.push(at, ExprKind::Select { operand, field: select.field.clone(), test: select.test })
            }
            Parsed::Call(call) => self.call(call),
            Parsed::Comprehension(fold) => self.standard_macro(fold),
            Parsed::List(list) => {
                let at = self.seek_text("[");
                let values = self.expressions(&list.elements)?;
                let entry =
                    |(index, value)| Entry { value, optional: list.optional_indices.binary_search(&index).is_ok() };
                self.push(at, ExprKind::List(values.into_iter().enumerate().map(entry).collect()))
            }
            Parsed::Map(map) => self.braces(None, &map.entries),
            Parsed::Struct(message) => self.braces(Some(message.type_name.trim_start_matches('.')), &message.entries),
            Parsed::Ident(_) | Parsed::Unspecified => Err(Error::syntax(0, "the expression does not parse")),
        }
    }

    fn braces(&mut self, message: Option<&str>, entries: &[IdedEntryExpr]) -> Result<Id, Error> {
        let at = self.seek_name(message.unwrap_or("{"));
        let (mut pairs, mut fields) = (Vec::new(), Vec::new());
        for entry in entries {
            match &entry.expr {
                EntryExpr::MapEntry(pair) => {
                    let key = self.expression(&pair.key)?;
                    pairs.push((key, Entry { value: self.expression(&pair.value)?, optional: pair.optional }));
                }
                EntryExpr::StructField(field) => {
                    self.seek_text(&field.field);
                    let value = self.expression(&field.value)?;
                    fields.push((field.field.clone(), Entry { value, optional: field.optional }));
                }
            }
        }
        self.push(at, message.map_or(ExprKind::Map(pairs), |name| ExprKind::Message { name: name.to_owned(), fields }))
    }

    fn call(&mut self, call: &CallExpr) -> Result<Id, Error> {
        let name = call.func_name.trim_start_matches('.');
        let Some(target) = &call.target else {
            return match library::operator(name) {
                Some((name, symbol)) => self.operator(name, symbol, &call.args),
                None => self.function(name.to_owned(), &call.args),
            };
        };
        if let Parsed::Ident(namespace) = &target.expr
            && let Some(qualified) = library::qualified(namespace.trim_start_matches('.'), name, self.version)
        {
            return self.function(qualified.to_owned(), &call.args);
        }
        let is_macro = macros::exists(name, call.args.len(), self.version);
        let (start, first_node) = (self.next, self.tree.nodes.len());
        let mut args = vec![self.expression(target)?];
        if is_macro && macros::repeats_receiver(name) {
            self.next = start;
            args.push(self.expression(target)?);
        }
        let at = self.seek_text(name);
        if args.len() == 2
            && !Feature::CelOptMapChains.is_in(self.version)
            && self.tree.nodes[first_node..].iter().any(is_open)
        {
            // Both copies are one node to these servers, and it gets a new type each time that it is checked.
            let error =
                Error::mistyped(at, format!("`{name}` cannot follow a macro, `[]`, `{{}}` or `optional.none()`"));
            return Err(error.help("test with `.hasValue()` and use `.value()`"));
        }
        if !is_macro {
            args.extend(self.expressions(&call.args)?);
            return self.push(at, ExprKind::Call { name: name.to_owned().into(), member: true, args });
        }
        let (variables, bodies) = call.args.split_at(macros::variables(name));
        let variables = variables.iter().map(|variable| match &variable.expr {
            Parsed::Ident(variable) => Ok((self.seek_name(variable.trim_start_matches('.')), variable.clone())),
            _ => Err(Error::syntax(at, format!("the variable of `{name}` must be a plain name"))),
        });
        let variables = variables.collect::<Result<_, _>>()?;
        let bodies = self.expressions(bodies)?;
        Builder { tree: &mut self.tree, at }.expand(name, &args, variables, &bodies)
    }

    fn function(&mut self, name: String, args: &[IdedExpr]) -> Result<Id, Error> {
        let at = self.seek_name(&name);
        let args = self.expressions(args)?;
        self.push(at, ExprKind::Call { name: name.into(), member: false, args })
    }

    fn operator(&mut self, name: &'static str, symbol: &str, operands: &[IdedExpr]) -> Result<Id, Error> {
        let (before, after) = operands.split_at(usize::from(operands.len() > 1));
        let mut args = self.expressions(before)?;
        let mut at = self.seek_text(&symbol[..if symbol.starts_with(['[', '.', '?']) { 1 } else { symbol.len() }]);
        if let ("_?._", [IdedExpr { expr: Parsed::Literal(field), .. }]) = (name, after) {
            at = self.seek(|kind, _| kind != TokenKind::TokQuestion).0;
            args.push(self.push(at, ExprKind::Literal(field.clone()))?);
        } else {
            args.extend(self.expressions(after)?);
        }
        self.push(at, ExprKind::Call { name: Cow::Borrowed(name), member: false, args })
    }

    /// Takes apart one of the macros that the crate expands itself, and expands it like the others.
    fn standard_macro(&mut self, fold: &ComprehensionExpr) -> Result<Id, Error> {
        let range = self.expression(&fold.iter_range)?;
        let (at, name) = self.seek(|kind, _| kind == TokenKind::TokIdent);
        let variable = (self.seek_name(fold.iter_var.trim_start_matches('.')), fold.iter_var.clone());
        let mut written = Vec::new();
        older_than(fold.accu_init.id, &fold.loop_step, &mut written);
        if name == "filter" {
            written.truncate(1); // The second is the variable again.
        }
        let bodies = self.expressions(written)?;
        if name == "existsOne" {
            return Err(Error::mistyped(at, "there is no `existsOne` with one variable").help("write `exists_one`"));
        }
        Builder { tree: &mut self.tree, at }.expand(name, &[range], vec![variable], &bodies)
    }
}

/// Whether nothing in a node says what its type's parameter is.
fn is_open(node: &Expr) -> bool {
    match &node.kind {
        ExprKind::List(entries) => entries.is_empty(),
        ExprKind::Map(entries) => entries.is_empty(),
        ExprKind::Call { name, .. } => name == "optional.none",
        _ => false,
    }
}

/// Finds a macro's arguments in its expansion: the nodes that were numbered before the expansion began.
fn older_than<'e>(first_added: u64, parsed: &'e IdedExpr, found: &mut Vec<&'e IdedExpr>) {
    match &parsed.expr {
        _ if parsed.id < first_added => found.push(parsed),
        Parsed::Call(call) => call.args.iter().for_each(|arg| older_than(first_added, arg, found)),
        Parsed::List(list) => list.elements.iter().for_each(|element| older_than(first_added, element, found)),
        _ => {}
    }
}

/// The text of a name, or of a chain of selections that could name a type.
fn dotted(parsed: &IdedExpr) -> Option<String> {
    fn in_namespace(parsed: &IdedExpr) -> Option<String> {
        match &parsed.expr {
            Parsed::Ident(name) => library::is_package(name.trim_start_matches('.')).then(|| dotted(parsed))?,
            _ => dotted(parsed),
        }
    }
    match &parsed.expr {
        Parsed::Ident(name) => Some(name.trim_start_matches('.').to_owned()),
        Parsed::Select(select) if !select.test => Some(format!("{}.{}", in_namespace(&select.operand)?, select.field)),
        _ => None,
    }
}
