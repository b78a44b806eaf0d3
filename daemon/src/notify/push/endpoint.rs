//! Where a push may go. A browser names the endpoint, which must not be able to make the daemon
//! send requests into its own private network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use transom_spec::{Origin, limits};
use url::{Host, Url};

/// Which endpoints are accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndpointPolicy {
    /// Only https URLs at public addresses.
    Public,
    /// Also a test's own push service, with or without TLS.
    PublicAndLoopback,
}

/// Why an endpoint is not accepted.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadEndpoint {
    #[error("The push endpoint is not a URL of at most {} bytes.", limits::PUSH_ENDPOINT)]
    Malformed,
    #[error("The push endpoint must be an https URL without credentials.")]
    NotHttps,
    #[error("The push endpoint is not at a public address.")]
    NotPublic,
}

impl EndpointPolicy {
    /// Only public endpoints, unless `TRANSOM_PUSH_TO_LOOPBACK` is 1.
    pub fn from_environment() -> Self {
        match std::env::var_os("TRANSOM_PUSH_TO_LOOPBACK") {
            Some(value) if value == "1" => Self::PublicAndLoopback,
            _ => Self::Public,
        }
    }

    /// Parses an endpoint, and checks all that can be checked without resolving its name.
    pub fn parse(self, text: &str) -> Result<Url, BadEndpoint> {
        let url = Url::parse(text).ok().filter(|_| text.len() <= limits::PUSH_ENDPOINT);
        let url = url.ok_or(BadEndpoint::Malformed)?;
        let address = literal_address(&url);
        let scheme_fits = url.scheme() == "https"
            || url.scheme() == "http"
                && address.is_some_and(|address| self.allows_loopback(address));
        if !scheme_fits || !url.username().is_empty() || url.password().is_some() {
            return Err(BadEndpoint::NotHttps);
        }
        self.check(address)?;
        Ok(url)
    }

    /// Checks the addresses of an endpoint's name. Every one must be allowed.
    pub fn check(self, addresses: impl IntoIterator<Item = IpAddr>) -> Result<(), BadEndpoint> {
        let admitted = |address| is_public(address) || self.allows_loopback(address);
        addresses.into_iter().all(admitted).then_some(()).ok_or(BadEndpoint::NotPublic)
    }

    fn allows_loopback(self, address: IpAddr) -> bool {
        self == Self::PublicAndLoopback && address.is_loopback()
    }
}

/// The sender that a push names (VAPID's `sub`): the relay's origin, or a stand-in if the relay's
/// name isn't public, since Apple refuses those.
pub fn subject(relay: &Origin) -> String {
    const WITHOUT_PUBLIC_NAME: &str = "mailto:transom@example.com";
    const PRIVATE_ENDINGS: [&str; 14] = [
        "alt",
        "arpa",
        "corp",
        "example",
        "home",
        "internal",
        "intranet",
        "invalid",
        "lan",
        "local",
        "localdomain",
        "localhost",
        "private",
        "test",
    ];

    let ending = match relay.host() {
        Host::Domain(name) => name.trim_end_matches('.').rsplit_once('.').map(|(_, last)| last),
        Host::Ipv4(_) | Host::Ipv6(_) => None,
    };
    let is_public = relay.is_secure() && ending.is_some_and(|it| !PRIVATE_ENDINGS.contains(&it));
    if is_public { relay.to_string() } else { WITHOUT_PUBLIC_NAME.into() }
}

fn literal_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}

/// By IANA's registries of special-purpose addresses. `IpAddr::is_global` isn't stable yet.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let reserved = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(reserved
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64, which an IPv6-only network puts in front of every IPv4 host.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public_v4((address.to_bits() as u32).into()),
        // Teredo and its neighbours, documentation, and 6to4.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_pass_however_they_are_spelled() {
        let private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 \
            224.0.0.1 255.255.255.255 198.18.0.1 192.0.0.8 2130706433 0x7f.1 [::1] [::] [fe80::1] \
            [fd00::1] [ff02::1] [::ffff:10.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::] [2001:db8::1]";
        for host in private.split(' ') {
            let verdict = EndpointPolicy::Public.parse(&format!("https://{host}/push"));
            assert_eq!(verdict, Err(BadEndpoint::NotPublic), "{host}");
        }
        for host in ["push.example", "8.8.8.8", "[2606:4700::1]", "[64:ff9b::8.8.8.8]"] {
            assert!(
                EndpointPolicy::Public.parse(&format!("https://{host}/push")).is_ok(),
                "{host}"
            );
        }
    }

    #[test]
    fn the_subject_is_the_relay_only_if_its_name_is_public() {
        let subject_at = |origin: &str| subject(&origin.parse().unwrap());
        assert_eq!(subject_at("https://relay.example.com"), "https://relay.example.com");
        for host in ["localhost", "vps", "pi.local", "nas.home.arpa.", "10.0.0.1", "[fd00::1]"] {
            assert!(subject_at(&format!("https://{host}")).starts_with("mailto:"), "{host}");
        }
    }

    #[test]
    fn one_private_address_among_a_names_spoils_it() {
        let addresses = [[8, 8, 8, 8], [10, 0, 0, 1]].map(IpAddr::from);
        assert_eq!(EndpointPolicy::Public.check(addresses), Err(BadEndpoint::NotPublic));
    }

    #[test]
    fn the_setting_for_tests_adds_loopback_and_nothing_else() {
        let policy = EndpointPolicy::PublicAndLoopback;
        assert!(policy.parse("http://127.0.0.1:9/push").is_ok());
        assert_eq!(
            EndpointPolicy::Public.parse("http://127.0.0.1:9/push"),
            Err(BadEndpoint::NotHttps)
        );
        assert_eq!(policy.parse("https://10.0.0.1/push"), Err(BadEndpoint::NotPublic));
        for url in ["http://push.example/", "https://user@push.example/", "file:///etc/passwd"] {
            assert_eq!(policy.parse(url), Err(BadEndpoint::NotHttps), "{url}");
        }
        let long = format!("https://push.example/{}", "x".repeat(limits::PUSH_ENDPOINT));
        assert_eq!(policy.parse(&long), Err(BadEndpoint::Malformed));
    }
}
