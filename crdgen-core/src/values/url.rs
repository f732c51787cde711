//! URLs as Go's `net/url` reads them. It follows RFC 3986 loosely, where the `url` crate follows the WHATWG standard
//! and repairs much that Go refuses.

use std::net::Ipv6Addr;

/// The parts of a URL, still escaped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Url<'a> {
    /// Empty in a relative URL. Its case does not matter.
    pub scheme: &'a str,
    /// What stands before the `@`.
    pub user: Option<&'a str>,
    /// With its port.
    pub host: &'a str,
    /// Empty in an opaque URL such as `mailto:a@example.com`.
    pub path: &'a str,
    /// Without the `?`.
    pub query: &'a str,
    /// Without the `#`.
    pub fragment: &'a str,
}

impl<'a> Url<'a> {
    /// Reads any URL, as `url.Parse` does.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = Self::read(text, false)?;
        escapes(fragment).all(|byte| byte.is_some()).then_some(Self { fragment, ..url })
    }

    /// Reads an absolute URL or an absolute path, as `url.ParseRequestURI` does.
    pub fn parse_request(text: &'a str) -> Option<Self> {
        Self::read(text, true)
    }

    fn read(text: &'a str, in_request: bool) -> Option<Self> {
        if text.starts_with(':') || text.bytes().any(|byte| byte.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self { scheme, query, path: rest, ..Self::default() };
        if !rest.starts_with('/') && text != "*" {
            if !scheme.is_empty() {
                return Some(Self { path: "", ..url });
            }
            if in_request || rest.split('/').next().is_some_and(|segment| segment.contains(':')) {
                return None;
            }
        }
        let may_have_host = !scheme.is_empty() || !(in_request || rest.starts_with("///"));
        if may_have_host && let Some(rest) = rest.strip_prefix("//") {
            let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            (url.user, url.host) =
                authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
            url.path = path;
        }
        (url.user.is_none_or(is_user) && is_host(url.host) && escapes(url.path).all(|byte| byte.is_some()))
            .then_some(url)
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && is_alphanumeric_or(text, "+-.")
}

fn is_user(text: &str) -> bool {
    is_alphanumeric_or(text, "-._:~!$&'()*+,;=%@") && escapes(text).all(|byte| byte.is_some())
}

fn is_host(text: &str) -> bool {
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((_, literal)) = text.rsplit_once('[') {
        return literal.rsplit_once(']').is_some_and(|(address, port)| {
            let (address, zone) =
                address.split_once("%25").map_or((address, None), |(address, zone)| (address, Some(zone)));
            address.parse::<Ipv6Addr>().is_ok()
                && zone != Some("")
                && (port.is_empty() || port.strip_prefix(':').is_some_and(is_port))
        });
    }
    text.rsplit_once(':').is_none_or(|(_, port)| is_port(port))
        && text.split(|c: char| !c.is_ascii()).all(|ascii| is_alphanumeric_or(ascii, "-._~!$&'()*+,;=:]<>\"%"))
        && escapes(text).all(|byte| byte.is_some_and(|byte| byte == b'%' || !byte.is_ascii()))
}

fn is_alphanumeric_or(text: &str, marks: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

/// The byte that each `%` stands for, or `None` where two hexadecimal digits do not follow.
fn escapes(text: &str) -> impl Iterator<Item = Option<u8>> {
    let byte = |after: &str| u8::from_str_radix(after.get(..2).filter(|digits| !digits.starts_with('+'))?, 16).ok();
    text.split('%').skip(1).map(byte)
}

#[cfg(test)]
mod tests {
    use super::Url;

    #[test]
    fn splits_a_url() {
        let parts =
            Url { scheme: "https", user: Some("u:p"), host: "[::1]:8", path: "/a b", query: "q", fragment: "f" };
        assert_eq!(Url::parse("https://u:p@[::1]:8/a b?q#f"), Some(parts));
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in
            [":a", "https://a b/", "https://a:x/", "https://a/%zz", "https://[::1", "https://%41/", "1a:b", "a\n"]
        {
            assert_eq!(Url::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_request_is_absolute() {
        assert!(
            ["/a", "*", "mailto:a", "https://a", "a://b[::]:1"].iter().all(|text| Url::parse_request(text).is_some())
        );
        assert!(["", "a/b", "example.com"].iter().all(|text| Url::parse_request(text).is_none()));
    }
}
