//! Durations, in nanoseconds, and times, as Go reads and writes them.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, TimeDelta, Timelike};

use super::{Failure, Maybe, Val, unreadable};
use crate::values::is_timestamp;

pub(in crate::server::cel) type Timestamp = DateTime<FixedOffset>;

/// From 1970 back to the year 1, which is Go's zero time.
const SECONDS_TO_YEAR_ONE: i64 = -62_135_596_800;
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
pub(super) fn duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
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
            return Some(signed);
        }
        rest = after;
    }
}

/// A string of `format: duration`: Go's form, or counts and units anywhere in it, as in `3 days`.
pub(super) fn worded_duration(text: &str) -> Option<i64> {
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
        Some(nanos? as i64)
    })
}

/// RFC 3339, in the years 1 to 9999.
pub(super) fn timestamp(text: &str) -> Option<Timestamp> {
    let time = DateTime::parse_from_str(&text.replace(',', "."), "%Y-%m-%dT%H:%M:%S%.f%#z").ok()?;
    Some(time).filter(|time| is_timestamp(text) && is_in_range(time))
}

/// A string of `format: date-time`. One that an earlier CRD let in may be empty, or lack its zone.
pub(super) fn date_time(text: &str) -> Option<Timestamp> {
    if text.is_empty() { since_epoch(0) } else { timestamp(text).or_else(|| timestamp(&format!("{text}Z"))) }
}

pub(super) fn since_epoch(seconds: i64) -> Option<Timestamp> {
    Some(DateTime::from_timestamp(seconds, 0)?.fixed_offset()).filter(is_in_range)
}

pub(super) fn shifted(time: Timestamp, nanos: i64) -> Option<Timestamp> {
    time.checked_add_signed(TimeDelta::nanoseconds(nanos)).filter(is_in_range)
}

fn is_in_range(time: &Timestamp) -> bool {
    (1..=9999).contains(&time.to_utc().year())
}

pub(super) fn is_zero(time: Timestamp) -> bool {
    since_epoch(SECONDS_TO_YEAR_ONE) == Some(time)
}

/// RFC 3339 with no more digits than it needs.
pub(super) fn spell(time: &Timestamp) -> String {
    let clock = time.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
    let zone = if time.offset().local_minus_utc() == 0 { "Z".to_owned() } else { time.offset().to_string() };
    format!("{}{zone}", clock.trim_end_matches('0').trim_end_matches('.'))
}

/// In seconds, as `90s`.
pub(super) fn spell_duration(nanos: i64) -> String {
    let second = SECOND as i64;
    format!("{}s", (nanos / second) as f64 + (nanos % second) as f64 / second as f64)
}

/// The whole duration in the unit that a `get…` function names.
pub(super) fn part_of_duration(function: &str, nanos: i64) -> Option<i64> {
    let unit = match function {
        "getHours" => 3_600 * SECOND,
        "getMinutes" => 60 * SECOND,
        "getSeconds" => SECOND,
        "getMilliseconds" => SECOND / 1000,
        _ => return None,
    };
    Some(nanos / unit as i64)
}

/// The result of a `get…` function. Without a zone it reads the time in UTC, whatever offset that was written with.
pub(super) fn part_of_timestamp<'v>(function: &str, time: Timestamp, zone: &[Val<'v>]) -> Maybe<'v> {
    let local = match zone {
        [] => time.naive_utc(),
        [Val::String(zone)] => in_zone(time, zone)?,
        _ => return Ok(None),
    };
    Ok(Some(Val::Int(match function {
        "getFullYear" => local.year().into(),
        "getMonth" => local.month0().into(),
        "getDayOfYear" => local.ordinal0().into(),
        "getDayOfMonth" => local.day0().into(),
        "getDate" => local.day().into(),
        "getDayOfWeek" => local.weekday().num_days_from_sunday().into(),
        "getHours" => local.hour().into(),
        "getMinutes" => local.minute().into(),
        "getSeconds" => local.second().into(),
        "getMilliseconds" => (local.nanosecond() / 1_000_000).into(),
        _ => return Ok(None),
    })))
}

/// `zone` is a name such as `Europe/Paris`, or an offset such as `-08:00`.
fn in_zone(time: Timestamp, zone: &str) -> Result<NaiveDateTime, Failure> {
    let by_offset = |(hours, minutes): (&str, &str)| {
        let (hours, minutes) = (i64::from(hours.parse::<i32>().ok()?), i64::from(minutes.parse::<i32>().ok()?));
        let minutes = hours * 60 + if zone.starts_with('-') { -minutes } else { minutes };
        time.naive_utc().checked_add_signed(TimeDelta::try_minutes(minutes)?)
    };
    let local = match zone.split_once(':') {
        Some(offset) => by_offset(offset),
        None if matches!(zone, "" | "Local") => Some(time.naive_utc()),
        None => zone.parse::<chrono_tz::Tz>().ok().map(|zone| time.with_timezone(&zone).naive_local()),
    };
    local.ok_or_else(|| unreadable(zone, "a time zone"))
}
