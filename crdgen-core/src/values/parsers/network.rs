//! Addresses, networks and URLs.

use super::numbers::up_to;
use super::{Parser, any_case};
use crate::crd::StringFormat;

const V4: &str = "192.0.2.1";
const V6: &str = "2001:db8::1";

/// Four numbers without leading zeros, which the server's `ipv4` allows and Rust does not.
pub fn ipv4_pattern() -> String {
    let octet = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    format!(r"{octet}(\.{octet}){{3}}")
}

pub fn parsers() -> Vec<Parser> {
    let (v4, port) = (ipv4_pattern(), up_to("65535"));
    // It has a `::` or six colons. The groups are not counted further.
    let group = "[0-9A-Fa-f]{1,4}";
    let last = format!(r"({group}|[0-9]{{1,3}}(\.[0-9]{{1,3}}){{3}})");
    let v6 = format!("(({group}:){{6,7}}{last}|(({group}:)+|:):(({group}:)*{last})?)");
    let bracketed = r"\[[0-9a-fA-F:.]+(%[0-9]+)?\]";
    let (socket4, socket6) = ("192.0.2.1:80", "[2001:db8::1]:80");
    let (net4, net6) = ("192.0.2.0/24", "2001:db8::/64");
    let v4_net = format!("{v4}/(3[0-2]|[0-2]?[0-9])");
    let v6_net = format!("{v6}/(12[0-8]|1[01][0-9]|0?[0-9]{{1,2}})");
    let (brief4, brief6) = (r"((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.?\b){4}", r"[\da-f:]*:[\da-f:.]+");
    let brief_network = format!(r"(?i)^([\d.]{{7,15}}/[0-3]?\d|{brief6}/\d{{1,3}})$");
    let network = |parser: Parser| Parser { format: Some(StringFormat::Cidr), ..parser.briefly(&brief_network) };
    let socket = |parser: Parser| parser.briefly(r"(?i)^([\d.]{7,15}|\[[\da-f:.%]+\]):\d+$");
    vec![
        Parser::new(&["IP address"], &format!("({v4}|{v6})"), &[V4, V6], &[net4, socket4, "a.example"])
            .briefly(&format!("(?i)^({brief4}|{brief6})$")),
        Parser::new(&["IPv4 address"], &v4, &[V4], &[V6, net4, socket4, "a.example"]).briefly(&format!("^{brief4}$")),
        Parser::new(&["IPv6 address"], &v6, &[V6], &[V4, net6, socket6]).briefly(&format!("(?i)^{brief6}$")),
        socket(Parser::new(
            &["socket address"],
            &format!("({v4}|{bracketed}):{port}"),
            &[socket4, socket6],
            &[V4, "a:80"],
        )),
        socket(Parser::new(&["IPv4 socket address"], &format!("{v4}:{port}"), &[socket4], &[socket6, V4, "a:80"])),
        socket(Parser::new(&["IPv6 socket address"], &format!("{bracketed}:{port}"), &[socket6], &[socket4, V6])),
        network(Parser::new(&["IPv4 or IPv6 network address"], &format!("({v4_net}|{v6_net})"), &[net4, net6], &[V4])),
        network(Parser::new(&["IPv4 network address"], &v4_net, &[net4], &[net6, V4])),
        network(Parser::new(&["IPv6 network address"], &v6_net, &[net6], &[net4, V6])),
        url(&port),
    ]
}

/// The server's `uri` admits `/path`, and refuses `https://example.com#top`.
fn url(port: &str) -> Parser {
    let host = r"(\[[0-9A-Fa-f:.]+\]|[^ /?#:<>@\[\]\\^]*)";
    let authority = format!(r"([^/?#]*@)?{host}(:({port})?)?([/?#\\]|\s*$)");
    let web = format!("({}[Ss]?|{}[Ss]?|{})", any_case("http"), any_case("ws"), any_case("ftp"));
    let reads = ["https://example.com/", "s3://bucket", "mailto:a@example.com"];
    let refuses = ["example.com", "/path", "http://", "http://example.com:65536"];
    Parser {
        pattern: format!(r"^\s*[A-Za-z][A-Za-z0-9+.-]*:(//{authority}|/?([^/]|$))"),
        brief: Some(r"^\s*[A-Za-z][A-Za-z0-9+.-]*:".to_owned()),
        // These schemes need a host.
        excluded: Some(format!(r"^\s*{web}:/*(:[0-9]*)?([?#]|\s*$)|^\s*{web}:/*:[0-9]*/")),
        ..Parser::new(&["a string representing an URL"], "", &reads, &refuses).replacing("uri")
    }
}
