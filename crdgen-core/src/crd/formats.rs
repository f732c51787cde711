//! The values of `format` that the server knows for strings. `server` has what each admits.

/// Declares [`StringFormat`] from rows of `Variant = "name"`.
macro_rules! formats {
    ($($variant:ident = $name:literal,)*) => {
        /// A string format that some version of the server checks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum StringFormat {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl StringFormat {
            /// Every format, sorted by name.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its usual spelling.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

formats! {
    BsonObjectId = "bsonobjectid",
    Byte = "byte",
    Cidr = "cidr",
    CreditCard = "creditcard",
    Date = "date",
    DateTime = "date-time",
    Duration = "duration",
    Email = "email",
    HexColor = "hexcolor",
    Hostname = "hostname",
    Ipv4 = "ipv4",
    Ipv6 = "ipv6",
    Isbn = "isbn",
    Isbn10 = "isbn10",
    Isbn13 = "isbn13",
    LongName = "k8s-long-name",
    ShortName = "k8s-short-name",
    Mac = "mac",
    Password = "password",
    RgbColor = "rgbcolor",
    Ssn = "ssn",
    Uri = "uri",
    Uuid = "uuid",
    Uuid3 = "uuid3",
    Uuid4 = "uuid4",
    Uuid5 = "uuid5",
}

impl StringFormat {
    /// The format of that name. The server ignores dashes in it.
    pub fn named(name: &str) -> Option<Self> {
        fn undashed(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|&byte| byte != b'-')
        }
        Self::ALL.iter().copied().find(|format| undashed(format.name()).eq(undashed(name)))
    }
}
