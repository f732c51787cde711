//! Type inference: which types fit one another, and what that says about the type variables in them.

use std::cell::Cell;

use super::Type;

pub(super) struct Inference<'a> {
    bindings: Vec<Option<Type<'a>>>,
    /// The earlier bindings of the variables that the current attempt has changed.
    undo: Vec<(usize, Option<Type<'a>>)>,
    /// Steps left. A short rule can double a type with each `map`, so the work is bounded and not the types.
    fuel: Cell<usize>,
    initial_fuel: usize,
}

impl<'a> Inference<'a> {
    pub fn new(nodes: usize) -> Self {
        let initial_fuel = 200_000 + 200 * nodes;
        Self { bindings: Vec::new(), undo: Vec::new(), fuel: Cell::new(initial_fuel), initial_fuel }
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> usize {
        self.initial_fuel - self.fuel.get()
    }

    /// Once this holds, the answers mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.fuel.get() == 0
    }

    fn step(&self) -> bool {
        self.fuel.update(|fuel| fuel.saturating_sub(1));
        !self.is_exhausted()
    }

    pub fn variable(&mut self) -> Type<'a> {
        Type::Variable(self.variables(1))
    }

    /// Makes `count` variables and returns the number of the first.
    pub fn variables(&mut self, count: usize) -> usize {
        self.bindings.resize(self.bindings.len() + count, None);
        self.bindings.len() - count
    }

    /// Whether each pair fits. The variables are bound only if all do.
    pub fn all_fit<'t>(&mut self, pairs: impl IntoIterator<Item = (&'t Type<'a>, &'t Type<'a>)>) -> bool
    where
        'a: 't,
    {
        let fit = pairs.into_iter().all(|(a, b)| self.unify(a, b));
        while let Some((variable, earlier)) = self.undo.pop() {
            if !fit {
                self.bindings[variable] = earlier;
            }
        }
        fit
    }

    pub fn fits(&mut self, a: &Type<'a>, b: &Type<'a>) -> bool {
        self.all_fit([(a, b)])
    }

    fn unify(&mut self, a: &Type<'a>, b: &Type<'a>) -> bool {
        if !self.step() {
            return false;
        }
        if let Type::Variable(variable) = *b {
            let was_bound = self.bindings[variable].is_some();
            if self.bind(variable, a) {
                return true;
            } else if was_bound {
                return false;
            }
        }
        match (a, b) {
            (Type::Variable(variable), _) => self.bind(*variable, b),
            (Type::Dyn, _) | (_, Type::Dyn) | (Type::Meta(_), Type::Meta(_)) => true,
            (Type::Null, other) | (other, Type::Null) => matches!(
                other,
                Type::Null | Type::Object(_) | Type::Named(_) | Type::Optional(_) | Type::Duration | Type::Timestamp
            ),
            (Type::List(_) | Type::Map(_) | Type::Optional(_), _) => {
                a.is_same_kind(b) && a.parameters().zip(b.parameters()).all(|(a, b)| self.unify(a, b))
            }
            _ => a == b,
        }
    }

    /// Binds `variable` to `to`, or widens its binding to take `to` in.
    fn bind(&mut self, variable: usize, to: &Type<'a>) -> bool {
        if *to == Type::Variable(variable) {
            return true;
        }
        let (wider, was_bound) = match self.bindings[variable].clone() {
            Some(bound) if self.is_same(&bound, to) => return true,
            Some(bound) if self.unify(to, &bound) => (self.most_general(to.clone(), bound), true),
            Some(_) => return false,
            None => (to.clone(), false),
        };
        if self.occurs(variable, &wider) {
            return was_bound;
        }
        self.undo.push((variable, self.bindings[variable].replace(wider)));
        true
    }

    fn occurs(&self, variable: usize, within: &Type<'a>) -> bool {
        match *within {
            _ if !self.step() => true,
            Type::Variable(other) => {
                other == variable || self.bindings[other].as_ref().is_some_and(|bound| self.occurs(variable, bound))
            }
            _ => within.parameters().any(|inner| self.occurs(variable, inner)),
        }
    }

    /// `a == b`, within the fuel.
    pub fn is_same(&self, a: &Type<'a>, b: &Type<'a>) -> bool {
        match a.parameters().next() {
            None => a == b,
            Some(_) => {
                self.step() && a.is_same_kind(b) && a.parameters().zip(b.parameters()).all(|(a, b)| self.is_same(a, b))
            }
        }
    }

    pub fn most_general(&self, a: Type<'a>, b: Type<'a>) -> Type<'a> {
        if self.is_no_more_specific(&a, &b) { a } else { b }
    }

    fn is_no_more_specific(&self, a: &Type<'a>, b: &Type<'a>) -> bool {
        match (a, b) {
            (Type::Dyn | Type::Variable(_), _) | (Type::Meta(_), Type::Meta(_)) => true,
            (Type::List(_) | Type::Map(_) | Type::Optional(_), _) => {
                self.step()
                    && a.is_same_kind(b)
                    && a.parameters().zip(b.parameters()).all(|(a, b)| self.is_no_more_specific(a, b))
            }
            _ => a == b,
        }
    }

    /// `of` with what is known of its variables filled in.
    pub fn resolved(&self, of: &Type<'a>) -> Type<'a> {
        self.substitute(of, false)
    }

    /// The same, with `dyn` for the variables about which nothing is known.
    pub fn settled(&self, of: &Type<'a>) -> Type<'a> {
        self.substitute(of, true)
    }

    fn substitute(&self, of: &Type<'a>, settle: bool) -> Type<'a> {
        match *of {
            _ if !self.step() => Type::Dyn,
            Type::Variable(variable) => match &self.bindings[variable] {
                Some(bound) => self.substitute(bound, settle),
                None if settle => Type::Dyn,
                None => of.clone(),
            },
            _ => of.with_parameters(|inner| self.substitute(inner, settle)),
        }
    }
}
