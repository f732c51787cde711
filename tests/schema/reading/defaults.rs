use std::collections::HashSet;
use std::env::var;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::prelude::*;

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Defaulted")]
struct DefaultedSpec {
    #[serde(default = "uuid::Uuid::new_v4")]
    id: uuid::Uuid,
    #[serde(default = "next")]
    serial: u32,
    #[serde(default = "today")]
    day: chrono::NaiveDate,
    #[serde(default = "expiry")]
    expires: i64,
    #[serde(default = "from_shell")]
    token: String,
    #[serde(default = "settings::image")]
    image: String,
    #[serde(default = "at_build")]
    built: String,
    #[serde(default = "Account::current")]
    account: Account,
    #[serde(default)]
    nested: Nested,
    whole: Option<Whole>,
    variant: Option<Variant>,

    #[serde(default = "release")]
    release: String,
    #[serde(default = "hostname")]
    host: String,
    #[serde(default = "zones")]
    zones: HashSet<String>,
    #[serde(default = "epoch")]
    since: chrono::NaiveDate,
}

fn next() -> u32 {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

fn today() -> chrono::NaiveDate {
    chrono::Utc::now().date_naive()
}

fn expiry() -> i64 {
    i64::from(chrono::Datelike::year(&today())) + 1
}

fn from_shell() -> String {
    var("CRDGEN_TEST_TOKEN").unwrap_or_default()
}

mod settings {
    static REGISTRY: super::LazyLock<String> =
        super::LazyLock::new(|| std::env::var("CRDGEN_TEST_REGISTRY").unwrap_or_else(|_| "example.com".into()));

    pub fn image() -> String {
        format!("{}/app", *REGISTRY)
    }
}

fn at_build() -> String {
    option_env!("CRDGEN_TEST_BUILD").unwrap_or("dev").into()
}

fn release() -> String {
    concat!("app:", env!("CARGO_PKG_VERSION")).into()
}

fn hostname() -> String {
    let env = "localhost";
    env.into()
}

fn zones() -> HashSet<String> {
    ["a", "b", "c", "d"].map(String::from).into()
}

fn epoch() -> chrono::NaiveDate {
    chrono::NaiveDate::default()
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Account(String);

impl Account {
    fn current() -> Self {
        Self::default()
    }
}

impl Default for Account {
    fn default() -> Self {
        Self(from_shell())
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, Default)]
struct Nested {
    owner: Account,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(default)]
struct Whole {
    user: String,
    port: u16,
}

impl Default for Whole {
    fn default() -> Self {
        Self { user: from_shell(), port: 80 }
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
enum Variant {
    Daily {
        #[serde(default = "today")]
        start: chrono::NaiveDate,
    },
}

#[test]
fn a_default_that_is_not_constant_is_left_out() {
    let installed = Installed::of::<Defaulted>();
    let fields = ["id", "serial", "day", "expires", "token", "image", "built", "account", "nested"];
    let nested: [&[&str]; 2] = [&["whole", "user"], &["variant", "Daily", "start"]];
    for path in fields.iter().map(std::slice::from_ref).chain(nested) {
        let field = installed.field(path);
        assert!(field.is_object() && !field.to_string().to_lowercase().contains("default"), "{path:?}: {field}");
    }
    installed.keeps(json!([{}]));
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Built")]
#[serde(default)]
struct BuiltSpec {
    asked: u8,
    twin: u8,
    imported: u8,
    early: u8,
    selected: u8,
    branched: u8,
    typed: Retries,
    debugged: u8,
    plain: u8,
    #[cfg(not(windows))]
    gated: u8,
}

impl Default for BuiltSpec {
    fn default() -> Self {
        Self {
            asked: if cfg!(any(test, feature = "live")) { 1 } else { 5 },
            twin: LIMIT + 1,
            imported: chosen(),
            early: early(),
            selected: selected(),
            branched: BRANCHED,
            typed: Retries::default(),
            debugged: if cfg!(debug_assertions) { 2 } else { 1 },
            plain: 3,
            #[cfg(not(windows))]
            gated: 4,
        }
    }
}

#[cfg(test)]
const LIMIT: u8 = 1;
#[cfg(not(test))]
const LIMIT: u8 = 5;

mod choices {
    pub fn quick() -> u8 {
        1
    }
}
#[cfg(not(test))]
use choices::patient as chosen;
#[cfg(test)]
use choices::quick as chosen;

fn selected() -> u8 {
    cfg_select! { test => 1, _ => 5 }
}

cfg_select! {
    test => { const BRANCHED: u8 = 1; }
    _ => { const BRANCHED: u8 = 5; }
}

fn early() -> u8 {
    #[cfg(test)]
    let seconds = 1;
    #[cfg(not(test))]
    let seconds = 60;
    seconds * 2
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[cfg_attr(not(test), derive(Default))]
struct Retries(u8);

#[cfg(test)]
impl Default for Retries {
    fn default() -> Self {
        Self(1)
    }
}

#[test]
fn a_default_that_tests_have_another_of_is_left_out() {
    let installed = Installed::of::<Built>();
    let defaults =
        ["asked", "twin", "imported", "early", "selected", "branched", "typed", "debugged", "plain", "gated"]
            .map(|name| installed.field(&[name])["default"].clone());
    assert_eq!(json!(defaults), json!([null, null, null, null, null, null, null, 2, 3, 4]));
}

struct Calendar;

static CALENDAR: Calendar = Calendar;

impl Calendar {
    fn this_year(&self) -> i32 {
        chrono::Datelike::year(&chrono::Utc::now())
    }

    fn first_year(&self) -> i32 {
        1970
    }
}

trait Years {
    fn current() -> i32;

    fn next() -> i32 {
        chrono::Datelike::year(&chrono::Utc::now()) + 1
    }
}

impl Years for Calendar {
    fn current() -> i32 {
        CALENDAR.this_year()
    }
}

impl From<Calendar> for i32 {
    fn from(_: Calendar) -> Self {
        chrono::Datelike::year(&chrono::Utc::now())
    }
}

fn current_of<Y: Years>() -> i32 {
    Y::current()
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Called")]
#[serde(default)]
struct CalledSpec {
    on_value: i32,
    qualified: i32,
    generic: i32,
    provided: i32,
    converted: i32,
    from_disk: bool,
    constant: i32,
    #[serde(default = "updated")]
    updated: Span,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Span {
    from: i32,
    until: i32,
}

fn so_far() -> Span {
    Span { from: 0, until: CALENDAR.this_year() }
}

fn updated() -> Span {
    Span { from: 1, ..so_far() }
}

impl Default for CalledSpec {
    fn default() -> Self {
        Self {
            on_value: CALENDAR.this_year(),
            qualified: <Calendar as Years>::current(),
            generic: current_of::<Calendar>(),
            provided: Calendar::next(),
            converted: i32::from(Calendar),
            from_disk: std::path::Path::new("Cargo.toml").exists(),
            constant: CALENDAR.first_year(),
            updated: updated(),
        }
    }
}

#[test]
fn a_default_is_followed_into_methods() {
    let installed = Installed::of::<Called>();
    let defaults = ["on_value", "qualified", "generic", "provided", "converted", "from_disk", "updated", "constant"]
        .map(|name| installed.field(&[name])["default"].clone());
    assert_eq!(json!(defaults), json!([null, null, null, null, null, null, null, 1970]));
}

#[test]
fn a_constant_default_stays() {
    let installed = Installed::of::<Defaulted>();
    assert_eq!(installed.field(&["release"])["default"], release());
    assert_eq!(installed.field(&["host"])["default"], "localhost");
    assert_eq!(installed.field(&["zones"])["default"], json!(["a", "b", "c", "d"]));
    assert_eq!(installed.field(&["since"])["default"], "1970-01-01");
    assert_eq!(installed.field(&["whole", "port"])["default"], 80);
}
