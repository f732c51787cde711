//! A typed view of one entry of `x-kubernetes-validations`.

use serde_json::Value;

/// A CEL rule with its options. An option that is empty counts as absent, as it does to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValidationRule<'a> {
    /// The entry as it is written.
    pub value: &'a Value,
}

impl<'a> ValidationRule<'a> {
    /// The expression that must be true.
    pub fn expression(self) -> &'a str {
        self.text("rule").unwrap_or_default()
    }

    /// What the server says when the rule fails.
    pub fn message(self) -> Option<&'a str> {
        self.text("message")
    }

    /// An expression that gives that message.
    pub fn message_expression(self) -> Option<&'a str> {
        self.text("messageExpression")
    }

    /// The field that a failure is reported at, from the schema that has the rule.
    pub fn field_path(self) -> Option<&'a str> {
        self.text("fieldPath")
    }

    /// The kind of failure, such as `FieldValueForbidden`.
    pub fn reason(self) -> Option<&'a str> {
        self.text("reason")
    }

    /// Whether the rule also runs when there is no old value.
    pub fn has_optional_old_self(self) -> bool {
        self.value["optionalOldSelf"] == true
    }

    fn text(self, name: &str) -> Option<&'a str> {
        self.value[name].as_str().filter(|text| !text.is_empty())
    }
}
