//! The export as a small server: given a resource, it answers with what the type reads and writes back.
//!
//! Each line of standard input is one resource in JSON, and gets one [`Answer`] on standard output. Only the derive's
//! export test names [`serve`], so a release binary has none of this.

use std::io;
use std::panic::{self, AssertUnwindSafe};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Site;

/// The environment variable that names the type to serve, as `module::TypeName`.
pub const SERVE_VARIABLE: &str = "CRDGEN_SERVE";

/// What the line of an [`Answer`] starts with. The first such line has `null`, to say that the type is ready. Other
/// lines are the test harness's, or the type's own.
pub const ANSWER_PREFIX: &str = "crdgen-answer:";

/// What became of one resource.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// The type read it, and wrote this JSON back.
    Written(String),
    /// The type read it, and failed to write it for this reason.
    Unwritable(String),
    /// The type did not read it.
    Error {
        /// What serde says.
        message: String,
        /// How many bytes of the line serde had read.
        offset: usize,
    },
    /// The type panicked with this message while it read.
    Panic(String),
}

/// Answers standard input with `Root` if [`SERVE_VARIABLE`] names `site`. Returns whether that variable is set at all.
pub fn serve<Root: DeserializeOwned + Serialize>(site: &Site) -> bool {
    serve_with(site, Answer::of::<Root>)
}

fn serve_with(site: &Site, answer: fn(&str) -> Answer) -> bool {
    let Ok(wanted) = std::env::var(SERVE_VARIABLE) else { return false };
    if wanted == format!("{}::{}", site.module, site.type_name) {
        // The answer has the message, and a backtrace would only take time.
        panic::set_hook(Box::new(|_| {}));
        send(None);
        for line in io::stdin().lines().map_while(Result::ok) {
            send(Some(&answer(&line)));
        }
    }
    true
}

fn send(answer: Option<&Answer>) {
    // The type may have printed half a line.
    println!("\n{ANSWER_PREFIX}{}", serde_json::to_string(&answer).unwrap_or_default());
}

impl Answer {
    /// What `Root` makes of a resource, given as one line of JSON. It reads and writes text, as kube does, because
    /// `from_value` and `to_value` treat floats and borrowed strings differently.
    pub fn of<Root: DeserializeOwned + Serialize>(text: &str) -> Self {
        match caught(|| serde_json::from_str::<Root>(text)) {
            Ok(Ok(root)) => {
                let written = caught(|| serde_json::to_string(&root).map_err(|error| error.to_string()));
                written.and_then(|written| written).map_or_else(Self::Unwritable, Self::Written)
            }
            Ok(Err(error)) => failure(text, &error, |text| caught(|| serde_json::from_str::<Root>(text)).ok()?.err()),
            Err(message) => Self::Panic(message),
        }
    }
}

fn failure(text: &str, error: &serde_json::Error, read: fn(&str) -> Option<serde_json::Error>) -> Answer {
    // serde_json reads the closing brackets after a last member before it reports that member's error. If the text
    // fails without a bracket, and not just for ending early, then the fault lies before the bracket.
    let mut offset = error.column();
    while let Some(shorter) = text.get(..offset).and_then(|seen| seen.strip_suffix(['}', ']']))
        && read(shorter).is_some_and(|error| error.is_data())
    {
        offset = shorter.len();
    }
    let position = format!(" at line {} column {}", error.line(), error.column());
    Answer::Error { message: error.to_string().trim_end_matches(&position).to_owned(), offset }
}

/// The result of `run`, or the message with which it panics.
fn caught<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Outer {
        inner: Inner,
    }

    #[derive(Serialize, Deserialize)]
    struct Inner {
        address: IpAddr,
        #[serde(default)]
        port: u16,
    }

    fn read_up_to(text: &str) -> (String, &str) {
        let Answer::Error { message, offset } = Answer::of::<Outer>(text) else { panic!("read {text}") };
        (message, &text[..offset])
    }

    #[test]
    fn answers_with_what_the_type_writes_back() {
        let written = r#"{"inner":{"address":"::1","port":0}}"#;
        assert_eq!(Answer::of::<Outer>(r#"{"inner":{"address":"0::1"}}"#), Answer::Written(written.into()));
    }

    #[test]
    fn tells_a_fault_of_the_last_member_from_one_of_its_object() {
        assert_eq!(read_up_to(r#"{"inner":{"address":"a"}}"#).1, r#"{"inner":{"address":"a""#);
        assert_eq!(read_up_to(r#"{"inner":{"port":1}}"#), ("missing field `address`".into(), r#"{"inner":{"port":1}"#));
    }
}
