//! Starts relays, and joins machines and devices to them.

use std::{collections::HashMap, future::Future, net::SocketAddr, process::Stdio, time::Duration};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpStream,
    process::{Child, Command},
    sync::{mpsc, watch},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, client::IntoClientRequest},
};
use transom::uplink::{Incoming, SigningKey, Uplinks};
use transom_net::{
    frame::{read_frame, write_frame},
    random,
};
use transom_spec::{
    MachineId, limits,
    relay::JoinLink,
    wire::{Transport, UplinkState, UplinkStatus},
};

pub const SECRET: &str = "a secret for the tests alone";
pub const TRANSPORTS: [Transport; 2] = [Transport::Quic, Transport::Ws];

/// Waits for something that should happen, for much longer than it should take.
#[track_caller]
pub fn soon<T>(event: impl Future<Output = T>) -> impl Future<Output = T> {
    let caller = std::panic::Location::caller();
    let timed = tokio::time::timeout(Duration::from_secs(45), event);
    async move { timed.await.unwrap_or_else(|_| panic!("waited in vain at {caller}")) }
}

/// Waits for something that sends no event.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    soon(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    })
    .await;
}

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_transom-relay"));
    command.args(arguments).env_clear().env("TRANSOM_RELAY_SECRET", SECRET).kill_on_drop(true);
    command
}

pub struct Relay {
    pub process: Child,
    pub tcp: SocketAddr,
    pub udp: SocketAddr,
    metrics: SocketAddr,
    pub log: watch::Receiver<Vec<Value>>,
}

impl Relay {
    /// Plain HTTP on free ports of loopback.
    pub async fn start(flags: &[&str]) -> Self {
        Self::run(Self::serve("http://localhost", "127.0.0.1:0").arg("--behind-proxy").args(flags))
            .await
    }

    pub fn serve(url: &str, listen: &str) -> Command {
        let mut command = command(&["serve", "--url", url, "--listen", listen]);
        command.env("TRANSOM_RELAY_QUIC_LISTEN", "127.0.0.1:0");
        command
    }

    pub async fn run(command: &mut Command) -> Self {
        command.args(["--log-format", "json", "--metrics-listen", "127.0.0.1:0"]);
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let (logged, log) = watch::channel(Vec::new());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                eprintln!("relay: {line}");
                logged.send_modify(|log| log.push(serde_json::from_str(&line).unwrap()));
            }
        });
        let address = |entry: &Value, key| entry[key].as_str().unwrap().parse().unwrap();
        let listening = logged_times(&log, "listening", 1).await;
        let metrics = address(&logged_times(&log, "serving metrics", 1).await, "address");
        Self {
            process,
            tcp: address(&listening, "tcp"),
            udp: address(&listening, "udp"),
            metrics,
            log,
        }
    }

    /// The `times`th line of the log that has this message.
    pub async fn logged(&self, message: &str, times: usize) -> Value {
        logged_times(&self.log, message, times).await
    }

    pub async fn link(&self) -> JoinLink {
        let (url, port) = (format!("http://{}", self.tcp), self.udp.port().to_string());
        let output = command(&["invite", "--url", &url, "--quic-port", &port]).output().await;
        String::from_utf8(output.unwrap().stdout).unwrap().parse().unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id().unwrap() as i32), signal).unwrap();
    }

    pub async fn metric(&self, name: &str) -> u64 {
        let (_, _, body) = request(self.metrics, "GET /metrics", &[], "").await;
        let text = String::from_utf8(body.to_vec()).unwrap();
        let prefix = format!("transom_relay_{name} ");
        text.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
    }

    pub async fn machine(&self, transport: Transport) -> Machine {
        let machine = Machine::dial(self.link().await, new_key(), Some(transport));
        machine.reaches(UplinkState::Connected).await;
        machine
    }

    pub async fn device(&self, machine: MachineId) -> Device {
        self.device_at(machine, "192.0.2.1").await
    }

    /// A device for which the proxy gives this `X-Forwarded-For`.
    pub async fn device_at(&self, machine: MachineId, forwarded: &str) -> Device {
        let mut request =
            format!("ws://localhost/channel/{machine}").into_client_request().unwrap();
        request.headers_mut().insert("x-forwarded-for", forwarded.parse().unwrap());
        // As an app on a static host sends it.
        request.headers_mut().insert("origin", "https://you.example.net".parse().unwrap());
        let socket = TcpStream::connect(self.tcp).await.unwrap();
        Device(soon(tokio_tungstenite::client_async(request, socket)).await.unwrap().0)
    }

    /// Both ends of a new channel.
    pub async fn channel(&self, machine: &mut Machine) -> (Device, Stream) {
        (self.device(machine.id).await, machine.accept().await)
    }
}

async fn logged_times(log: &watch::Receiver<Vec<Value>>, message: &str, times: usize) -> Value {
    let find =
        |log: &[Value]| log.iter().filter(|it| it["message"] == message).nth(times - 1).cloned();
    let mut log = log.clone();
    let log = soon(log.wait_for(|log| find(log).is_some())).await.expect("the relay has exited");
    find(&log).unwrap()
}

pub fn new_key() -> SigningKey {
    SigningKey::from_seed(&random())
}

pub struct Machine {
    pub id: MachineId,
    pub uplinks: Uplinks,
    incoming: mpsc::Receiver<Incoming>,
}

impl Machine {
    pub fn dial(link: JoinLink, key: SigningKey, only: Option<Transport>) -> Self {
        let (sender, incoming) = mpsc::channel(16);
        Self {
            id: key.machine_id(),
            uplinks: Uplinks::start_with(link, key, sender, only).unwrap(),
            incoming,
        }
    }

    pub async fn reaches(&self, state: UplinkState) -> UplinkStatus {
        self.shows(|uplink| uplink.state == state).await
    }

    pub async fn shows(&self, wanted: impl Fn(&UplinkStatus) -> bool) -> UplinkStatus {
        soon(self.uplinks.status().wait_for(|all| wanted(&all[0]))).await.unwrap()[0].clone()
    }

    pub async fn accept(&mut self) -> Stream {
        Stream(soon(self.incoming.recv()).await.unwrap())
    }
}

/// The daemon's end of a channel.
pub struct Stream(pub Incoming);

impl Stream {
    pub async fn send(&mut self, frame: &[u8]) {
        soon(write_frame(&mut self.0.writer, frame)).await.unwrap();
    }

    pub async fn next(&mut self) -> Option<Bytes> {
        soon(read_frame(&mut self.0.reader, 2 * limits::FRAME)).await.ok()
    }
}

pub struct Device(pub WebSocketStream<TcpStream>);

impl Device {
    pub async fn send(&mut self, frame: &[u8]) {
        soon(self.0.send(Message::Binary(frame.to_vec().into()))).await.unwrap();
    }

    /// A frame, or else the close code, which is 1006 if there was none.
    pub async fn next(&mut self) -> Result<Bytes, u16> {
        loop {
            match soon(self.0.next()).await {
                Some(Ok(Message::Binary(frame))) => return Ok(frame),
                Some(Ok(Message::Close(Some(close)))) => return Err(close.code.into()),
                Some(Ok(Message::Ping(_))) => {}
                _ => return Err(1006),
            }
        }
    }
}

/// Checks that a frame gets through each way.
pub async fn assert_works((device, stream): &mut (Device, Stream)) {
    device.send(b"up").await;
    assert_eq!(stream.next().await.unwrap(), "up");
    stream.send(b"down").await;
    assert_eq!(device.next().await.unwrap(), "down");
}

/// `line` is a method and a path.
pub async fn request(
    to: SocketAddr,
    line: &str,
    headers: &[(&str, &str)],
    body: impl Into<Bytes>,
) -> (u16, HashMap<String, String>, Bytes) {
    let socket = TokioIo::new(TcpStream::connect(to).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let (method, path) = line.split_once(' ').unwrap();
    let mut request = hyper::Request::builder().method(method).uri(path);
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let answer = soon(sender.send_request(request.body(Full::new(body.into())).unwrap())).await;
    let (head, body) = answer.unwrap().into_parts();
    let headers = head.headers.iter().map(|(k, v)| (k.to_string(), v.to_str().unwrap().into()));
    (head.status.as_u16(), headers.collect(), body.collect().await.unwrap().to_bytes())
}

/// Bytes in which any loss, repeat or swap shows.
pub fn pattern(length: usize) -> Vec<u8> {
    (0u32..).flat_map(u32::to_le_bytes).take(length).collect()
}
