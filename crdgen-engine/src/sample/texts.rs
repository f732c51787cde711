//! Strings of the kinds that people put in resources.

use crdgen_core::crd::StringFormat;

/// The string that is used where any will do.
pub const PLAIN: &str = "example";

/// A string that nearly every parser and check refuses.
pub const ODD: &str = " -Zé/..:,?_@=\n";

/// Names, numbers, durations, sizes, versions, addresses, times and other common syntaxes, with near misses of them.
#[rustfmt::skip]
pub const COMMON: &[&str] = &[
    "a", "b", "A", "Example", "EXAMPLE", "my-name", "my_name", "a.b", "a/b", "a:b", "a=b", "a,b", "a b", "a@b", "-a", "é",
    "30", "0", "1", "-1", "01", "1.5", "1e3", "0x1f", "0644", "65536", "4294967296", "50%", "80-90", "80/TCP", "true",
    "30s", "5m", "1h", "1h30m", "1h 30m", "1.5s", "500ms", "-1s", "7d", "2w", "3 days", "PT30S", "P1D",
    "1Gi", "100m", "1G", "1GB", "1 GiB", "10KB",
    "1.2.3", "v1.2.3", "v1", "1.2", "1.2.3-rc.1", "^1.2", ">=1.2, <2", "*", "latest",
    "example.com", "*.example.com", "example.com:443", "example.com/v1", "registry.example.com/app:1.2", "app:1.2",
    "https://example.com/", "https://example.com", "http://", "http://example.com:80800", "s3://bucket/key",
    "user@example.com", "/", "/a/b", "./a", "../a", ".spec.name", "$.a",
    "192.0.2.1", "192.0.2.0/24", "192.0.2.1:80", "2001:db8::1", "2001:db8::/32", "[2001:db8::1]:80", "02:00:5e:10:00:01",
    "2030-01-02T03:04:05Z", "2030-01-02T03:04:05", "2030-01-02", "03:04:05", "03:04", "Mon", "UTC", "Europe/Paris",
    "0 0 * * *", "0 0 0 * * *", "@daily",
    "123e4567-e89b-42d3-a456-426614174000", "aGVsbG8=", "aGVsbG8", "deadbeef", "#ff8800", "{}", "[", "(", "info", "GET",
    "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef", "",
];

/// Strings that the server takes for `format`: the usual spelling first, then those that some parsers refuse.
pub fn of_format(format: StringFormat) -> &'static [&'static str] {
    match format {
        StringFormat::BsonObjectId => &["507f1f77bcf86cd799439011"],
        StringFormat::Byte => &["aGVsbG8=", "YQ==", "+/+/"],
        StringFormat::Cidr => &["192.0.2.0/24", "2001:db8::/32", "192.0.2.1/24", "0.0.0.0/0", "192.0.02.0/24"],
        StringFormat::CreditCard => &["4111111111111111", "4111 1111 1111 1111"],
        StringFormat::Date => &["2030-01-02", "2031-01-02", "2028-02-29", "1969-12-31"],
        StringFormat::DateTime => &[
            "2030-01-02T03:04:05Z",
            "2031-01-02T03:04:05Z",
            "2030-01-02T03:04:05.123456789Z",
            "2030-01-02T03:04:05+05:30",
            "1969-12-31T23:59:59Z",
            "2030-01-02t03:04:05z",
            "2030-01-02T03:04:05+99:99",
            "2030-01-02T03:04:05x1Z",
        ],
        StringFormat::Duration => &["30s", "5m", "1h", "1.5s", "1h30m", "500ms", "0", "-1s", "7d", "2w", "3 days"],
        StringFormat::Email => &["user@example.com", "user@localhost", "A User <user@example.com>"],
        StringFormat::HexColor => &["#ff8800", "#f80", "FF8800"],
        StringFormat::Hostname => &["example.com", "localhost", "Example.COM", "é.example"],
        StringFormat::Ipv4 => &["192.0.2.1", "0.0.0.0", "192.0.02.1", "::ffff:192.0.2.1"],
        StringFormat::Ipv6 => &["2001:db8::1", "::", "::ffff:192.0.2.1"],
        StringFormat::Isbn => &["9780306406157", "0306406152"],
        StringFormat::Isbn10 => &["0306406152", "0-306-40615-2"],
        StringFormat::Isbn13 => &["9780306406157", "978-0-306-40615-7"],
        StringFormat::LongName => &[PLAIN, "example.com", "0"],
        StringFormat::ShortName => &[PLAIN, "my-name", "0"],
        StringFormat::Mac => &["02:00:5e:10:00:01", "02-00-5E-10-00-01", "0200.5e10.0001", "02:00:5e:10:00:00:00:01"],
        StringFormat::Password => &[PLAIN],
        StringFormat::RgbColor => &["rgb(255,136,0)", "rgb( 0, 0, 0 )"],
        StringFormat::Ssn => &["000-00-0000", "000 00 0000"],
        StringFormat::Uri => {
            &["https://example.com/", "s3://bucket/key", "/a/b", "http://", "http://example.com:80800"]
        }
        StringFormat::Uuid | StringFormat::Uuid4 => &[
            "123e4567-e89b-42d3-a456-426614174000",
            "123E4567-E89B-42D3-A456-426614174001",
            "123e4567e89b42d3a456426614174002",
            "123e4567-e89b42d3a456426614174003",
        ],
        StringFormat::Uuid3 => &["123e4567-e89b-32d3-a456-426614174000"],
        StringFormat::Uuid5 => &["123e4567-e89b-52d3-a456-426614174000"],
    }
}
