//! The parts of a URL, as Go's `net/url` gives them.

use std::collections::BTreeMap;
use std::rc::Rc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::Val;
use super::value::{Key, Map};
use crate::server;

/// What Go escapes when it has to spell a path anew.
const ESCAPED_IN_PATH: &AsciiSet = &{
    let (mut set, mut kept) = (NON_ALPHANUMERIC.union(AsciiSet::EMPTY), b"-_.~$&+,/:;=@".as_slice());
    while let [first, rest @ ..] = kept {
        (set, kept) = (set.remove(*first), rest);
    }
    set
};

#[derive(Debug, PartialEq, Eq)]
pub(in crate::server::cel) struct Url(String);

impl Url {
    pub fn parse(text: &str) -> Option<Self> {
        server::Url::parse_request(text).and(server::Url::parse(text)).map(|_| Self(text.to_owned()))
    }

    pub fn byte_length(&self) -> usize {
        self.0.len()
    }

    /// The result of one of the `get…` functions.
    pub fn part<'v>(&self, function: &str) -> Option<Val<'v>> {
        let url = server::Url::parse(&self.0)?;
        let host = &*percent_decode_str(url.host).decode_utf8_lossy();
        let is_port = |(_, port): &(&str, &str)| port.bytes().all(|byte| byte.is_ascii_digit());
        let (name, port) = host.rsplit_once(':').filter(is_port).unwrap_or((host, ""));
        Some(match function {
            "getScheme" => url.scheme.to_ascii_lowercase().into(),
            "getHost" => host.to_owned().into(),
            "getHostname" => {
                name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name).to_owned().into()
            }
            "getPort" => port.to_owned().into(),
            "getEscapedPath" => escaped(url.path).into(),
            "getQuery" => query(url.query),
            _ => return None,
        })
    }
}

fn escaped(path: &str) -> String {
    if path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@!'()*[]%".contains(&byte)) {
        return path.to_owned();
    }
    percent_encode(&percent_decode_str(path).collect::<Vec<_>>(), ESCAPED_IN_PATH).to_string()
}

fn query<'v>(text: &str) -> Val<'v> {
    let decode = |part: &str| percent_decode_str(&part.replace('+', " ")).decode_utf8_lossy().into_owned();
    let mut values = BTreeMap::<String, Vec<Val<'v>>>::new();
    for pair in text.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        values.entry(decode(key)).or_default().push(decode(value).into());
    }
    let entries =
        values.into_iter().map(|(key, values)| (Key::String(key.as_str().into()), (key.into(), Val::list(values))));
    Val::Map(Map::Built(Rc::new(entries.collect())))
}
