//! Values, compared as the server compares them.

use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use serde_json::Value;

/// `value` as the server stores it, which is with `1` for `1.0`.
pub fn stored(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 2f64.powi(63));
            whole.map_or_else(|| value.clone(), |whole| (whole as i64).into())
        }
        Value::Array(items) => items.iter().map(stored).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name, stored(field))).collect(),
        other => other.clone(),
    }
}

/// Some [`stored`] values in order, which is quick to search and to clone.
#[derive(Clone)]
pub struct Values(Rc<(Vec<Value>, HashSet<Value>)>);

impl Values {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let list: Vec<Value> = values.into_iter().map(stored).collect();
        let set = list.iter().cloned().collect();
        Self(Rc::new((list, set)))
    }

    pub fn list(&self) -> &[Value] {
        &self.0.0
    }

    /// Whether it has `value`, which must be as it is stored.
    pub fn contains(&self, value: &Value) -> bool {
        self.0.1.contains(value)
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list().fmt(out)
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.list() == other.list()
    }
}
