//! Where entries, lines and comments are in a document's text. Marks give only the keys and values.

use std::ops::Range;

use crate::document::{Document, MarkId, Marks, Source, Style};

const BLANK: [char; 2] = [' ', '\t'];

/// One document's text.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub text: &'a str,
    pub marks: &'a Marks,
    pub is_json: bool,
}

/// A member of an object, or an item of a list.
#[derive(Clone, Debug)]
pub struct WrittenEntry {
    pub key: Option<MarkId>,
    pub value: MarkId,
    /// From its dash, anchor or key to the end of its value.
    pub span: Range<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a Source, document: &'a Document) -> Self {
        Self { text: &source.text, marks: &document.marks, is_json: source.is_json }
    }

    pub fn style(&self, id: MarkId) -> Style {
        self.marks.all()[id].style
    }

    pub fn span(&self, id: MarkId) -> Range<usize> {
        self.marks.all()[id].span.clone()
    }

    pub fn is_flow(&self, id: MarkId) -> bool {
        matches!(self.style(id), Style::List { flow: true } | Style::Object { flow: true })
    }

    /// Whether `id` is a scalar or alias that can be replaced where it stands.
    pub fn is_inline(&self, id: MarkId) -> bool {
        let mark = &self.marks.all()[id];
        matches!(mark.style, Style::Plain | Style::SingleQuoted | Style::DoubleQuoted | Style::Alias)
            && !mark.span.is_empty()
            && !mark.is_tagged
    }

    /// The entries of the list or object `id`.
    pub fn entries(&self, id: MarkId) -> Vec<WrittenEntry> {
        let is_object = matches!(self.style(id), Style::Object { .. });
        let mut from = match self.span(id).start {
            start if self.is_flow(id) => start + 1,
            // A list at its key's own indentation is marked after its first dash.
            _ if !is_object && id > 0 && self.marks.all()[id - 1].is_key => self.after_key(id - 1),
            start => start,
        };
        let entry = |first: MarkId| {
            let value = first + usize::from(is_object);
            let start = self.skip_gap(from);
            from = self.end(value).max(start);
            WrittenEntry { key: is_object.then_some(first), value, span: start..from }
        };
        self.marks.children(id).step_by(1 + usize::from(is_object)).map(entry).collect()
    }

    /// Where the value `id` ends.
    pub fn end(&self, mut id: MarkId) -> usize {
        while let Some(last) = self.marks.children(id).last().filter(|_| !self.is_flow(id)) {
            id = last;
        }
        let span = self.span(id);
        let written = self.text[span.clone()].trim_end_matches([' ', '\t', '\r', '\n']);
        if !written.is_empty() {
            return span.start + written.len();
        }
        // An empty value has no text of its own. Its entry ends with its colon, anchor or block header.
        let from = if id > 0 && self.marks.all()[id - 1].is_key { self.span(id - 1).end } else { span.start };
        let rest = self.text[from..].split([',', '}', ']', '#', '\r', '\n']).next().unwrap_or_default();
        from + rest.trim_end().len()
    }

    /// Where the value of `key` starts, past the colon and any anchor or tag.
    fn after_key(&self, key: MarkId) -> usize {
        let mut at = self.skip_gap(self.span(key).end);
        while self.text[at..].starts_with([':', '&', '!']) {
            at = self.skip_gap(self.text[at..].find(char::is_whitespace).map_or(self.text.len(), |length| at + length));
        }
        at
    }

    /// The first place from `offset` on that is not white space, a comma or a comment.
    fn skip_gap(&self, offset: usize) -> usize {
        let mut rest = &self.text[offset..];
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',']);
            if !rest.starts_with('#') {
                return self.text.len() - rest.len();
            }
            rest = rest.trim_start_matches(|character| character != '\n');
        }
    }

    /// The comments that start in `span`, which must not cut a scalar.
    pub fn comments(&self, span: Range<usize>) -> Vec<&'a str> {
        let marks = self.marks.all();
        let (mut comments, mut from) = (Vec::new(), span.start);
        while let Some(at) = self.text.get(from..span.end).and_then(|rest| rest.find('#')).map(|offset| from + offset) {
            let before = marks[..marks.partition_point(|mark| mark.span.start <= at)].last();
            let scalar = before.filter(|mark| !matches!(mark.style, Style::List { .. } | Style::Object { .. }));
            from = match scalar.filter(|scalar| scalar.span.contains(&at)) {
                Some(scalar) => scalar.span.end,
                None => {
                    comments.push(&self.text[at..line_end(self.text, at)]);
                    line_end(self.text, at)
                }
            };
        }
        comments
    }

    /// The file's own line ending.
    pub fn newline(&self) -> &'static str {
        if self.text.split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// The line ending and indentation that lead to the column of `offset`.
    pub fn line_break(&self, offset: usize) -> String {
        format!("{}{}", self.newline(), " ".repeat(column(self.text, offset)))
    }
}

/// How many bytes of its line are before `offset`.
pub fn column(text: &str, offset: usize) -> usize {
    offset - text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// Whether only indentation is before `offset` on its line.
pub fn starts_line(text: &str, offset: usize) -> bool {
    text[..offset].trim_end_matches(BLANK).chars().next_back().is_none_or(|last| last == '\n')
}

/// Where the line of `offset` ends, before its line ending.
pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length)
}

/// Where the line after that of `offset` starts.
pub fn next_line(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length + 1)
}

/// `span`, and its whole line if nothing else is on it.
pub fn with_blank_line(text: &str, span: Range<usize>) -> Range<usize> {
    let ends_line = text[span.end..].trim_start_matches(BLANK).chars().next().is_none_or(|next| "\r\n".contains(next));
    if ends_line && starts_line(text, span.start) {
        span.start - column(text, span.start)..next_line(text, span.end)
    } else {
        span
    }
}
