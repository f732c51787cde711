//! Finds a string that matches some patterns and not others, by running their automata side by side.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;

use crdgen_core::server::regex;

/// The most transitions that one search may follow, and all the searches about one CRD.
const TRANSITIONS_EACH: usize = 500_000;
const TRANSITIONS_IN_ALL: usize = 10_000_000;
const AUTOMATON_BYTES: usize = 8 << 20;

/// Automata read bytes. Running this one beside them keeps the search to valid UTF-8.
const ANY_TEXT: &str = r"^(?s:.)*$";

/// Each pattern, with whether it must match or must not.
type Patterns = Vec<(Rc<str>, bool)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// One of the shortest.
    One(String),
    None,
    GaveUp,
}

/// Remembers its answers, as a proof asks the same thing many times.
#[derive(Default)]
pub struct Strings {
    answers: HashMap<(Patterns, u64, u64), Found>,
    transitions: usize,
}

/// A string so far.
struct Prefix {
    /// The state of each automaton, or `None` once its pattern has matched.
    states: Vec<Option<LazyStateID>>,
    length: u64,
    /// Its last byte's index among the bytes read.
    last: Option<usize>,
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
    wanted: bool,
}

impl Automaton {
    fn new(pattern: &str, wanted: bool) -> Option<Self> {
        // Clearing a full cache would renumber the states that the search holds, so it must fail instead.
        let config = DFA::config().cache_capacity(AUTOMATON_BYTES).minimum_cache_clear_count(Some(0));
        let limit = thompson::Config::new().nfa_size_limit(Some(AUTOMATON_BYTES));
        let dfa = DFA::builder().configure(config).thompson(limit).build(&regex::respell(pattern)?).ok()?;
        Some(Self { cache: dfa.create_cache(), dfa, wanted })
    }
}

impl Strings {
    /// A string of `least` to `most` characters that meets every pattern's demand.
    pub fn find(&mut self, patterns: Patterns, least: u64, most: u64) -> Found {
        let question = (patterns, least, most);
        if let Some(found) = self.answers.get(&question) {
            return found.clone();
        }
        let found = self.search(&question.0, least, most).unwrap_or(Found::GaveUp);
        self.answers.insert(question, found.clone());
        found
    }

    /// Breadth first by length in characters. `None` if a pattern or the search grows too large.
    fn search(&mut self, patterns: &Patterns, least: u64, most: u64) -> Option<Found> {
        let limit = TRANSITIONS_IN_ALL.min(self.transitions + TRANSITIONS_EACH);
        (self.transitions < limit).then_some(())?;
        let demands = patterns.iter().map(|(pattern, wanted)| (&**pattern, *wanted)).chain([(ANY_TEXT, true)]);
        let mut automata: Vec<Automaton> =
            demands.map(|(pattern, wanted)| Automaton::new(pattern, wanted)).collect::<Option<_>>()?;
        self.transitions += automata.iter().map(|automaton| automaton.dfa.get_nfa().states().len()).sum::<usize>();
        let alphabet = alphabet(&automata);

        let starts = automata.iter_mut().map(|one| one.dfa.start_state(&mut one.cache, &start::Config::new()).ok());
        let states = starts.map(|state| state.map(Some)).collect::<Option<_>>()?;
        let mut queue = VecDeque::from([Prefix { states, length: 0, last: None }]);
        let mut read: Vec<(u8, Option<usize>)> = Vec::new();
        let mut seen = HashSet::new();
        while let Some(prefix) = queue.pop_front() {
            if !seen.insert((prefix.states.clone(), prefix.length.min(least))) {
                continue;
            }
            if prefix.length >= least && may_end(&mut automata, &prefix)? {
                let backwards = std::iter::successors(prefix.last, |&index| read[index].1).map(|index| read[index].0);
                return String::from_utf8(backwards.collect::<Vec<u8>>().into_iter().rev().collect())
                    .ok()
                    .map(Found::One);
            }
            self.transitions += alphabet.len();
            (self.transitions < limit).then_some(())?;
            for &byte in &alphabet {
                let starts_character = byte & 0xC0 != 0x80;
                let length = prefix.length + u64::from(starts_character);
                let states = advance(&mut automata, &prefix, byte)?;
                let is_lost = |(one, state): (&Automaton, &Option<LazyStateID>)| {
                    state.map_or(!one.wanted, |state| state.is_dead() && one.wanted)
                };
                if length <= most && !automata.iter().zip(&states).any(is_lost) {
                    read.push((byte, prefix.last));
                    let longer = Prefix { states, length, last: Some(read.len() - 1) };
                    if starts_character { queue.push_back(longer) } else { queue.push_front(longer) }
                }
            }
        }
        Some(Found::None)
    }
}

/// One byte of each class that the automata tell apart, with those that make readable examples first.
fn alphabet(automata: &[Automaton]) -> Vec<u8> {
    let bytes = (b'a'..=b'z').chain(b'0'..=b'9').chain(b'A'..=b'Z').chain(b' '..=u8::MAX).chain(0..b' ');
    let mut seen = HashSet::new();
    bytes
        .filter(|&byte| seen.insert(Vec::from_iter(automata.iter().map(|one| one.dfa.byte_classes().get(byte)))))
        .collect()
}

fn advance(automata: &mut [Automaton], prefix: &Prefix, byte: u8) -> Option<Vec<Option<LazyStateID>>> {
    let step = |(one, state): (&mut Automaton, &Option<LazyStateID>)| match *state {
        None => Some(None),
        Some(state) => {
            one.dfa.next_state(&mut one.cache, state, byte).ok().map(|next| (!next.is_match()).then_some(next))
        }
    };
    automata.iter_mut().zip(&prefix.states).map(step).collect()
}

/// Whether the string meets every demand if it ends here.
fn may_end(automata: &mut [Automaton], prefix: &Prefix) -> Option<bool> {
    for (one, state) in automata.iter_mut().zip(&prefix.states) {
        let matches = match *state {
            None => true,
            Some(state) => one.dfa.next_eoi_state(&mut one.cache, state).ok()?.is_match(),
        };
        if matches != one.wanted {
            return Some(false);
        }
    }
    Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost(old: &str, new: &str, most: u64) -> Found {
        Strings::default().find(vec![(old.into(), true), (new.into(), false)], 0, most)
    }

    #[test]
    fn finds_the_shortest_string_that_only_the_old_pattern_takes() {
        assert_eq!(lost("^[a-z0-9]+$", "^[a-z]+$", 9), Found::One("0".into()));
        assert_eq!(lost("b", "^b", 9), Found::One("ab".into()));
        assert_eq!(lost("^[aé]+$", r"^\w+$", 9), Found::One("é".into()));
        assert_eq!(lost("^(?s).*$", "^.*$", 9), Found::One("\n".into()));
    }

    #[test]
    fn proves_that_there_is_none() {
        assert_eq!(lost(r"^\d+$", "^[0-9]*$", u64::MAX), Found::None);
        assert_eq!(lost("^é+$", "^.{1,3}$", 3), Found::None);
        assert_eq!(lost("^é+$", "^.{1,3}$", 4), Found::One("éééé".into()));
    }

    #[test]
    fn gives_up_on_an_automaton_that_explodes() {
        assert_eq!(lost("^[ab]*a[ab]{40}$", "^[ab]*a[abc]{40}$", u64::MAX), Found::GaveUp);
    }
}
