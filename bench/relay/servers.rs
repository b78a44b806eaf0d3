//! The processes that are measured.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::{SocketAddr, TcpListener},
    process::{Child, Command, Stdio},
    time::Duration,
};

use rcgen::{CertifiedKey, KeyPair};
use tempfile::TempDir;
use transom_spec::relay::JoinLink;

/// Linux's unit for a process's CPU time.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Files {
    folder: TempDir,
    pub identity: CertifiedKey<KeyPair>,
}

pub struct Server {
    process: Child,
    pub tcp: SocketAddr,
}

impl Files {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(folder.path().join("cert.pem"), identity.cert.pem()).unwrap();
        fs::write(folder.path().join("key.pem"), identity.signing_key.serialize_pem()).unwrap();
        Self { folder, identity }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        command.env("TRANSOM_RELAY_SECRET", "a secret for the benchmark");
        command
    }
}

impl Server {
    /// With its limits per address lifted, as all the load comes from one.
    pub fn relay(files: &Files) -> (Self, JoinLink) {
        let relay = |arguments: &str| files.command(env!("CARGO_BIN_EXE_transom-relay"), arguments);
        let mut serve = relay(
            "serve --url https://127.0.0.1 --cert cert.pem --key key.pem --log-format json
            --listen 127.0.0.1:0 --quic-listen 127.0.0.1:0
            --connections-per-address 20000 --handshakes-per-minute 1000000",
        );
        let mut process = serve.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let listening = log.find(|line| line.contains("listening")).unwrap();
        std::thread::spawn(|| log.count());
        let listening: serde_json::Value = serde_json::from_str(&listening).unwrap();
        let [tcp, udp]: [SocketAddr; 2] =
            ["tcp", "udp"].map(|it| listening[it].as_str().unwrap().parse().unwrap());
        let link =
            relay(&format!("invite --url https://{tcp} --quic-port {}", udp.port())).output();
        (Self { process, tcp }, String::from_utf8(link.unwrap().stdout).unwrap().parse().unwrap())
    }

    /// One process that ends TLS and passes WebSockets to `upstream`, if nginx is installed.
    pub async fn nginx(files: &Files, upstream: SocketAddr) -> Option<Self> {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let settings = format!(
            "daemon off; master_process off; pid pid; events {{}}
            http {{ access_log off; server {{
                listen {tcp} ssl; ssl_protocols TLSv1.3;
                ssl_certificate cert.pem; ssl_certificate_key key.pem;
                location / {{
                    proxy_pass http://{upstream}; proxy_http_version 1.1; proxy_buffer_size 32k;
                    proxy_buffers 8 32k;
                    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
                }}
            }} }}"
        );
        fs::write(files.folder.path().join("nginx.conf"), settings).unwrap();
        let process = files.command("nginx", "-p . -c nginx.conf -e errors").spawn().ok()?;
        let mut server = Self { process, tcp };
        while tokio::net::TcpStream::connect(tcp).await.is_err() {
            assert!(server.process.try_wait().unwrap().is_none(), "nginx did not start");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Some(server)
    }

    /// In user space and in the kernel, over all its threads.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        let times = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
        times.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_PER_SECOND
    }

    /// The most that has been resident so far.
    pub fn memory_mib(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let kib = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        kib.parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
