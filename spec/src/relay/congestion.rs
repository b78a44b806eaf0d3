//! What a relay says of TCP's congestion control towards phones, in its answer to `/healthz`.

/// The congestion control of a phone's TCP connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Congestion {
    /// Linux's name for it, such as `bbr` or `cubic`.
    pub algorithm: String,
    /// Whether a proxy on the relay's host has that connection. `algorithm` is then the host's default.
    pub is_proxied: bool,
}

impl Congestion {
    /// The header that carries it.
    pub const HEADER: &str = "transom-congestion";

    /// The header's value, such as `bbr` or `cubic; proxy`.
    pub fn encode(&self) -> String {
        format!("{}{}", self.algorithm, if self.is_proxied { "; proxy" } else { "" })
    }

    /// Reads the header's value. Unknown parameters are ignored.
    pub fn decode(value: &str) -> Option<Self> {
        let mut parts = value.split(';').map(str::trim);
        let is_name = |it: &&str| {
            (1..16).contains(&it.len()) && it.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let algorithm = parts.next().filter(is_name)?.into();
        Some(Self { algorithm, is_proxied: parts.any(|parameter| parameter == "proxy") })
    }

    /// Whether it is BBR, of any version.
    pub fn is_bbr(&self) -> bool {
        self.algorithm.starts_with("bbr")
    }

    /// Says which it is, and what that costs, for a person.
    pub fn finding(&self) -> String {
        let whose = if self.is_proxied { "the relay's host" } else { "the relay" };
        let cost =
            if self.is_bbr() { "" } else { ", not BBR, so phones are slower on a lossy link" };
        format!("{whose} sends TCP with {}{cost}", self.algorithm)
    }

    /// How to get BBR, as a sentence for the server's administrator.
    pub fn remedy(&self) -> &'static str {
        if self.is_proxied {
            "On the server, as root: echo net.ipv4.tcp_congestion_control=bbr > /etc/sysctl.d/60-bbr.conf && sysctl --system"
        } else {
            "On the server, outside any container, as root: modprobe tcp_bbr && echo tcp_bbr > /etc/modules-load.d/bbr.conf"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_is_read_as_it_is_written_and_nonsense_says_nothing() {
        for (value, algorithm, is_proxied) in
            [("bbr", "bbr", false), ("cubic; proxy", "cubic", true)]
        {
            let congestion = Congestion { algorithm: algorithm.into(), is_proxied };
            assert_eq!(congestion.encode(), value);
            assert_eq!(Congestion::decode(&format!("{value}; later=1")), Some(congestion));
        }
        for value in ["", "; proxy", "run this command", "a_name_of_sixteen"] {
            assert_eq!(Congestion::decode(value), None);
        }
    }
}
