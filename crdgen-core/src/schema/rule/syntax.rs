//! CEL's grammar. It takes more than the server does, which is what refuses a rule that is wrong.

use std::ops::Range;

use serde_json::Value;

use super::tokens::{is_word, tokens};

/// The server refuses an expression that nests deeper than 250.
const MAX_DEPTH: usize = 100;

/// The binary operators, from those that bind least.
const OPERATORS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<=", ">=", "<", ">", "in"], &["+", "-"], &["*", "/", "%"]];

/// The macros that bind variables for their other arguments.
const COMPREHENSIONS: [&str; 12] = [
    "all",
    "exists",
    "exists_one",
    "existsOne",
    "filter",
    "map",
    "optFlatMap",
    "optMap",
    "sortBy",
    "transformList",
    "transformMap",
    "transformMapEntry",
];

/// An expression, and the bytes of the text that it has, parentheses included.
#[derive(Clone, Debug)]
pub struct Expression {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// Null, a boolean, a number or a string.
    Literal(Value),
    Variable(String),
    List(Vec<Expression>),
    /// `operand.field`, or `operand.?field`.
    Select {
        operand: Box<Expression>,
        field: String,
        is_optional: bool,
    },
    /// A function, a method with its receiver first, or an operator: `==`, `[]`, `[?]`, `?:` and so on.
    Call {
        function: String,
        arguments: Vec<Expression>,
    },
    /// `range.function(variables, bodies)`.
    Comprehension {
        function: String,
        range: Box<Expression>,
        variables: Vec<String>,
        bodies: Vec<Expression>,
    },
    /// A map, or a literal whose value is not worked out, with the expressions in it.
    Other(Vec<Expression>),
}

/// `text` as an expression, unless it is none.
pub fn parse(text: &str) -> Option<Expression> {
    let mut parser = Parser { text, at: 0, depth: 0 };
    let expression = parser.expression()?;
    parser.rest().is_empty().then_some(expression)
}

struct Parser<'a> {
    text: &'a str,
    /// The end of the last token.
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The text from the next token on.
    fn rest(&self) -> &'a str {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        rest
    }

    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    /// Takes `symbol` if it comes next.
    fn take(&mut self, symbol: &str) -> bool {
        let ends_there = |after: &str| !(symbol.ends_with(is_word) && after.starts_with(is_word));
        let is_next = self.rest().strip_prefix(symbol).is_some_and(ends_there);
        if is_next {
            self.at = self.start() + symbol.len();
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Option<()> {
        self.take(symbol).then_some(())
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = tokens(self.rest()).next().filter(|token| token.starts_with(is_word))?;
        self.at = self.start() + word.len();
        Some(word)
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    fn since(&self, start: usize, form: Form) -> Expression {
        Expression { span: start..self.at, form }
    }

    fn expression(&mut self) -> Option<Expression> {
        let (start, depth) = (self.start(), self.depth);
        self.descend()?;
        let mut expression = self.binary(0)?;
        if self.take("?") {
            let if_true = self.binary(0)?;
            self.expect(":")?;
            let arguments = vec![expression, if_true, self.expression()?];
            expression = self.since(start, call("?:", arguments));
        }
        self.depth = depth;
        Some(expression)
    }

    fn binary(&mut self, level: usize) -> Option<Expression> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let (start, depth) = (self.start(), self.depth);
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            let right = self.binary(level + 1)?;
            let arguments = match left.form {
                // A chain of these may be long, and is kept flat.
                Form::Call { function, mut arguments } if function == *operator && level < 2 => {
                    arguments.push(right);
                    arguments
                }
                _ => {
                    self.descend()?;
                    vec![left, right]
                }
            };
            left = self.since(start, call(operator, arguments));
        }
        self.depth = depth;
        Some(left)
    }

    fn unary(&mut self) -> Option<Expression> {
        let (start, depth) = (self.start(), self.depth);
        let expression = match ["!", "-"].into_iter().find(|operator| self.take(operator)) {
            Some(operator) => {
                self.descend()?;
                let operand = self.unary()?;
                self.since(start, call(operator, vec![operand]))
            }
            None => self.member()?,
        };
        self.depth = depth;
        Some(expression)
    }

    fn member(&mut self) -> Option<Expression> {
        let start = self.start();
        let form = self.primary()?;
        let mut operand = self.since(start, form);
        loop {
            let form = if self.take("[") {
                let operator = if self.take("?") { "[?]" } else { "[]" };
                let index = self.expression()?;
                self.expect("]")?;
                call(operator, vec![operand, index])
            } else if self.take(".") {
                let is_optional = self.take("?");
                let name = self.word()?;
                if self.take("(") {
                    method(name, operand, self.sequence(")")?)
                } else {
                    Form::Select { operand: Box::new(operand), field: name.to_owned(), is_optional }
                }
            } else {
                return Some(operand);
            };
            self.descend()?;
            operand = self.since(start, form);
        }
    }

    fn primary(&mut self) -> Option<Form> {
        if self.take("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Some(inner.form);
        } else if self.take("[") {
            return self.sequence("]").map(Form::List);
        } else if self.take("{") {
            return self.sequence("}").map(Form::Other);
        } else if let Some(literal) = self.number().or_else(|| self.string()) {
            return Some(literal);
        }
        Some(match self.word()? {
            "true" => Form::Literal(true.into()),
            "false" => Form::Literal(false.into()),
            "null" => Form::Literal(Value::Null),
            name if self.take("(") => call(name, self.sequence(")")?),
            name => Form::Variable(name.to_owned()),
        })
    }

    /// The arguments, items, or keys and values up to `close`.
    fn sequence(&mut self, close: &str) -> Option<Vec<Expression>> {
        let mut items = Vec::new();
        while !self.take(close) {
            let (start, is_optional) = (self.start(), self.take("?"));
            let item = self.expression()?;
            items.push(if is_optional { self.since(start, Form::Other(vec![item])) } else { item });
            if !self.take(",") && !self.take(":") {
                self.expect(close)?;
                break;
            }
        }
        Some(items)
    }

    fn number(&mut self) -> Option<Form> {
        let rest = self.rest();
        let is_digit_at = |index: usize| rest.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
        let belongs = |(index, c): &(usize, char)| match c {
            '.' => is_digit_at(index + 1),
            '+' | '-' => rest[..*index].ends_with(['e', 'E']) && !rest.starts_with("0x"),
            _ => is_word(*c) && (*index > 0 || is_digit_at(0)),
        };
        let (last, _) = rest.char_indices().take_while(belongs).last()?;
        self.at = self.start() + last + 1;
        let digits = &rest[..=last];
        let value = digits.parse::<i64>().map(Value::from).or_else(|_| digits.parse::<f64>().map(Value::from));
        Some(value.map_or(Form::Other(Vec::new()), Form::Literal))
    }

    fn string(&mut self) -> Option<Form> {
        let mut pieces = tokens(self.rest());
        let first = pieces.next()?;
        let is_prefix = ["r", "b", "br"].iter().any(|prefix| first.eq_ignore_ascii_case(prefix));
        let (prefix, quoted) = if is_prefix { (first, pieces.next()?) } else { ("", first) };
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| quoted.starts_with(quote))?;
        let content = quoted.strip_prefix(quote)?.strip_suffix(quote)?;
        self.at = self.start() + prefix.len() + quoted.len();
        let value = match prefix {
            "" => unescape(content),
            "r" | "R" => Some(content.to_owned()),
            _ => None,
        };
        Some(value.map_or(Form::Other(Vec::new()), |text| Form::Literal(text.into())))
    }
}

fn call(function: &str, arguments: Vec<Expression>) -> Form {
    Form::Call { function: function.to_owned(), arguments }
}

fn method(name: &str, receiver: Expression, mut arguments: Vec<Expression>) -> Form {
    let has_two_variables = arguments.len() > 2 && name != "map";
    let count = if has_two_variables { 2 } else { 1 };
    let variable = |argument: &Expression| match &argument.form {
        Form::Variable(name) => Some(name.clone()),
        _ => None,
    };
    let variables: Option<Vec<String>> = arguments.iter().take(count).map(variable).collect();
    match variables {
        Some(variables) if COMPREHENSIONS.contains(&name) && arguments.len() > count => {
            let bodies = arguments.split_off(count);
            Form::Comprehension { function: name.to_owned(), range: Box::new(receiver), variables, bodies }
        }
        _ => {
            arguments.insert(0, receiver);
            call(name, arguments)
        }
    }
}

/// The text of a literal, if it has only the common escapes.
fn unescape(content: &str) -> Option<String> {
    let mut text = String::new();
    let mut characters = content.chars();
    while let Some(c) = characters.next() {
        text.push(match c {
            '\\' => match characters.next()? {
                same @ ('\\' | '\'' | '"') => same,
                'n' => '\n',
                't' => '\t',
                _ => return None,
            },
            plain => plain,
        });
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_parsed_or_refused() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces =
            ["'", "r", "é", "self", ".", "?", ":", "(", ")", "[", "]", "1", "e", "-", "!", "in", " ", "//", ","];
        let mut parsed = 0;
        for _ in 0..5000 {
            let text: String = (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some(expression) = parse(&text) {
                assert!(parse(&text[expression.span]).is_some(), "{text}");
                parsed += 1;
            }
        }
        assert!(parsed > 100, "only {parsed}");
    }

    #[test]
    fn depth_is_limited_and_length_is_not() {
        assert!(parse(&("(".repeat(10_000) + "1" + &")".repeat(10_000))).is_none());
        assert!(parse(&("1 + ".repeat(10_000) + "1")).is_none());
        assert!(parse(&("self.a || ".repeat(10_000) + "true")).is_some());
    }
}
