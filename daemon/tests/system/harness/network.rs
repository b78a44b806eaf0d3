//! A small internet of network namespaces, from which no packet can leave.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::Arc,
};

use tempfile::NamedTempFile;

use super::{Computer, Relay, stdout_of};

/// A router, to which each host has a link of its own.
pub struct Internet(pub Host);

/// A network namespace with its own `/etc/hosts`. It ends with the test, even with a killed one.
#[derive(Clone)]
pub struct Host(Arc<Namespace>);

/// A host at 192.168.1.2, behind a router that masquerades and lets nothing in.
pub struct Nat {
    pub router: Host,
    pub inside: Host,
}

struct Namespace {
    process: Child,
    hosts: NamedTempFile,
}

/// Whether a command works here. If not, a test is skipped and says so, except in CI.
pub fn is_available(command: &[&str]) -> bool {
    let works =
        Command::new(command[0]).args(&command[1..]).output().is_ok_and(|it| it.status.success());
    if !works {
        skip(&format!("`{}` does not work here", command.join(" ")));
    }
    works
}

/// Says that the running test is skipped. In CI, fails it instead.
pub fn skip(reason: &str) {
    assert!(std::env::var("CI").is_err(), "{reason}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Not `eprintln`, whose output is shown only for a test that fails.
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}

impl Internet {
    /// `None` where namespaces can't be made, which takes Linux, root, iproute2 and nftables.
    pub fn new() -> Option<Self> {
        let probe = "ip link add type veth && nft list ruleset";
        is_available(&["unshare", "--net", "--mount", "sh", "-c", probe]).then(|| {
            let router = Host::new();
            router.sh(
                "echo 1 | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/all/forwarding",
            );
            Self(router)
        })
    }

    /// A host at 198.18.N.2 and 2001:db8:N::2.
    pub fn host(&self, n: u8) -> Host {
        let host = self.0.attach(&format!("link{n}"), &format!("198.18.{n}"));
        self.0.sh(&format!("ip address add 2001:db8:{n}::1/64 dev link{n}"));
        host.sh(&format!(
            "ip address add 2001:db8:{n}::2/64 dev eth0; ip route add default via 2001:db8:{n}::1"
        ));
        host
    }

    /// The router is host N.
    pub fn nat(&self, n: u8) -> Nat {
        let router = self.host(n);
        let inside = router.attach("lan", "192.168.1");
        router.sh("echo 1 > /proc/sys/net/ipv4/ip_forward
            nft -f - <<END
            table ip nat {
                chain out { type nat hook postrouting priority 100; oifname eth0 masquerade random; }
                chain in { type filter hook input priority 0; iifname eth0 drop; }
                chain through {
                    type filter hook forward priority 0; policy drop;
                    iifname lan accept; ct state established,related accept;
                }
            }\nEND");
        Nat { router, inside }
    }
}

impl Host {
    fn new() -> Self {
        let mut hosts = NamedTempFile::new().unwrap();
        hosts.write_all(b"127.0.0.1 localhost\n").unwrap();
        let script = "mount --bind \"$0\" /etc/hosts && ip link set lo up &&
            echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad && echo ready && exec cat";
        Self::unshare(&["--net", "--mount"], script, hosts)
    }

    /// On the test's own network, with mounts that nothing else sees.
    pub fn with_own_mounts() -> Self {
        Self::unshare(&["--mount"], "echo ready && exec cat", NamedTempFile::new().unwrap())
    }

    fn unshare(namespaces: &[&str], script: &str, hosts: NamedTempFile) -> Self {
        let mut unshare = Command::new("unshare");
        unshare.args(namespaces).args(["sh", "-c", script]).arg(hosts.path());
        let mut process = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(process.stdout.take().unwrap()).lines().next();
        assert_eq!(said.unwrap().unwrap(), "ready");
        Self(Arc::new(Namespace { process, hosts }))
    }

    /// A new host at `SUBNET.2`, for which this one is the gateway.
    fn attach(&self, link: &str, subnet: &str) -> Self {
        let host = Self::new();
        self.sh(&format!(
            "ip link add {link} type veth peer name eth0 netns {}
            ip address add {subnet}.1/24 dev {link}; ip link set {link} up",
            host.0.process.id()
        ));
        host.sh(&format!(
            "ip address add {subnet}.2/24 dev eth0; ip link set eth0 up; ip route add default via {subnet}.1"
        ));
        host
    }

    pub fn command_in(&self, directory: &Path, program: &Path) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--net", "--mount", "--target", &self.0.process.id().to_string()]);
        command.args(["env", "--chdir"]).arg(directory).arg(program);
        command
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut command = self.command_in("/".as_ref(), "sh".as_ref());
        stdout_of(command.args(["-ec", script]).output().unwrap())
    }

    /// Drops whatever this router would forward that matches an nftables expression.
    pub fn block(&self, matching: &str) {
        self.sh(&format!(
            "nft 'add table inet block
            add chain inet block wall {{ type filter hook forward priority -1; }}
            add rule inet block wall {matching} drop'"
        ));
    }

    pub fn unblock(&self) {
        self.sh("nft delete table inet block");
    }

    /// Gives the relay's name these addresses. Questions to DNS are refused at once.
    pub fn resolve_relay_to(&self, addresses: &[&str]) {
        let lines: Vec<_> = addresses.iter().map(|it| format!("{it} {}\n", Relay::NAME)).collect();
        std::fs::write(&self.0.hosts, lines.concat()).unwrap();
        self.sh("nft 'add table inet dns
            add chain inet dns out { type filter hook output priority 0; }
            add rule inet dns out udp dport 53 drop'");
    }

    /// With nothing running, and the relay's certificate among its roots.
    pub fn computer(&self, relay: &Relay) -> Computer {
        let mut computer = Computer::trusting(relay);
        computer.host = Some(self.clone());
        computer
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
