//! The argument of `transom forward`.

use std::{net::IpAddr, str::FromStr};

const FORM: &str = "give LOCAL:REMOTE, such as 8080:5173, or one port for both";

/// A port here, and where its connections lead on the machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    /// 0 for any free port.
    pub local: u16,
    /// `None` for `localhost`.
    pub address: Option<IpAddr>,
    pub remote: u16,
}

impl FromStr for Mapping {
    type Err = &'static str;

    /// Also takes `LOCAL:HOST:REMOTE`, as `ssh -L` does.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (local, rest) = text.split_once(':').unwrap_or((text, text));
        let (host, remote) = rest.rsplit_once(':').unwrap_or(("localhost", rest));
        let port = |text: &str| text.trim().parse::<u16>().map_err(|_| FORM);
        let (local, remote, host) = (port(local)?, port(remote)?, host.trim());
        if remote == 0 {
            return Err("the remote port is a number from 1 to 65535");
        }
        let address = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() => Some(address),
            _ if host.eq_ignore_ascii_case("localhost") => None,
            _ => return Err("only the machine's own loopback ports are forwarded"),
        };
        Ok(Self { local, address, remote })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn another_host_or_a_bad_port_is_refused() {
        for text in ["80:example.com:80", "80:10.0.0.1:80", "80:0", "80:65536", "", "a:80", "80:"] {
            assert!(text.parse::<Mapping>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_way_to_write_a_mapping_gives_its_ports(local: u16, remote in 1_u16..) {
            let mapping = |address| Ok(Mapping { local, address, remote });
            prop_assert_eq!(format!(" {local} : {remote} ").parse(), mapping(None));
            prop_assert_eq!(format!("{local}:LocalHost:{remote}").parse(), mapping(None));
            prop_assert_eq!(format!("{local}:[::1]:{remote}").parse(), mapping("::1".parse().ok()));
            let same = Mapping { local: remote, address: None, remote };
            prop_assert_eq!(remote.to_string().parse(), Ok(same));
        }
    }
}
