//! What is said about a shape, and has no bearing on its values.

use serde_json::Value;

use super::extend_distinct;

/// Documentation and provenance. Any two compare equal, so shapes that differ only in this are one shape.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub title: Option<String>,
    pub description: Option<String>,
    /// A line for each documented variant, or for each field that has no schema of its own.
    pub parts: Vec<String>,
    /// Sentences that follow the description.
    pub facts: Vec<String>,
    pub example: Option<Value>,
    pub external_docs: Option<Value>,
    /// The named types inlined here, outermost first.
    pub origins: Vec<String>,
    pub remarks: Vec<Remark>,
}

/// A [`Note`](crate::schema::Note) that does not know its place yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub message: String,
    pub declared: bool,
}

impl PartialEq for About {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for About {}

impl About {
    /// Records that the schema admits more than the type.
    pub fn loose(&mut self, message: impl Into<String>) {
        extend_distinct(&mut self.remarks, [Remark { message: message.into(), declared: false }]);
    }

    /// Records that something that the author declared has no effect.
    pub fn unmet(&mut self, message: impl Into<String>) {
        extend_distinct(&mut self.remarks, [Remark { message: message.into(), declared: true }]);
    }

    /// Adds what `other` says. Where both have a text this one's stands, as a field's comment hides its type's.
    pub fn absorb(&mut self, other: About) {
        if self.title.is_none() && self.description.is_none() {
            self.title = other.title;
        }
        self.description = self.description.take().or(other.description);
        self.example = self.example.take().or(other.example);
        self.external_docs = self.external_docs.take().or(other.external_docs);
        extend_distinct(&mut self.parts, other.parts);
        extend_distinct(&mut self.facts, other.facts);
        extend_distinct(&mut self.origins, other.origins);
        extend_distinct(&mut self.remarks, other.remarks);
    }

    /// Adds this text as an entry of a list, under `name` if it has one.
    pub fn add_part(&mut self, name: Option<&str>, part: &About) {
        let paragraphs: Vec<&str> = part.title.iter().chain(&part.description).map(String::as_str).collect();
        if !paragraphs.is_empty() {
            let label = name.map(|name| format!("`{name}`: ")).unwrap_or_default();
            let text = paragraphs.join("\n\n").replace('\n', "\n  ").replace("\n  \n", "\n\n");
            extend_distinct(&mut self.parts, [format!("- {label}{text}")]);
        }
    }
}
