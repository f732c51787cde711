use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use crdgen_core::crd::{Crd, KubeVersion};
use crdgen_core::server::Admission;
use serde::de::DeserializeOwned;
use serde_with::base64::{Base64, UrlSafe};
use serde_with::{DefaultOnError, DisplayFromStr, NoneAsEmptyString, PickFirst, serde_as};

use super::prelude::*;

#[serde_as]
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Parsed")]
struct ParsedSpec {
    url: Option<url::Url>,
    uuid: Option<uuid::Uuid>,
    socket: Option<SocketAddr>,
    #[schemars(with = "Option<String>")]
    ip: Option<IpAddr>,
    #[schemars(with = "Option<String>")]
    ipv6: Option<Ipv6Addr>,
    #[schemars(with = "Option<String>")]
    net: Option<ipnet::IpNet>,
    #[schemars(with = "Option<String>")]
    naive_date: Option<chrono::NaiveDate>,
    naive_time: Option<chrono::NaiveTime>,
    naive: Option<chrono::NaiveDateTime>,
    #[schemars(with = "Option<String>")]
    utc: Option<chrono::DateTime<chrono::Utc>>,
    civil: Option<jiff::civil::DateTime>,
    civil_time: Option<jiff::civil::Time>,
    #[schemars(with = "Option<String>")]
    stamp: Option<jiff::Timestamp>,
    zoned: Option<jiff::Zoned>,
    #[schemars(with = "Option<String>")]
    signed: Option<jiff::SignedDuration>,
    span: Option<jiff::Span>,
    #[serde(default, with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    human: Option<Duration>,
    #[serde(default, with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    since: Option<std::time::SystemTime>,
    go: Option<kube::core::Duration>,
    #[schemars(with = "Option<String>")]
    version: Option<semver::Version>,
    #[schemars(with = "Option<String>")]
    range: Option<semver::VersionReq>,
    #[schemars(with = "Option<String>")]
    size: Option<bytesize::ByteSize>,
    #[serde_as(as = "Option<Base64>")]
    base64: Option<Vec<u8>>,
    #[serde_as(as = "Option<Base64<UrlSafe>>")]
    url_safe: Option<Vec<u8>>,
    #[schemars(with = "Option<String>")]
    bytes: Option<k8s_openapi::ByteString>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    port: Option<u16>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    hash: Option<u64>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    skew: Option<i8>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    ratio: Option<f64>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    flag: Option<bool>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    shown_url: Option<url::Url>,
}

/// A field, texts that it reads, and common mistakes.
const CASES: [(&str, &[&str], &[&str]); 31] = [
    (
        "url",
        &[
            "https://a.example#top",
            "postgres://u:p%40@[::1]:5432/a?b",
            "file:///a",
            "mailto:a@b",
            "s3://",
            "http://:p@h/",
        ],
        &[
            "/api",
            "a.example",
            "http://",
            "HTTPS://?a",
            "http://:80/",
            "http://a:80800",
            "http://a b/",
            "http://[::1",
            "://a",
        ],
    ),
    (
        "uuid",
        &["urn:uuid:67e55044-10b1-426f-9247-bb680e5fe0c8", "{67E55044-10b1-426f-9247-bb680e5fe0c8}"],
        &["67e5504410b1-426f-9247-bb680e5fe0c8", "67e55044"],
    ),
    ("socket", &["192.0.2.1:65535", "[fe80::1%1]:080"], &["192.0.2.1", "a.example:80", ":80", "192.0.2.1:65536"]),
    ("ip", &["192.0.2.1", "::ffff:192.0.2.1", "1:2:3:4:5:6:7:8"], &["192.0.2.256", "192.0.2.1/24", "fd00:1"]),
    ("ipv6", &["::", "1::", "1:2:3:4:5:6:192.0.2.1"], &["192.0.2.1", "1::2::3"]),
    ("net", &["10.0.0.0/8", "fd00::/64", "::/0", "::1/128"], &["10.0.0.1", "10.0.0.0/33", "fd00:1/64", "::/129"]),
    ("naive_date", &["2024-02-29", "+12024-1-31"], &["2024-02-30", "2024-13-01", "01/02/2024"]),
    ("naive_time", &["23:59:60", "1:2", "10:30:00.5"], &["24:00:00", "10", "10:60", "10:30pm"]),
    (
        "naive",
        &["2024-12-31T10:30:00.25"],
        &["2024-01-15", "2024-01-15 10:30:00", "2024-01-15T10:30", "2024-01-15T10:30:00Z"],
    ),
    ("utc", &["2024-01-15T10:30:00.5+05:30", "2024-01-15 10:30:00 UTC"], &["2024-01-15T10:30:00", "2024-01-15"]),
    (
        "civil",
        &["2024-01-15", "20240115T1030", "2024-01-15 10:30:00,5+01:00[a/b]"],
        &["2024-01-15T10:30:00Z", "2024-04-31"],
    ),
    ("civil_time", &["10", "T10:30:00.5", "2024-01-15T10:30"], &["25:00", "9:30", "10:30Z"]),
    ("stamp", &["2024-01-15T10:30:00.5Z", "2024-01-15 10-01:00[a/b]"], &["2024-01-15T10:30:00", "2024-01-15"]),
    (
        "zoned",
        &["2024-01-15T10:30:00+01:00[+01:00]", "2024-01-15[-05:00]"],
        &["2024-01-15T10:30:00Z", "2024-01-15T10:30:00+01:00"],
    ),
    ("signed", &["-PT1H30M0.5S", "1h, 30mins ago", "2 hours 1,5 µs", "01:30:00.5"], &["7d", "P1D", "30", "soon"]),
    ("span", &["P1Y2M3W4DT5H", "1y 2mo 3 weeks, 4d 5ms", "1d 01:30:00 ago"], &["30", "P", "1 fortnight", "1H"]),
    ("human", &["1h 30m", "1.5 days2weeks", "0", "3µs 4msec 1M 1yr"], &["30", "-1s", "1H", "PT1H", "1 fortnight"]),
    (
        "since",
        &["2024-01-15T10:30:00Z", "2024-02-29 23:59:60.5", "2024-01-15T10:30:00+00:00"],
        &["yesterday", "2024-01-15"],
    ),
    ("go", &["1h30m", "-1.5s", "0"], &["1d", "30", "1h 30m"]),
    ("version", &["1.2.3", "0.1.0-rc.1+a-b"], &["1.2", "v1.2.3", "01.2.3"]),
    ("range", &[">=1.2, <2", "*", "~1.x", "=1.2.3-a.1+b", "1.*.*"], &["latest", "v1", ">=1 <2", "1 || 2", ""]),
    ("size", &["1.5 GiB", "1024", "2kb", "3 B"], &["lots", "1,5 GB", "1 GiBs", "-1"]),
    ("base64", &["aGVsbG8=", "aGVsbG8", "", "+/+/AA=="], &["-----BEGIN", "hello", "aGVs\nbG8=", "aGVsbG8=\n"]),
    ("url_safe", &["-_-_AA", "aGVsbG8="], &["+/+/"]),
    ("bytes", &["aGVsbG8=", "", "AA=="], &["aGVsbG8", "hello", "AB=="]),
    ("port", &["65535", "+080", "0"], &["65536", "-1", "http", "1.0", ""]),
    ("hash", &["18446744073709551615", "9999999999999999999"], &["18446744073709551616", "0xff"]),
    ("skew", &["-128", "127", "-0"], &["128", "-129"]),
    ("ratio", &["-1.5e3", ".5", "5.", "-Infinity", "nan"], &["1,5", "50%", "."]),
    ("flag", &["true", "false"], &["True", "yes"]),
    ("shown_url", &["https://a.example/"], &["a.example"]),
];

#[test]
fn a_parser_takes_its_texts_and_refuses_the_common_mistakes() {
    let installed = Installed::of::<Parsed>();
    for (field, good, bad) in CASES {
        let specs = |texts: &[&str]| texts.iter().map(|text| json!({field: text})).collect();
        installed.keeps(specs(good)).refuses(specs(bad));
    }
}

/// `text` after a few edits, with characters of its own or others that these parsers give a meaning to.
fn mutated(text: &str, others: &[&str], random: &mut fastrand::Rng) -> String {
    let alphabet: Vec<char> = others.concat().chars().chain(" 0169+-.,:/=TZtzsm[]".chars()).collect();
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=characters.len());
        let end = (start + random.choice([0, 0, 1, 1, 1, 2, 3, 6]).unwrap()).min(characters.len());
        let new = random.bool().then(|| alphabet[random.usize(..alphabet.len())]);
        characters.splice(start..end, new);
    }
    characters.into_iter().collect()
}

/// Texts that the type reads and the server refuses, among mutants of the good ones. `place` makes a field's value.
fn wrongly_refused<Spec: DeserializeOwned>(installed: &Installed, place: fn(&str) -> Value) -> Vec<(&str, String)> {
    let server = Admission::new(Crd::new(&installed.crd), KubeVersion::default());
    let rounds = std::env::var("CRDGEN_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = Vec::new();
    for (field, good, _) in CASES.into_iter().filter(|(field, ..)| installed.field(&[field]).is_object()) {
        let mut known: Vec<String> = good.iter().map(|text| (*text).to_owned()).collect();
        for _ in 0..rounds {
            let text = mutated(&known[random.usize(..known.len())], good, &mut random);
            let spec = json!({field: place(&text)});
            if Spec::deserialize(&spec).is_err() || known.contains(&text) {
                continue;
            }
            if server.create(&installed.resource(&spec)).verdict.is_stored() {
                known.push(text);
            } else if refused.iter().filter(|(other, _)| *other == field).count() < 8 {
                refused.push((field, text));
            }
        }
    }
    refused
}

#[test]
fn a_pattern_refuses_nothing_that_its_parser_reads() {
    assert_eq!(wrongly_refused::<ParsedSpec>(&Installed::of::<Parsed>(), |text| text.into()), []);
}

/// The maps are bounded so that the rules on them all fit one CRD.
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Keyed")]
struct KeyedSpec {
    url: Option<Keys<url::Url>>,
    uuid: Option<Keys<uuid::Uuid>>,
    socket: Option<Keys<SocketAddr>>,
    ip: Option<Keys<IpAddr>>,
    ipv6: Option<Keys<Ipv6Addr>>,
    net: Option<Keys<ipnet::IpNet>>,
    naive_date: Option<Keys<chrono::NaiveDate>>,
    naive_time: Option<Keys<chrono::NaiveTime>>,
    naive: Option<Keys<chrono::NaiveDateTime>>,
    utc: Option<Keys<chrono::DateTime<chrono::Utc>>>,
    civil: Option<Keys<jiff::civil::DateTime>>,
    stamp: Option<Keys<jiff::Timestamp>>,
    zoned: Option<Keys<jiff::Zoned>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Keys<K: Ord>(#[schemars(extend("maxProperties" = 9))] BTreeMap<K, u8>);

#[test]
fn nor_does_the_pattern_for_keys() {
    let installed = Installed::of::<Keyed>();
    assert_eq!(wrongly_refused::<KeyedSpec>(&installed, |text| json!({text: 1})), []);
    for field in installed.field(&[])["properties"].as_object().unwrap().keys() {
        installed.refuses(json!([{field: {"example": 1}}]));
    }
}

#[serde_as]
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Placed")]
struct PlacedSpec {
    list: Option<Vec<url::Url>>,
    by_id: Option<BTreeMap<uuid::Uuid, url::Url>>,
    by_day: Option<BTreeMap<chrono::NaiveDate, u8>>,
    by_address: Option<BTreeMap<IpAddr, u8>>,
    networks: Option<Vec<ipnet::IpNet>>,
    flat: Option<Flat>,
    tagged: Option<Tagged>,
    external: Option<External>,
    short: Option<Short>,
    every: Option<jiff::SignedDuration>,
    #[schemars(regex(pattern = "^https:"))]
    secure: Option<url::Url>,
    #[serde_as(as = "Option<PickFirst<(_, DisplayFromStr)>>")]
    quoted: Option<u8>,

    either: Option<Either>,
    #[serde_as(as = "NoneAsEmptyString")]
    #[serde(default)]
    or_empty: Option<u16>,
    #[serde_as(as = "DefaultOnError")]
    #[serde(default)]
    forgiving: Option<SocketAddr>,
    #[serde_as(as = "Option<DisplayFromStr>")]
    count: Option<Count>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Flat {
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    timeout: Duration,
    #[serde(flatten)]
    inner: Inner,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Inner {
    address: SocketAddr,
    hook: url::Url,
}

#[serde_as]
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(tag = "type")]
enum Tagged {
    Fixed {
        #[serde_as(as = "DisplayFromStr")]
        port: u16,
        at: chrono::NaiveTime,
    },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
enum External {
    Listen(SocketAddr),
    Call { url: url::Url },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(untagged)]
enum Short {
    Address(SocketAddr),
    Port(u16),
    Full { listen: SocketAddr },
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(untagged)]
enum Either {
    Address(SocketAddr),
    Wait(kube::core::Duration),
}

/// A number, or a word that nobody would think of trying.
#[derive(Clone, Debug)]
struct Count(Option<u8>);

impl std::str::FromStr for Count {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "plenty" { Ok(Self(None)) } else { text.parse().map(Some).map(Self) }
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.map_or("plenty".to_owned(), |count| count.to_string()).fmt(out)
    }
}

#[test]
fn a_parser_is_recognised_wherever_it_is() {
    let (id, url, address) = ("67e55044-10b1-426f-9247-bb680e5fe0c8", "https://a.example/", "192.0.2.1:80");
    Installed::of::<Placed>()
        .keeps(json!([
            {"list": [url], "by_id": {id: url}, "by_day": {"2024-01-15": 1}, "by_address": {"::1": 1}},
            {"networks": ["fd00::/64", "10.0.0.0/8"], "every": "PT1H", "secure": url, "quoted": "1"},
            {"flat": {"timeout": "1s", "address": address, "hook": url}, "short": address},
            {"tagged": {"type": "Fixed", "port": "80", "at": "10:30"}, "external": {"Listen": address}},
        ]))
        .refuses(json!([
            {"list": ["/a"]},
            {"by_id": {"a": url}},
            {"by_id": {id: "/a"}},
            {"by_day": {"2024-13-01": 1}},
            {"by_address": {"a.example": 1}},
            {"networks": ["fd00:1/64"]},
            {"every": "7d"},
            {"secure": "https://"},
            {"quoted": "256"},
            {"flat": {"timeout": "1", "address": address, "hook": url}},
            {"flat": {"timeout": "1s", "address": "a:80", "hook": url}},
            {"flat": {"timeout": "1s", "address": address, "hook": "/a"}},
            {"tagged": {"type": "Fixed", "port": "http", "at": "10:30"}},
            {"tagged": {"type": "Fixed", "port": "80", "at": "25:30"}},
            {"external": {"Listen": "a:80"}},
            {"external": {"Call": {"url": "/a"}}},
            {"short": "a:80"},
            {"short": {"listen": "a:80"}},
        ]));
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Plain")]
struct PlainSpec {
    by_flag: Option<BTreeMap<bool, u8>>,
    by_count: Option<BTreeMap<std::num::NonZeroU8, u8>>,
    by_letter: Option<BTreeMap<char, u8>>,
}

#[test]
fn keys_of_the_standard_types_are_checked() {
    Installed::of::<Plain>()
        .keeps(json!([{"by_flag": {"true": 1}, "by_count": {"255": 1}, "by_letter": {"é": 1}}]))
        .refuses(json!([{"by_flag": {"yes": 1}}, {"by_count": {"256": 1}}, {"by_letter": {"ab": 1}}]));
}

#[test]
fn a_reader_that_takes_more_gets_no_pattern() {
    Installed::of::<Placed>().keeps(json!([
        {"either": "192.0.2.1:80"},
        {"either": "1s"},
        {"or_empty": ""},
        {"forgiving": "anything"},
        {"count": "plenty"},
    ]));
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Forwarded")]
struct ForwardedSpec {
    endpoint: Option<Endpoint>,
    #[serde(default, deserialize_with = "from_text", serialize_with = "as_text")]
    #[schemars(with = "String")]
    port: u16,
    #[serde(default, deserialize_with = "or_all", serialize_with = "as_text")]
    #[schemars(with = "String")]
    shard: u16,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[serde(try_from = "String")]
struct Endpoint(url::Url);

impl TryFrom<String> for Endpoint {
    type Error = url::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        url::Url::parse(&text).map(Self)
    }
}

fn from_text<'de, D: Deserializer<'de>>(input: D) -> Result<u16, D::Error> {
    String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
}

fn or_all<'de, D: Deserializer<'de>>(input: D) -> Result<u16, D::Error> {
    let text = String::deserialize(input)?;
    if text == "every" { Ok(0) } else { text.parse().map_err(serde::de::Error::custom) }
}

fn as_text<S: serde::Serializer>(number: &u16, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(number)
}

#[test]
fn a_function_that_only_hands_the_text_on_counts_as_its_parser() {
    Installed::of::<Forwarded>()
        .keeps(json!([{"endpoint": "https://a.example/", "port": "80", "shard": "every"}]))
        .refuses(json!([{"endpoint": "a.example"}, {"port": "65536"}]));
}
