//! Runs the operations of a plan.

use std::rc::Rc;

use cel::common::ast::LiteralValue;

use super::arithmetic::overflow;
use super::compare::{equals, equals_or};
use super::plan::{Access, Element, Fold, Op};
use super::tariff::Tariff;
use super::value::{Entries, List, Map, no_such_key};
use super::{Context, Failure, Outcome, STEP, Val, error, functions, no_overload, text, time};
use crate::server::cel::cost::{LIST, MAP, MESSAGE};
use crate::server::regex::Pattern;

/// The most arguments that a function takes, its receiver included.
const MAX_ARGUMENTS: usize = 4;

pub(super) struct Interpreter<'c, 'v> {
    context: &'c mut Context,
    /// The variables in scope. One may hold an error, which counts only if the variable is read.
    variables: Vec<Outcome<'v>>,
}

impl<'c, 'v> Interpreter<'c, 'v> {
    pub fn new(context: &'c mut Context, this: Outcome<'v>, old: Outcome<'v>) -> Self {
        let mut variables = Vec::with_capacity(8);
        variables.extend([this, old]);
        Self { context, variables }
    }

    pub fn evaluate(&mut self, op: &'v Op) -> Outcome<'v> {
        self.context.work(STEP)?;
        match op {
            Op::Literal(value) => self.literal(value),
            Op::Type(name) => Ok(Val::Type(name)),
            Op::Constant(inner) => {
                let cost = std::mem::take(&mut self.context.cost);
                let value = self.evaluate(inner);
                self.context.cost = cost;
                value
            }
            Op::Attribute(inner) => {
                self.context.charge(1)?;
                self.evaluate(inner)
            }
            Op::Variable(position) => self.variables[*position].clone(),
            Op::Select { operand, field, property, access } => self.select(operand, field, property, *access),
            Op::Index { operand, key, access } => self.index(operand, key, *access),
            Op::Logical { operands, decisive } => self.logical(operands, *decisive),
            Op::Conditional(parts) => match self.evaluate(&parts[0])? {
                Val::Bool(condition) => self.evaluate(&parts[if condition { 1 } else { 2 }]),
                other => Err(no_overload("?:", &[&other])),
            },
            Op::NotStrictlyFalse(inner) => {
                let value = self.absorb(inner)?;
                self.context.charge(1)?;
                Ok(Val::Bool(!matches!(value, Ok(Val::Bool(false)))))
            }
            Op::Equality { operands, is_negated, tariff } => self.equality(operands, *is_negated, *tariff),
            Op::Among { item, constants } => self.among(item, constants),
            Op::Alternative { operands, unwraps } => match self.evaluate(&operands[0])? {
                Val::Optional(None) => self.evaluate(&operands[1]),
                Val::Optional(Some(value)) if *unwraps => Ok(Rc::unwrap_or_clone(value)),
                present @ Val::Optional(_) => Ok(present),
                other => Err(no_overload("or", &[&other])),
            },
            Op::Call { name, args, tariff, pattern } => self.call(name, args, *tariff, pattern.as_deref()),
            Op::List(elements) => self.list(elements),
            Op::Map(entries) => self.map(entries),
            Op::Message { is_duration, fields } => self.message(*is_duration, fields),
            Op::Fold(fold) => self.fold(fold),
            Op::Gather { variable, parts } => self.gather(*variable, parts),
        }
    }

    /// Evaluates an operand whose error need not be the result. Only a fatal one is passed up.
    fn absorb(&mut self, op: &'v Op) -> Result<Outcome<'v>, Failure> {
        match self.evaluate(op) {
            Err(failure) if failure.is_fatal() => Err(failure),
            outcome => Ok(outcome),
        }
    }

    fn literal(&mut self, value: &'v LiteralValue) -> Outcome<'v> {
        Ok(match value {
            LiteralValue::Null => Val::Null,
            LiteralValue::Boolean(flag) => Val::Bool(*flag.inner()),
            LiteralValue::Int(number) => Val::Int(*number.inner()),
            LiteralValue::UInt(number) => Val::Uint(*number.inner()),
            LiteralValue::Double(number) => Val::Double(*number.inner()),
            LiteralValue::String(text) => text.inner().into(),
            LiteralValue::Bytes(bytes) => {
                self.context.allocate(bytes.inner().len())?;
                Val::Bytes(bytes.inner().into())
            }
        })
    }

    fn select(&mut self, operand: &'v Op, field: &'v str, property: &str, access: Access) -> Outcome<'v> {
        let operand = self.evaluate(operand)?;
        self.step(operand, &field.into(), access, |holder, context| match holder {
            Val::Map(map) => map.select(field, property, context),
            Val::List(_) => Err(no_overload(".", &[holder])),
            _ => Ok(None),
        })
    }

    fn index(&mut self, operand: &'v Op, key: &'v Op, access: Access) -> Outcome<'v> {
        let operand = self.evaluate(operand)?;
        if let Val::Optional(None) = operand {
            return Ok(operand);
        }
        let key = match self.absorb(key)? {
            Ok(key) => key,
            Err(failure) => return self.context.charge(u64::from(access == Access::Required)).and(Err(failure)),
        };
        self.step(operand, &key, access, |holder, context| match holder {
            Val::Map(map) => map.find(&key, context),
            Val::List(list) => {
                position(&key)?.filter(|index| *index < list.len()).map(|at| list.get(at, context)).transpose()
            }
            _ => Ok(None),
        })
    }

    /// One step of an attribute. After an optional, every step is optional.
    fn step(
        &mut self,
        operand: Val<'v>,
        key: &Val<'v>,
        access: Access,
        find: impl FnOnce(&Val<'v>, &mut Context) -> Result<Option<Val<'v>>, Failure>,
    ) -> Outcome<'v> {
        let (holder, access) = match (&operand, access) {
            (Val::Optional(None), Access::Test) => return Ok(Val::Bool(false)),
            (Val::Optional(None), _) => return Ok(operand),
            (Val::Optional(Some(inner)), Access::Required) => (&**inner, Access::Optional),
            (Val::Optional(Some(inner)), _) => (&**inner, access),
            _ => (&operand, access),
        };
        let found = find(holder, self.context);
        let is_free = access == Access::Optional && !matches!(found, Ok(Some(_)));
        self.context.charge(u64::from(!is_free))?;
        match (access, found?) {
            (Access::Test, found) => Ok(found.is_some().into()),
            (Access::Optional, found) => Ok(Val::optional(found)),
            (Access::Required, Some(found)) => Ok(found),
            (Access::Required, None) if matches!(holder, Val::List(_)) => Err(error("the index is out of bounds")),
            (Access::Required, None) => Err(no_such_key(key)),
        }
    }

    /// Either operand decides, even if the other is an error.
    fn logical(&mut self, operands: &'v [Op; 2], decisive: bool) -> Outcome<'v> {
        let mut result = Ok(Val::Bool(!decisive));
        for operand in operands {
            match self.absorb(operand)? {
                Ok(Val::Bool(flag)) if flag == decisive => return Ok(Val::Bool(flag)),
                Ok(Val::Bool(_)) => {}
                Ok(other) => result = result.and(Err(no_overload(if decisive { "||" } else { "&&" }, &[&other]))),
                Err(failure) => result = result.and(Err(failure)),
            }
        }
        result
    }

    /// Evaluates the operands of a call into `values`, and charges for the call even if one of them is an error. A call
    /// that `is_eager` ends at the first error, and is charged only if that is in its last operand.
    fn operands(
        &mut self,
        operands: &'v [Op],
        values: &mut [Val<'v>],
        tariff: Tariff,
        is_eager: bool,
    ) -> Result<(), Failure> {
        let mut outcome = Ok(());
        for (value, operand) in values.iter_mut().zip(operands) {
            if is_eager {
                outcome.clone()?;
            }
            match self.absorb(operand)? {
                Ok(evaluated) => *value = evaluated,
                Err(failure) => outcome = outcome.and(Err(failure)),
            }
        }
        self.context.read(values.iter().map(Val::byte_length).sum())?;
        let cost = tariff.before(values, self.context)?;
        self.context.charge(cost).and(outcome)
    }

    fn equality(&mut self, operands: &'v [Op; 2], is_negated: bool, tariff: Tariff) -> Outcome<'v> {
        let mut values = [Val::Null, Val::Null];
        self.operands(operands, &mut values, tariff, false)?;
        let [left, right] = &values;
        // `!=` is true of whatever is not equal, and so of what cannot be compared.
        let holds =
            if is_negated { !equals_or(false, left, right, self.context)? } else { equals(left, right, self.context)? };
        Ok(holds.into())
    }

    fn among(&mut self, item: &'v Op, constants: &'v [Op]) -> Outcome<'v> {
        let item = self.evaluate(item)?;
        for constant in constants {
            if equals_or(false, &self.evaluate(constant)?, &item, self.context)? {
                return Ok(Val::Bool(true));
            }
        }
        Ok(Val::Bool(false))
    }

    fn call(&mut self, name: &str, operands: &'v [Op], tariff: Tariff, pattern: Option<&Pattern>) -> Outcome<'v> {
        let mut values = [const { Val::Null }; MAX_ARGUMENTS];
        let args = &mut values[..operands.len().min(MAX_ARGUMENTS)];
        let evaluated = self.operands(operands, args, tariff, operands.len() > 2 || pattern.is_some());
        let args = &*args;
        let result = evaluated.and_then(|()| match (pattern, args) {
            (Some(pattern), [Val::String(subject), _, limit @ ..]) => {
                text::search(name, subject, pattern, limit.first(), self.context)
            }
            _ => functions::call(name, args, self.context),
        });
        self.context.charge(tariff.after(args, &result))?;
        result
    }

    /// The value of an element, unless it is an empty optional after `?`.
    fn element(&mut self, element: &'v Element) -> Result<Option<Val<'v>>, Failure> {
        match self.evaluate(&element.value)? {
            value if !element.is_optional => Ok(Some(value)),
            Val::Optional(value) => Ok(value.map(Rc::unwrap_or_clone)),
            other => Err(no_overload("?", &[&other])),
        }
    }

    fn list(&mut self, elements: &'v [Element]) -> Outcome<'v> {
        self.context.charge(LIST)?;
        self.context.allocate_values(elements.len())?;
        let mut items = Vec::with_capacity(elements.len());
        for element in elements {
            items.extend(self.element(element)?);
        }
        Ok(Val::list(items))
    }

    fn map(&mut self, pairs: &'v [(Op, Element)]) -> Outcome<'v> {
        self.context.charge(MAP)?;
        let mut entries = Entries::new();
        for (key, element) in pairs {
            let key = self.evaluate(key)?;
            if let Some(value) = self.element(element)? {
                insert(&mut entries, key, value, self.context)?;
            }
        }
        Ok(Val::Map(Map::Built(Rc::new(entries))))
    }

    fn message(&mut self, is_duration: bool, fields: &'v [(Box<str>, Element)]) -> Outcome<'v> {
        self.context.charge(MESSAGE)?;
        let (mut seconds, mut nanos) = (0, 0);
        for (name, element) in fields {
            match (&**name, self.element(element)?) {
                (_, None) => {}
                ("seconds", Some(Val::Int(number))) => seconds = number,
                (_, Some(Val::Int(number))) => nanos = i32::try_from(number).map_err(|_| overflow())?.into(),
                (_, Some(other)) => return Err(no_overload(name, &[&other])),
            }
        }
        if is_duration {
            return Ok(Val::Duration(seconds.saturating_mul(1_000_000_000).saturating_add(nanos)));
        }
        // The server does not hold such a time to the years 1 to 9999.
        time::since_epoch(seconds)
            .and_then(|time| time::shifted(time, nanos))
            .map(Val::Timestamp)
            .ok_or(Failure::Unsupported)
    }

    fn fold(&mut self, fold: &'v Fold) -> Outcome<'v> {
        let (range, accumulator) = (self.evaluate(&fold.range)?, self.variables.len());
        let keys = match &range {
            Val::List(_) => Vec::new(),
            Val::Map(map) => map.keys(self.context)?,
            other => return Err(no_overload("a macro", &[other])),
        };
        let init = self.absorb(&fold.init)?;
        self.variables.push(init);
        let count = if let Val::List(list) = &range { list.len() } else { keys.len() };
        for index in 0..count {
            self.bind(&range, keys.get(index), index, fold.variables);
            let goes_on = !matches!(self.absorb(&fold.condition)?, Ok(Val::Bool(false)));
            if goes_on {
                self.variables[accumulator] = self.absorb(&fold.step)?;
            }
            self.variables.truncate(accumulator + 1);
            if !goes_on {
                break;
            }
        }
        let result = self.evaluate(&fold.result);
        self.variables.truncate(accumulator);
        result
    }

    /// Sets the variables of one turn: the item or the key; or, for two, the index or the key and then the value.
    fn bind(&mut self, range: &Val<'v>, key: Option<&Val<'v>>, index: usize, variables: usize) {
        match (range, key) {
            (Val::List(list), _) => {
                if variables == 2 {
                    self.variables.push(Ok(Val::Int(index as i64)));
                }
                self.variables.push(list.get(index, self.context));
            }
            (Val::Map(map), Some(key)) => {
                self.variables.push(Ok(key.clone()));
                if variables == 2 {
                    self.variables.push(map.get(key, self.context));
                }
            }
            _ => {}
        }
    }

    /// The fold stores the result in the variable again, so the value can be taken out of it meanwhile.
    fn gather(&mut self, variable: usize, parts: &'v [Op]) -> Outcome<'v> {
        // The variable, and the call.
        self.context.charge(2)?;
        let gathered = std::mem::replace(&mut self.variables[variable], Ok(Val::Null));
        let (first, second) = (self.absorb(&parts[0])?, parts.get(1).map(|part| self.absorb(part)).transpose()?);
        let mut gathered = gathered?;
        match (&mut gathered, first?, second.transpose()?) {
            (Val::List(List::Built(items, _)), Val::List(more), None) => {
                Rc::make_mut(items).push(more.get(0, self.context)?)
            }
            (Val::Map(Map::Built(entries)), key, Some(value)) => {
                insert(Rc::make_mut(entries), key, value, self.context)?;
            }
            (Val::Map(Map::Built(entries)), Val::Map(more), None) => {
                for key in more.keys(self.context)? {
                    let value = more.get(&key, self.context)?;
                    if !insert(Rc::make_mut(entries), key, value, self.context)? {
                        return Err(error("a macro gives the same key twice"));
                    }
                }
            }
            (_, other, _) => return Err(no_overload("a macro", &[&other])),
        }
        Ok(gathered)
    }
}

/// The position that `key` names in a list, or `None` if it is negative.
fn position(key: &Val<'_>) -> Result<Option<usize>, Failure> {
    match key {
        Val::Int(index) => Ok(usize::try_from(*index).ok()),
        Val::Uint(index) => Ok(usize::try_from(*index).ok()),
        Val::Double(index) if index.fract() == 0.0 => Ok(usize::try_from(*index as i64).ok()),
        other => Err(no_overload("[]", &[other])),
    }
}

/// Returns whether the key is new.
fn insert<'v>(entries: &mut Entries<'v>, key: Val<'v>, value: Val<'v>, context: &mut Context) -> Result<bool, Failure> {
    context.allocate_values(3)?;
    context.allocate(key.byte_length())?;
    Ok(entries.insert(key.key().ok_or(Failure::Unsupported)?, (key, value)).is_none())
}
