//! Dates, times and durations.

use super::Parser;

const DATE: &str = "2024-01-15";
const TIME: &str = "10:30:00";
const CIVIL: &str = "2024-01-15T10:30:00";
const STAMP: &str = "2024-01-15T10:30:00Z";
const ZONED: &str = "2024-01-15T10:30:00+01:00[+01:00]";

pub fn parsers() -> Vec<Parser> {
    [chrono(), jiff_times(), jiff_durations(), vec![humantime(), humantime_stamp(), go_duration()]]
        .into_iter()
        .flatten()
        .collect()
}

/// A month and a day of it, with `separator` between them. `zero` is what a single digit has before it.
fn month_and_day(zero: &str, separator: &str) -> String {
    let any = format!("({zero}[1-9]|1[0-2]){separator}({zero}[1-9]|[12][0-9])");
    format!("({any}|({zero}[13-9]|1[0-2]){separator}30|({zero}[13578]|1[02]){separator}31)")
}

/// chrono does without leading zeros, and allows spaces around each number.
fn chrono() -> Vec<Parser> {
    let date = format!(r"\s*([+-][0-9]+|[0-9]{{1,4}})\s*-\s*{}", month_and_day("0?", r"\s*-\s*"));
    let minute = r"\s*([01]?[0-9]|2[0-3])\s*:\s*[0-5]?[0-9]";
    let second = r"\s*:\s*([0-5]?[0-9]|60)(\.[0-9]+)?";
    let offset = r"\s*([Zz]|[Uu][Tt][Cc]|[+−-]([01][0-9]|2[0-3])[:\s]*[0-5][0-9])";
    vec![
        Parser::new(&["a formatted date string"], &format!(r"{date}\s*"), &[DATE, "2024-1-5"], &[CIVIL, "20240115"])
            .briefly(r"^\s*[+-]?\d+\s*-\s*(0?[1-9]|1[0-2])\s*-\s*([0-2]?\d|3[01])\s*$"),
        Parser::new(
            &["a formatted time string"],
            &format!(r"{minute}({second})?\s*"),
            &[TIME, "1:5:0"],
            &["10", CIVIL],
        )
        .briefly(r"^\s*[0-2]?\d\s*:\s*[0-5]?\d(\s*:\s*\d\d?(\.\d+)?)?\s*$")
        .replacing("partial-time"),
        Parser::new(
            &["a formatted date and time string"],
            &format!(r"{date}\s*T{minute}{second}\s*"),
            &[CIVIL, "2024-1-5T1:5:0"],
            &[DATE, STAMP, "2024-01-15 10:30:00"],
        )
        .briefly(r"^[\s+-]*\d+(\s*-\s*\d\d?){2}\s*T(\s*\d\d?\s*:){2}\s*[\d.]+\s*$")
        .replacing("partial-date-time"),
        Parser::new(
            &["an RFC 3339 formatted date and time string", "a formatted date and time string or a unix timestamp"],
            &format!(r"{date}[Tt ]{minute}{second}{offset}\s*"),
            &[STAMP, "2024-1-5 1:5:0 UTC"],
            &[DATE, CIVIL, ZONED],
        )
        .briefly(r"^[\s+-]*\d+(\s*-\s*\d\d?){2}[Tt ](\s*\d\d?\s*:){2}\s*[\d.]+\s*[^\d\s.]"),
    ]
}

/// jiff reads ISO 8601, with or without separators, and annotations in brackets.
fn jiff_times() -> Vec<Parser> {
    let date = format!("([0-9]{{4}}|[+-][0-9]{{6}})-?{}", month_and_day("0", "-?"));
    let minutes = "(:?[0-5][0-9](:?([0-5][0-9]|60)([.,][0-9]{1,9})?)?)?";
    let time = format!("([01][0-9]|2[0-3]){minutes}");
    let (offset, annotation) = ("[+-][0-9]{2}[0-9:.,]*", r"(\[[^\]]+\])");
    let brief_date = r"([+-]\d\d)?\d{4}-?(0[1-9]|1[0-2])-?[0-3]\d";
    let civil = format!("{date}([Tt ]{time}({offset})?)?{annotation}*");
    vec![
        Parser::new(&["a datetime string", "a date string"], &civil, &[CIVIL, DATE, ZONED], &[STAMP, TIME])
            .briefly(&format!(r"^{brief_date}([Tt \[]|$)"))
            .replacing("partial-date-time"),
        Parser::new(
            &["a time string"],
            &format!("({date}[Tt ]|[Tt])?{time}({offset})?{annotation}*"),
            &[TIME, "10", CIVIL],
            &[STAMP, DATE],
        )
        .replacing("partial-time"),
        Parser::new(
            &["a timestamp string"],
            &format!("{date}[Tt ]{time}([Zz]|{offset}){annotation}*"),
            &[STAMP, ZONED],
            &[CIVIL, DATE],
        )
        .briefly(&format!(r"^{brief_date}[Tt ][\d:.,]+[Zz+-]")),
        Parser::new(
            &["a zoned datetime string"],
            &format!("{date}([Tt ]{time}([Zz]|{offset})?)?{annotation}+"),
            &[ZONED],
            &[STAMP, CIVIL, DATE],
        )
        .briefly(&format!(r"^{brief_date}.*\]$"))
        .replacing("zoned-date-time"),
    ]
}

/// jiff reads ISO 8601, `1h 30m` and `1:30:00`. Only a span has days and longer units.
fn jiff_durations() -> Vec<Parser> {
    let number = "[0-9]+([.,][0-9]{1,9})?";
    let pattern = |iso_date: &str, long_units: &str| {
        let iso = format!("[Pp]{iso_date}");
        let short_units = "h(rs?|ours?)?|m(ins?|inutes?)?|([mnuµ]|milli|micro|nano)?s(ecs?|econds?)?|milli|micro|nano";
        let part = format!(r"{number}\s*({long_units}{short_units}),?\s*");
        let clock = "[0-9]+:[0-9]+:[0-9]+([.,][0-9]{1,9})?";
        format!(r"[+-]?({iso}|(({part})+|({part})*{clock}\s*)(ago)?)")
    };
    let iso_time = format!("[Tt]({number}[HhMmSs])+");
    let long_units = "y(rs?|ears?)?|mo(s|nths?)?|w(ks?|eeks?)?|d(ays?)?|";
    let span = pattern(&format!("(([0-9]+[YyMmWwDd])+({iso_time})?|{iso_time})"), long_units);
    let exact = pattern(&iso_time, "");
    vec![
        // The server's `duration` stays, as it gives CEL the type, and admits all that jiff writes.
        Parser::new(&["a signed duration string"], &exact, &["PT1H", "1h 30m", "1h ago"], &["1d", "P1D", "30"]),
        // Here it would refuse `P1Y`.
        Parser::new(&["a span duration string"], &span, &["PT1H", "P1Y", "1mo 2d ago"], &["30", "1M"])
            .replacing("duration"),
    ]
}

fn humantime() -> Parser {
    let units = "nanos|millis|[num]sec|[nuµm]?s|sec(ond)?s?|m(in(ute)?s?)?|h((ou)?rs?)?|d(ays?)?|w((ee)?ks?)?\
                 |M|months?|y((ea)?rs?)?";
    let pattern = format!(r"(0|\s*([0-9][0-9\s]*(\.\s*[0-9][0-9\s]*)?({units})\s*)+)");
    let refuses = ["30", "-1s", "PT1H", "1mo", "1h ago", "1:30:00", "1H", "off", "infinite"];
    Parser::new(&["a duration"], &pattern, &["1s", "1h 30m", "2M", "5 nanos", "1year"], &refuses)
}

/// A `SystemTime`, which is always in UTC. After a fraction, humantime passes over any offset that starts with `+`.
fn humantime_stamp() -> Parser {
    let time = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]*(Z|\+.{1,5})?|Z.{0,5}|\+00:00)?";
    let pattern = format!("[0-9]{{4}}-{}[T ]{time}", month_and_day("0", "-"));
    Parser::new(&["a timestamp"], &pattern, &[STAMP, CIVIL], &[DATE, "2024-01-15T10:30:00+01:00", "1700000000"])
}

/// kube's `Duration`, which reads a little more than Go does, such as the empty string.
fn go_duration() -> Parser {
    let pattern = r"\+*-*(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))*0?";
    let parser =
        Parser::new(&["a string in Go `time.Duration.String()` format"], pattern, &["1s", "-1.5h30m"], &["1d"]);
    Parser { reads_words: true, ..parser }
}
