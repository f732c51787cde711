//! Regular expressions in Go's dialect, which `pattern` and CEL's `matches` use.
//!
//! The `regex` crate disagrees with Go on much of the syntax (`[\w-.]`, `\Q…\E`, `a{1001}`, `\u0020`) and on what `\d`
//! and `\w` mean. So one parser applies Go's grammar and limits, and as it goes it respells the pattern for that crate,
//! which does the matching.

mod class;
mod escape;
mod extent;
mod parser;
#[cfg(test)]
mod tests;
mod texts;
mod unicode;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use ::regex::{Regex, RegexBuilder};

use super::Feature;
use crate::crd::KubeVersion;
use parser::{Narrowing, Parser, Translation};
pub use texts::{Choices, Plain, Texts};

/// The longest respelled pattern that is compiled for matching, in bytes.
const MAX_MATCHED_LENGTH: usize = 1 << 20;
/// The most memory that one compiled pattern may take.
const MAX_COMPILED_BYTES: usize = 16 << 20;
/// Compiling recurses over the pattern. Past this depth it gets a stack of its own, as the caller's may be small.
const SHALLOW: u32 = 40;
const DEEP_STACK_BYTES: usize = 64 << 20;
const CACHED_PATTERNS: usize = 128;
/// The most non-ASCII characters that Unicode classes are narrowed to.
const MAX_ALPHABET: usize = 64;

/// The lengths of text that counted repetitions are narrowed to.
const SHORT_TEXTS: [u32; 2] = [16, 128];

/// What is wrong with a pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// A `(` is never closed.
    #[error("missing closing )")]
    UnclosedGroup,
    /// A `)` closes nothing.
    #[error("unexpected )")]
    UnopenedGroup,
    /// A `[` is never closed.
    #[error("missing closing ]")]
    UnclosedClass,
    /// A range that runs backwards.
    #[error("invalid character class range")]
    Range,
    /// A `\p{…}` or `[:…:]` with a name that Go does not know.
    #[error("unknown character class")]
    ClassName,
    /// An escape that Go does not have, back-references included.
    #[error("invalid escape sequence")]
    Escape,
    /// A `(?…` that is neither flags nor a named group, such as a look-around.
    #[error("invalid or unsupported Perl syntax")]
    GroupSyntax,
    /// A group's name is empty or has other characters than letters, digits and `_`.
    #[error("invalid named capture")]
    GroupName,
    /// A repetition with nothing before it.
    #[error("missing argument to repetition operator")]
    NothingToRepeat,
    /// Two repetitions in a row.
    #[error("invalid nested repetition operator")]
    DoubleRepeat,
    /// A count over 1000, alone or multiplied with those inside it, or a minimum above the maximum.
    #[error("invalid repeat count")]
    RepeatCount,
    /// More than 1000 levels.
    #[error("expression nests too deeply")]
    TooDeep,
    /// More instructions than Go compiles.
    #[error("expression too large")]
    TooLarge,
    /// Syntax that only later servers read.
    #[error("syntax that needs Kubernetes {}", .0.since())]
    TooNew(Feature),
}

/// A fault and the bytes of the pattern that it lies in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct SyntaxError {
    /// What is wrong.
    pub fault: Fault,
    /// Where, as a byte range of the pattern.
    pub span: Range<usize>,
}

/// Says whether a server of that version compiles `pattern`, in time linear in its length.
///
/// # Errors
///
/// The first fault, as Go reports only one.
pub fn check(pattern: &str, version: KubeVersion) -> Result<(), SyntaxError> {
    Parser::new(pattern, Some(version), &Narrowing::default()).run().map(drop)
}

/// Whether `pattern` matches anywhere in `text`. `None` if the pattern is invalid or too large to match with.
pub fn is_match(pattern: &str, text: &str) -> Option<bool> {
    compile_for(pattern, text).map(|regex| regex.is_match(text))
}

/// A pattern that many texts are matched with, on any thread. It is compiled when it is first needed.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    has_counts: bool,
    has_unicode_classes: bool,
    /// For each of [`SHORT_TEXTS`], and for longer ones.
    compiled: [OnceLock<Option<Arc<Regex>>>; 3],
}

impl Pattern {
    /// A pattern in Go's syntax, which need not be valid.
    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            has_counts: source.contains('{'),
            has_unicode_classes: has_unicode_classes(source),
            compiled: Default::default(),
        }
    }

    /// The pattern as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether it matches anywhere in `text`. `None` if it is invalid or too large to match with.
    pub fn is_match(&self, text: &str) -> Option<bool> {
        self.search(text, |regex| regex.is_match(text))
    }

    /// Whether searching `text` may take a compilation of its own.
    pub(crate) fn is_recompiled_for(&self, text: &str) -> bool {
        self.has_unicode_classes && !text.is_ascii()
    }

    /// Calls `search` with a compiled form that is good for `text`.
    pub(crate) fn search<T>(&self, text: &str, search: impl FnOnce(&Regex) -> T) -> Option<T> {
        if self.is_recompiled_for(text) {
            return compile_for(&self.source, text).map(|regex| search(&regex));
        }
        let size = if self.has_counts { size_class(text) } else { SHORT_TEXTS.len() };
        let compiled = self.compiled[size].get_or_init(|| {
            let alphabet = self.has_unicode_classes.then(Default::default);
            let narrowing = Narrowing { alphabet, max_count: SHORT_TEXTS.get(size).copied() };
            compile_shared(&self.source, narrowing)
        });
        compiled.as_deref().map(search)
    }
}

fn has_unicode_classes(pattern: &str) -> bool {
    pattern.contains(r"\p") || pattern.contains(r"\P")
}

/// How many of [`SHORT_TEXTS`] `text` is too long for.
fn size_class(text: &str) -> usize {
    SHORT_TEXTS.iter().filter(|length| text.len() >= **length as usize).count()
}

/// The compiled form of `pattern`, **good only for searching `text`**, and without capture groups.
///
/// Compiled in full, `\pL{1000}` would take seconds. So Unicode classes are narrowed to the characters of the text, and
/// counts to its length, which gives the same answer. Both are rounded up, so that similar texts share one compilation.
fn compile_for(pattern: &str, text: &str) -> Option<Arc<Regex>> {
    let beyond_ascii: BTreeSet<char> = text.chars().filter(|c| !c.is_ascii()).collect();
    let narrow = beyond_ascii.len() <= MAX_ALPHABET && has_unicode_classes(pattern);
    let narrowing = Narrowing {
        alphabet: narrow.then(|| beyond_ascii.into_iter().collect()),
        max_count: SHORT_TEXTS.get(size_class(text)).copied(),
    };
    compile_shared(pattern, narrowing)
}

/// Many schemas have the same pattern, so the latest compilations are kept for all threads.
fn compile_shared(pattern: &str, narrowing: Narrowing) -> Option<Arc<Regex>> {
    type Cache = HashMap<(String, Narrowing), Option<Arc<Regex>>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);

    let key = (pattern.to_owned(), narrowing);
    if let Some(known) = cache().get(&key) {
        return known.clone();
    }
    let translation = Parser::new(pattern, None, &key.1).run().ok();
    let compiled = translation.as_ref().and_then(compile).map(Arc::new);
    let mut cache = cache();
    if cache.len() >= CACHED_PATTERNS {
        cache.clear();
    }
    cache.insert(key, compiled.clone());
    compiled
}

/// `pattern` as the `regex` crates spell it. `None` if it is invalid or too large to match with.
pub fn respell(pattern: &str) -> Option<String> {
    let translation = Parser::new(pattern, None, &Narrowing::default()).run().ok()?;
    (translation.text.len() <= MAX_MATCHED_LENGTH).then_some(translation.text)
}

fn compile(translation: &Translation) -> Option<Regex> {
    if translation.text.len() > MAX_MATCHED_LENGTH {
        return None;
    }
    let build =
        || RegexBuilder::new(&translation.text).nest_limit(u32::MAX).size_limit(MAX_COMPILED_BYTES).build().ok();
    if translation.height <= SHALLOW {
        return build();
    }
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(DEEP_STACK_BYTES).spawn_scoped(scope, build).ok()?.join().ok()?
    })
}
