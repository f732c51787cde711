//! Durations and times as Go reads them, which is stricter than the crate in some ways and looser in others.

use chrono::{DateTime, Datelike, FixedOffset, TimeDelta};

use crate::server::formats::is_timestamp;

const SECOND: i128 = 1_000_000_000;

/// Each unit in nanoseconds, with the spellings of `duration()`, and the further ones and the prefix that
/// `format: duration` takes.
const UNITS: [(i128, &[&str], &[&str], &str); 8] = [
    (1, &["ns"], &[], "nano"),
    (1_000, &["us", "µs", "μs"], &[], "micro"),
    (1_000_000, &["ms"], &[], "milli"),
    (SECOND, &["s"], &[], "sec"),
    (60 * SECOND, &["m"], &[], "min"),
    (3_600 * SECOND, &["h"], &["hr"], "hour"),
    (86_400 * SECOND, &[], &["d"], "day"),
    (604_800 * SECOND, &[], &["w", "wk"], "week"),
];

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

/// Go's `time.ParseDuration`: `1h30m`, `-.5s`, `0`.
pub(super) fn duration(text: &str) -> Option<TimeDelta> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(TimeDelta::zero());
    }
    let mut nanos = 0;
    loop {
        let (whole, after) = split_while(rest, |c| c.is_ascii_digit());
        let (fraction, after) =
            after.strip_prefix('.').map_or(("", after), |tail| split_while(tail, |c| c.is_ascii_digit()));
        let (unit, after) = split_while(after, |c| c != '.' && !c.is_ascii_digit());
        let (scale, ..) = UNITS.iter().find(|(_, names, ..)| names.contains(&unit))?;
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = &fraction[..fraction.len().min(18)];
        let [whole, part] = [whole, fraction].map(|digits| format!("0{digits}").parse::<u64>().ok().map(i128::from));
        nanos += whole? * scale + part? * scale / 10_i128.pow(fraction.len() as u32);
        let signed = i64::try_from(if text.starts_with('-') { -nanos } else { nanos }).ok()?;
        if after.is_empty() {
            return Some(TimeDelta::nanoseconds(signed));
        }
        rest = after;
    }
}

/// A string of `format: duration`: Go's form, or counts and units anywhere in it, as in `3 days`.
pub(super) fn worded_duration(text: &str) -> Option<TimeDelta> {
    duration(text).or_else(|| {
        let (mut nanos, mut rest) = (None::<i128>, text);
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let (count, after) = split_while(&rest[start..], |c| c.is_ascii_digit());
            let (unit, after) = split_while(after.trim_ascii_start(), |c| c.is_ascii_alphabetic() || c == 'µ');
            let unit = &*unit.to_lowercase();
            let is_it = |(_, names, more, prefix): &&(_, &[_], &[_], _)| {
                names.contains(&unit) || more.contains(&unit) || unit.starts_with(*prefix as &str)
            };
            if let Some((scale, ..)) = UNITS.iter().find(is_it) {
                nanos = Some(nanos.unwrap_or(0).wrapping_add(i128::from(count.parse::<i64>().ok()?) * scale));
            }
            rest = after;
        }
        // Go's arithmetic wraps around.
        Some(TimeDelta::nanoseconds(nanos? as i64))
    })
}

/// RFC 3339, in the years 1 to 9999.
pub(super) fn timestamp(text: &str) -> Option<DateTime<FixedOffset>> {
    let time = DateTime::parse_from_str(&text.replace(',', "."), "%Y-%m-%dT%H:%M:%S%.f%#z").ok()?;
    (is_timestamp(text) && (1..=9999).contains(&time.to_utc().year())).then_some(time)
}

/// RFC 3339 with no more digits than it needs.
pub(super) fn spell(time: &DateTime<FixedOffset>) -> String {
    let clock = time.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
    let zone = if time.offset().local_minus_utc() == 0 { "Z".to_owned() } else { time.offset().to_string() };
    format!("{}{zone}", clock.trim_end_matches('0').trim_end_matches('.'))
}
