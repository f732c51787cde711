use crdgen_core::crd::dropped::{self, DATA_KEYWORDS, Harm};

use crate::document::scalar;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::leaves::{self, Leaf};
use crate::lint::clients::written::Written;
use crate::lint::{Check, CrdUnderCheck, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "inexact-number",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "A number changes on its way to the server and back",
    explanation: "\
The server keeps `minimum`, `maximum` and `multipleOf` as doubles, and every fraction too. Terraform keeps all the digits,
so 2^53+1, 2^63-1 and `0.12345678901234567890` come back different (providers 2.7.1 to 3.1.0), and the next apply
deletes the CRD with all its resources. A whole number beyond 64 bits cannot be sent at all (provider 3.1.0):

```text
Provider produced inconsistent result after apply: unexpected new value: .object.spec.versions[0].schema.openAPIV3Schema
inexact integer approximation when converting number value
```

A `maximum` of 2^63-1 or more on an integer also overflows in the server, which then refuses every value.

Keep bounds within ±2^53, or leave them out. `fix` writes the number that the server would store, and removes a bound
that no value can pass.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check), Check::Written(check_digits)];

/// A double holds every decimal number of up to this many digits.
const SAFE_DIGITS: usize = 15;

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for bound in dropped::in_bounds(&crd.schemas).iter().filter(|bound| bound.harm != Harm::Kubectl) {
        report
            .add(&bound.path, "this bound does not survive the trip through Terraform and the server")
            .help("keep it within ±9007199254740992, or remove it")
            .help_in_rust("keep `#[schemars(range(…))]` within ±9007199254740992, or leave that end out")
            .remedy(bound);
    }
    let data =
        DATA_KEYWORDS.iter().flat_map(|keyword| crd.schemas.with(keyword).filter_map(|schema| schema.get(keyword)));
    let is_huge = |leaf: Leaf<'_>| matches!(leaf, Leaf::Scalar(number) if dropped::is_beyond_int64(number));
    for (path, _) in data.flat_map(|data| leaves::find(&data, is_huge)) {
        report
            .add(&path, "Terraform cannot send a whole number beyond 64 bits")
            .help("use a smaller number")
            .help_in_rust("use a smaller number, or keep a default out of the schema with `field::no_default`");
    }
}

fn check_digits(crd: &WrittenCrd<'_>, report: &mut Report) {
    for written in Written::plain(crd).filter(|written| written.mark.span.len() > SAFE_DIGITS && !written.mark.is_key) {
        let text = written.text();
        let Some(read) = scalar::resolve(text).filter(|read| !dropped::is_beyond_int64(read)) else { continue };
        let Ok(double) = text.parse::<f64>() else { continue };
        if text.parse::<i64>().is_err() && digits(text) != digits(&format!("{double:e}")) && !holds_exactly(&written) {
            written
                .report(report, "this number has more digits than the server keeps, so Terraform never converges")
                .help(format!("write `{read}`"))
                .edit(written.rewrite(read.to_string()));
        }
    }
}

/// Whether the number is whole and in a resource's value, where the server keeps all 64 bits.
fn holds_exactly(written: &Written<'_>) -> bool {
    let is_whole =
        written.text().split_once('.').is_some_and(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    is_whole && written.path().steps().iter().any(|step| step.name().is_some_and(|name| DATA_KEYWORDS.contains(&name)))
}

/// The significant digits of a decimal number.
fn digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['+', '-', '.'], "").trim_matches('0').to_owned()
}
