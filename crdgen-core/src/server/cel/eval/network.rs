//! IP addresses and CIDRs, as Go's `netip` has them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Failure, Maybe, Val, unreadable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::server::cel) struct Cidr {
    /// It keeps the bits past the prefix.
    pub address: IpAddr,
    pub length: u8,
}

impl Cidr {
    fn parse(text: &str) -> Option<Self> {
        let (address, digits) = text.rsplit_once('/')?;
        let (address, length) = (parse_address(address)?, digits.parse::<u8>().ok()?);
        let bits = if address.is_ipv4() { 32 } else { 128 };
        (length <= bits && length.to_string() == digits).then_some(Self { address, length })
    }

    /// The part of `address` that this prefix's length covers.
    fn mask(self, address: IpAddr) -> IpAddr {
        let length = u32::from(self.length);
        match address {
            IpAddr::V4(v4) => Ipv4Addr::from_bits(v4.to_bits() & !u32::MAX.unbounded_shr(length)).into(),
            IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() & !u128::MAX.unbounded_shr(length)).into(),
        }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }

    fn covers(self, other: Self) -> bool {
        self.length <= other.length && self.contains(other.address)
    }
}

/// The server takes no zone, and no IPv4 address in IPv6 form.
fn parse_address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn address(text: &str) -> Result<IpAddr, Failure> {
    parse_address(text).ok_or_else(|| unreadable(text, "an IP address"))
}

fn cidr(text: &str) -> Result<Cidr, Failure> {
    Cidr::parse(text).ok_or_else(|| unreadable(text, "a CIDR"))
}

/// The functions that take a text.
pub(super) fn parse<'v>(name: &str, text: &str) -> Maybe<'v> {
    Ok(Some(match name {
        "isIP" => parse_address(text).is_some().into(),
        "isCIDR" => Cidr::parse(text).is_some().into(),
        "ip" => Val::Ip(address(text)?),
        "cidr" => Val::Cidr(cidr(text)?),
        "ip.isCanonical" => (address(text)?.to_string() == text).into(),
        _ => return Ok(None),
    }))
}

pub(super) fn on_address<'v>(name: &str, address: IpAddr) -> Option<Val<'v>> {
    let (is_link_local_unicast, is_link_local_multicast) = match address {
        IpAddr::V4(v4) => (v4.is_link_local(), matches!(v4.octets(), [224, 0, 0, _])),
        IpAddr::V6(v6) => (v6.is_unicast_link_local(), v6.segments()[0] & 0xff0f == 0xff02),
    };
    Some(match name {
        "family" => Val::Int(if address.is_ipv4() { 4 } else { 6 }),
        "isUnspecified" => address.is_unspecified().into(),
        "isLoopback" => address.is_loopback().into(),
        "isLinkLocalMulticast" => is_link_local_multicast.into(),
        "isLinkLocalUnicast" => is_link_local_unicast.into(),
        "isGlobalUnicast" => {
            let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
            (!is_special && !is_link_local_unicast && address != Ipv4Addr::BROADCAST).into()
        }
        _ => return None,
    })
}

pub(super) fn on_cidr<'v>(name: &str, range: Cidr, rest: &[Val<'v>]) -> Maybe<'v> {
    Ok(Some(match (name, rest) {
        ("ip", []) => Val::Ip(range.address),
        ("prefixLength", []) => Val::Int(range.length.into()),
        ("masked", []) => Val::Cidr(Cidr { address: range.mask(range.address), ..range }),
        ("containsIP", [Val::Ip(other)]) => range.contains(*other).into(),
        ("containsIP", [Val::String(text)]) => range.contains(address(text)?).into(),
        ("containsCIDR", [Val::Cidr(other)]) => range.covers(*other).into(),
        ("containsCIDR", [Val::String(text)]) => range.covers(cidr(text)?).into(),
        _ => return Ok(None),
    }))
}
