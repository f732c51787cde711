//! Looks through the types that serde reads as it reads what they hold.

use syn::{Data, DeriveInput};

use super::attributes::Attributes;
use super::files::Scope;
use super::index::Index;
use super::items::{Item, ItemKind};
use super::mentions::mentions;
use super::types::type_text;

pub const POINTERS: [&str; 3] = ["Arc", "Box", "Rc"];

/// Aliases and transparent structs are followed this far.
const MAX_WRAPPERS: usize = 8;

/// What is inside the `Option`s, pointers, aliases and transparent structs that a type starts with.
#[derive(Default)]
pub struct Held {
    /// The last name of its path. A tuple or an array has none.
    pub name: String,
    /// How many `Option`s are around it.
    pub options: usize,
}

impl Index {
    /// What the type that is written as `text` in `scope` holds.
    pub fn held(&mut self, text: &str, scope: &Scope) -> Held {
        let (mut held, mut text, mut scope) = (Held::default(), text.to_owned(), scope.clone());
        for _ in 0..MAX_WRAPPERS {
            held.name.clear();
            let mut paths = mentions(text.split(['(', '[']).next().unwrap_or_default()).into_iter().map(|it| it.path);
            let inner = paths.find(|path| {
                let name = path.last().map_or("", String::as_str);
                held.options += usize::from(name == "Option");
                name != "Option" && !POINTERS.contains(&name)
            });
            let Some(path) = inner else { break };
            held.name = path.last().cloned().unwrap_or_default();
            let [item] = &self.resolve(&path, &scope).items[..] else { break };
            let Some(content) = content_of(item) else { break };
            (text, scope) = (content, item.scope.clone());
        }
        held
    }
}

/// The type that `item` stands for, if it is an alias or a transparent struct with no reader of its own.
fn content_of(item: &Item) -> Option<String> {
    if item.kind == ItemKind::TypeAlias {
        return Some(item.text.clone());
    }
    let input: DeriveInput = syn::parse_str(&item.text).ok().filter(|_| item.text.contains("transparent"))?;
    let Data::Struct(data) = input.data else { return None };
    let only = data.fields.iter().next().filter(|_| data.fields.len() == 1)?;
    let is_plain =
        Attributes::of(&input.attrs).has("serde", "transparent") && !Attributes::of(&only.attrs).has_reader();
    is_plain.then(|| type_text(only))
}
