//! The type checker. It gives each node a type and each call its signatures, and stops at the first fault.

use std::sync::Arc;

use cel::common::ast::LiteralValue;

use super::decl::DeclType;
use super::library::{self, Overload};
use super::unify::Inference;
use super::{Type, hints};
use crate::crd::cel_names;
use crate::server::Feature;
use crate::server::cel::syntax::{Entry, ExprKind, Id, Loop, Tree};
use crate::server::cel::{Allowance, Error, Scope};

/// What the checker learned, by node.
#[derive(Debug)]
pub(in crate::server::cel) struct Checked<'a> {
    pub types: Vec<Type<'a>>,
    /// Every signature that a call may resolve to; several if an argument is `dyn`.
    pub overloads: Vec<Vec<&'static Overload>>,
    /// Where the rule first names `oldSelf`.
    pub old_self: Option<usize>,
}

pub(in crate::server::cel) fn check<'a>(
    tree: &Tree,
    text: &str,
    scope: Scope<'a>,
    allowance: &Allowance,
) -> Result<Checked<'a>, Error> {
    let count = tree.nodes.len();
    let checked = Checked { types: vec![Type::Dyn; count], overloads: vec![Vec::new(); count], old_self: None };
    let self_type = scope.decl.cel_type();
    let old_type = if scope.optional_old_self { Type::optional(self_type.clone()) } else { self_type.clone() };
    let variables = vec![("self", self_type), ("oldSelf", old_type)];
    let mut checker = Checker { tree, text, scope, inference: Inference::new(count), variables, checked };
    let outcome = checker.expression(tree.root());
    let Checker { inference, mut checked, .. } = checker;
    for each in &mut checked.types {
        *each = inference.settled(each);
    }
    allowance.spend_steps(inference.steps(), text);
    if inference.is_exhausted() {
        return Err(Error::limit(0, "the expression's types are too large to check"));
    }
    outcome.map(|_| checked)
}

struct Checker<'t, 'a> {
    tree: &'t Tree,
    text: &'t str,
    scope: Scope<'a>,
    inference: Inference<'a>,
    /// The variables in scope, innermost last.
    variables: Vec<(&'t str, Type<'a>)>,
    checked: Checked<'a>,
}

impl<'t, 'a> Checker<'t, 'a> {
    fn expression(&mut self, id: Id) -> Result<Type<'a>, Error> {
        let node = &self.tree.nodes[id];
        let found = match &node.kind {
            ExprKind::Literal(value) => match value {
                LiteralValue::Boolean(_) => Type::Bool,
                LiteralValue::Bytes(_) => Type::Bytes,
                LiteralValue::Double(_) => Type::Double,
                LiteralValue::Int(_) => Type::Int,
                LiteralValue::Null => Type::Null,
                LiteralValue::String(_) => Type::String,
                LiteralValue::UInt(_) => Type::Uint,
            },
            ExprKind::Ident(name) => self.ident(node.at, name)?,
            ExprKind::Select { operand, field, test } => {
                let selected = self.select(node.at, *operand, field, false)?;
                if *test { Type::Bool } else { selected }
            }
            ExprKind::Call { name, args, .. } if name == "_?._" => {
                self.expression(args[1])?;
                self.select(node.at, args[0], self.tree.string(args[1]).unwrap_or_default(), true)?
            }
            ExprKind::Call { name, member, args } => self.call(id, name, *member, args)?,
            ExprKind::List(entries) => {
                let mut element = None;
                for entry in entries {
                    self.join(&mut element, *entry)?;
                }
                Type::list(element.unwrap_or_else(|| self.inference.variable()))
            }
            ExprKind::Map(entries) => {
                let (mut keys, mut values) = (None, None);
                for (key, entry) in entries {
                    self.join(&mut keys, Entry { value: *key, optional: false })?;
                    self.join(&mut values, *entry)?;
                }
                let [keys, values] = [keys, values].map(|joined| joined.unwrap_or_else(|| self.inference.variable()));
                Type::map(keys, values)
            }
            ExprKind::Message { name, fields } => self.message(node.at, name, fields)?,
            ExprKind::Loop(fold) => self.fold(node.at, fold)?,
        };
        self.checked.types[id] = found.clone();
        Ok(found)
    }

    fn ident(&mut self, at: usize, name: &str) -> Result<Type<'a>, Error> {
        if name == "oldSelf" {
            self.checked.old_self = Some(self.checked.old_self.map_or(at, |first| first.min(at)));
        }
        if let Some((_, known)) = self.variables.iter().rfind(|(variable, _)| *variable == name) {
            return Ok(known.clone());
        }
        let named = library::named_type(name, self.scope.version).map(|named| Type::Meta(Arc::new(named)));
        named.ok_or_else(|| hints::unknown_name(self.text, at, name, self.variables.iter().map(|v| v.0), self.scope))
    }

    fn select(&mut self, at: usize, operand: Id, field: &str, optional: bool) -> Result<Type<'a>, Error> {
        let operand = self.expression(operand)?;
        let (target, optional) = match self.inference.resolved(&operand) {
            Type::Optional(inner) => (Arc::unwrap_or_clone(inner), true),
            plain => (plain, optional),
        };
        let selected = match &target {
            Type::Map(pair) => pair.1.clone(),
            Type::Object(decl) => {
                self.field(*decl, field).ok_or_else(|| hints::unknown_field(self.text, at, *decl, field))?.cel_type()
            }
            Type::Dyn | Type::Variable(_) => {
                self.inference.fits(&Type::Dyn, &target);
                Type::Dyn
            }
            other => return Err(hints::no_fields(at, other, field)),
        };
        Ok(if optional { Type::optional(selected) } else { selected })
    }

    fn field(&self, object: DeclType<'a>, field: &str) -> Option<DeclType<'a>> {
        let as_keyword = cel_names::is_keyword(field) && Feature::CelKeywordFields.is_in(self.scope.version);
        if as_keyword { object.property(field) } else { object.field(field) }
    }

    fn call(&mut self, id: Id, name: &str, member: bool, args: &[Id]) -> Result<Type<'a>, Error> {
        // The receiver comes last, as on the server: the order decides what an empty list's elements turn out to be.
        let (receiver, rest) = args.split_at(usize::from(member));
        let is_known = library::overloads(name, self.scope.version).next().is_some();
        if !is_known {
            return Err(hints::unknown_function(self.tree, id, name, args, self.scope.version));
        }
        for arg in rest.iter().chain(receiver) {
            self.expression(*arg)?;
        }
        if let "_&&_" | "_||_" = name {
            args.iter().try_for_each(|arg| self.expect(*arg, &Type::Bool))?;
        }
        let mut result = None;
        for overload in library::overloads(name, self.scope.version) {
            if overload.member != member || overload.parameters.len() != args.len() {
                continue;
            }
            let Some(returned) = self.apply(overload, args) else { continue };
            self.checked.overloads[id].push(overload);
            result = Some(match result {
                Some(earlier) if !self.inference.is_same(&earlier, &returned) => Type::Dyn,
                _ => returned,
            });
        }
        result.ok_or_else(|| {
            let types: Vec<_> = args.iter().map(|arg| self.inference.settled(&self.checked.types[*arg])).collect();
            hints::no_overload(self.tree, id, name, member, args, &types, self.scope.version)
        })
    }

    /// The result of one signature, if the arguments fit it.
    fn apply(&mut self, overload: &'static Overload, args: &[Id]) -> Option<Type<'a>> {
        fn renumber<'a>(signature: &Type<'a>, first: usize) -> Type<'a> {
            match signature {
                Type::Variable(number) => Type::Variable(first + number),
                other => other.with_parameters(|inner| renumber(inner, first)),
            }
        }
        let found = args.iter().map(|arg| &self.checked.types[*arg]);
        if !overload.is_generic {
            return self.inference.all_fit(found.zip(&overload.parameters)).then(|| overload.result.clone());
        }
        let first = self.inference.variables(2);
        let wanted: Vec<_> = overload.parameters.iter().map(|parameter| renumber(parameter, first)).collect();
        self.inference.all_fit(found.zip(&wanted)).then(|| self.inference.resolved(&renumber(&overload.result, first)))
    }

    /// Requires a node that has been checked to fit `wanted`.
    fn expect(&mut self, id: Id, wanted: &Type<'a>) -> Result<(), Error> {
        if self.inference.fits(&self.checked.types[id], wanted) {
            return Ok(());
        }
        Err(hints::mismatch(self.tree[id].at, wanted, &self.inference.settled(&self.checked.types[id])))
    }

    /// The type that an entry adds to its literal.
    fn entry(&mut self, entry: Entry) -> Result<Type<'a>, Error> {
        match self.expression(entry.value)? {
            found if !entry.optional => Ok(found),
            Type::Optional(inner) => Ok(Arc::unwrap_or_clone(inner)),
            Type::Dyn => Ok(Type::Dyn),
            found => {
                let found = self.inference.settled(&found);
                Err(hints::mismatch(self.tree[entry.value].at, &Type::optional(found.clone()), &found))
            }
        }
    }

    /// Widens `joined` to take in one more entry of a literal. Mixed literals are refused later, by `literals`.
    fn join(&mut self, joined: &mut Option<Type<'a>>, entry: Entry) -> Result<(), Error> {
        let found = self.entry(entry)?;
        *joined = Some(match joined.take() {
            None => found,
            Some(earlier) if self.inference.fits(&earlier, &found) => self.inference.most_general(earlier, found),
            Some(_) => Type::Dyn,
        });
        Ok(())
    }

    fn message(&mut self, at: usize, name: &str, fields: &[(String, Entry)]) -> Result<Type<'a>, Error> {
        let Some(built @ (Type::Duration | Type::Timestamp)) = library::named_type(name, self.scope.version) else {
            return Err(Error::mistyped(at, format!("a rule cannot build a `{name}`")));
        };
        for (field, entry) in fields {
            let found = self.entry(*entry)?;
            if !matches!(&**field, "seconds" | "nanos") || !self.inference.fits(&Type::Int, &found) {
                return Err(Error::mistyped(at, format!("`{name}` has two fields, `seconds` and `nanos`, both int")));
            }
        }
        Ok(built)
    }

    fn fold(&mut self, at: usize, fold: &'t Loop) -> Result<Type<'a>, Error> {
        let (range, accumulator) = (self.expression(fold.range)?, self.expression(fold.init)?);
        let range = self.inference.resolved(&range);
        let bound = match &range {
            Type::List(element) if fold.variables.len() == 2 => [Type::Int, (**element).clone()],
            Type::List(element) => [(**element).clone(), Type::Dyn],
            Type::Map(pair) => [pair.0.clone(), pair.1.clone()],
            Type::Dyn | Type::Variable(_) => {
                self.inference.fits(&Type::Dyn, &range);
                [Type::Dyn, Type::Dyn]
            }
            other => return Err(hints::not_iterable(at, other)),
        };
        let outside = self.variables.len();
        self.variables.push((&fold.accumulator, accumulator.clone()));
        self.variables.extend(fold.variables.iter().map(String::as_str).zip(bound));
        self.expression(fold.condition)?;
        let step = self.expression(fold.step)?;
        if !self.inference.fits(&accumulator, &step) {
            return Err(hints::mismatch(at, &self.inference.settled(&accumulator), &self.inference.settled(&step)));
        }
        self.variables.truncate(outside + 1);
        let result = self.expression(fold.result)?;
        self.variables.truncate(outside);
        Ok(self.inference.resolved(&result))
    }
}
