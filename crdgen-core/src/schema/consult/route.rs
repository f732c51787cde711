//! The way from the root of a resource to one value in it, and the questions that can be asked there.

use std::rc::Rc;

use serde_json::Value;

use super::probe::{self, ENUM, Heard, ODD_NAME, Probe, Reader};

/// Members of an object, by name.
pub type Members = Vec<(String, Probe)>;

/// What serde may need to find in an object before it reads one particular member.
#[derive(Clone, Default)]
pub struct Siblings {
    /// They choose the variant, and go first, so that serde can read the rest without a buffer.
    pub tags: Members,
    /// Values for the required fields, which serde reads before those of a flattened struct.
    pub fillers: Members,
}

#[derive(Clone)]
enum Step {
    /// To a field or a map's value.
    Member(String, Siblings),
    /// To the content of an externally tagged variant.
    Variant(String, Siblings),
    /// To a map's key or a field's name.
    Key,
    /// To the item of a list that follows these.
    Item(Vec<Probe>),
}

/// Leads to one value.
#[derive(Clone)]
pub struct Route {
    /// Absent where there is no way, or no harmless one.
    read: Option<Reader>,
    steps: Vec<Rc<Step>>,
    /// Whether the value is under an untagged enum, where several types may try to read it.
    pub is_shared: bool,
}

/// A route on which the odd value was refused, so that questions there get answers.
pub struct Reached<'a> {
    route: &'a Route,
    with_fillers: bool,
    /// What was said about the odd value.
    pub heard: Heard,
}

impl Route {
    pub fn root(read: Reader) -> Self {
        Self { read: Some(read), steps: Vec::new(), is_shared: false }
    }

    /// This route, with nothing to be asked on it or below it.
    pub fn closed(&self) -> Self {
        Self { read: None, ..self.clone() }
    }

    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn member(&self, name: &str, siblings: &Siblings) -> Self {
        self.then(Step::Member(name.to_owned(), siblings.clone()))
    }

    pub fn variant(&self, name: &str, siblings: &Siblings) -> Self {
        self.then(Step::Variant(name.to_owned(), siblings.clone()))
    }

    pub fn key(&self) -> Self {
        self.then(Step::Key)
    }

    pub fn item(&self, before: &[Probe]) -> Self {
        self.then(Step::Item(before.to_vec()))
    }

    fn then(&self, step: Step) -> Self {
        let mut longer = self.clone();
        longer.steps.push(Rc::new(step));
        longer
    }

    /// Fillers are values that the author's code will see, so they are given only if nothing is heard without them.
    pub fn reach(&self) -> Option<Reached<'_>> {
        [false, true].into_iter().find_map(|with_fillers| {
            let heard = self.ask(Probe::ODD, with_fillers, false);
            (!heard.expected.is_empty()).then_some(Reached { route: self, with_fillers, heard })
        })
    }

    /// What is heard of the object that has only these members.
    pub fn ask_object(&self, members: &Siblings) -> Heard {
        self.ask(Probe::Map(members.around(Vec::new(), "", true)), true, false)
    }

    /// Whether serde, having read `value` as the member `name` of the object here, finds `other` a duplicate.
    pub fn is_one_field(&self, name: &str, value: &Probe, other: &str, siblings: &Siblings) -> bool {
        let own = vec![(Probe::text(name), value.clone()), (Probe::text(other), Probe::ODD)];
        self.ask(Probe::Map(siblings.around(own, name, true)), true, false).duplicate == Some(name)
    }

    /// With `is_followed`, the odd value comes right after `probe`, and is met only if `probe` has been read.
    fn ask(&self, mut probe: Probe, with_fillers: bool, mut is_followed: bool) -> Heard {
        let Some(read) = self.read else { return Heard::default() };
        for step in self.steps.iter().rev() {
            probe = match &**step {
                Step::Member(name, siblings) => {
                    let mut own = vec![(Probe::text(name), probe)];
                    if std::mem::take(&mut is_followed) {
                        own.push((Probe::text(name), Probe::ODD));
                    }
                    Probe::Map(siblings.around(own, name, with_fillers))
                }
                Step::Variant(name, siblings) => {
                    Probe::Map(siblings.around(vec![(Probe::text(name), probe)], name, with_fillers))
                }
                Step::Key if std::mem::take(&mut is_followed) => Probe::Map(vec![(probe, Probe::ODD)]),
                Step::Key => Probe::Map(vec![(probe, Probe::Scalar(Value::Null))]),
                Step::Item(before) => Probe::List([&before[..], &[probe]].concat()),
            };
        }
        probe::ask(read, &probe)
    }
}

impl Siblings {
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.fillers.is_empty()
    }

    /// These without the member `name`.
    pub fn without(&self, name: &str) -> Self {
        let others = |members: &Members| members.iter().filter(|(other, _)| other != name).cloned().collect();
        Self { tags: others(&self.tags), fillers: others(&self.fillers) }
    }

    /// The members of an object: the tags, then `own`, which are called `name`, then the fillers.
    fn around(&self, own: Vec<(Probe, Probe)>, name: &str, with_fillers: bool) -> Vec<(Probe, Probe)> {
        let mut names = vec![name.to_owned()];
        let mut unnamed = |members: &Members| {
            let mut new = Vec::new();
            for (name, value) in members {
                if !names.contains(name) {
                    names.push(name.clone());
                    new.push((Probe::text(name), value.clone()));
                }
            }
            new
        };
        let tags = unnamed(&self.tags);
        let fillers = if with_fillers { unnamed(&self.fillers) } else { Vec::new() };
        [tags, own, fillers].concat()
    }
}

impl Reached<'_> {
    /// Whether the type reads this scalar.
    pub fn reads(&self, value: impl Into<Value>) -> bool {
        let heard = self.route.ask(Probe::Scalar(value.into()), self.with_fillers, true);
        heard.duplicate.is_some() || !heard.expected.is_empty()
    }

    /// The names of the variants of the enum or tag that is here, aliases included.
    pub fn variants(&self) -> &'static [&'static str] {
        let takes_names = matches!(&self.heard.expected[..], [only] if only == ENUM || only == "variant identifier");
        if self.heard.variants.is_empty() && takes_names && !self.route.is_shared {
            return self.route.ask(Probe::text(ODD_NAME), self.with_fillers, false).variants;
        }
        self.heard.variants
    }

    /// A number that is equal for two names of one variant. A buffer hides it.
    pub fn variant_identity(&self, name: &str) -> Option<u64> {
        self.identity(self.route, name)
    }

    /// The same for two names of a field of the struct that is here.
    pub fn field_identity(&self, name: &str) -> Option<u64> {
        self.identity(&self.route.key(), name)
    }

    fn identity(&self, route: &Route, name: &str) -> Option<u64> {
        if !self.heard.is_direct {
            return None;
        }
        route.ask(Probe::Identify(name.to_owned()), self.with_fillers, false).identity
    }
}
