//! Go's regular expressions. The first line is the pattern, and the rest is text to match.
#![no_main]

use crdgen_core::crd::KubeVersion;
use crdgen_core::server::regex;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (pattern, text) = input.split_once('\n').unwrap_or((input, ""));
    if regex::check(pattern, KubeVersion::default()).is_ok() {
        regex::is_match(pattern, text);
    }
});
