//! The relay's memory, throughput and added latency, on Linux, beside nginx as a plain WebSocket proxy.
//!
//! `cargo bench --workspace --bench load [-- speed|daemons|channels]`
#![allow(clippy::print_stdout, reason = "a tool for developers")]
#![allow(clippy::unwrap_used)]

mod ends;
mod servers;

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt, future::join_all, stream};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use ends::{Device, FLOOD, Machine, Target};
use servers::{Files, Server};

const KEYS: usize = 5000;
const FLOOD_TIME: Duration = Duration::from_secs(5);
const FLOOD_CHANNELS: usize = 4;
const CHANNELS_PER_MACHINE: usize = 100;

#[tokio::main]
async fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|it| it == "--bench") {
        return;
    }
    let wanted = |part: &str| arguments.len() == 1 || arguments.iter().any(|it| it == part);
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, most, most).unwrap();
    print!("load average before: {}", std::fs::read_to_string("/proc/loadavg").unwrap());
    let files = Files::new();
    if wanted("speed") {
        speed(&files).await;
    }
    if wanted("daemons") {
        idle_daemons(&files).await;
    }
    if wanted("channels") {
        open_channels(&files).await;
    }
}

async fn speed(files: &Files) {
    println!(
        "\n{:<8} {:>12} {:>12} {:>8} {:>20}",
        "through", "key p50, ms", "key p99, ms", "MB/s", "MB per CPU second"
    );
    let direct = Target::new(files, ends::listen(Some(files)).await, "/".into());
    measure("nothing", &direct, None).await;
    if let Some(nginx) = Server::nginx(files, ends::listen(None).await).await {
        measure("nginx", &Target::new(files, nginx.tcp, "/".into()), Some(&nginx)).await;
    }
    let (relay, link) = Server::relay(files);
    let machine = Machine::join(&link).await;
    measure("relay", &Target::new(files, relay.tcp, machine.path()), Some(&relay)).await;
}

async fn measure(name: &str, target: &Target, server: Option<&Server>) {
    let mut device = target.open().await;
    let mut times = Vec::new();
    for _ in 0..KEYS {
        times.push(round_trip(&mut device).await);
    }
    times.sort();
    let [median, slow] = [KEYS / 2, KEYS * 99 / 100].map(|rank| times[rank].as_secs_f64() * 1e3);

    let (cpu_before, started) = (server.map(Server::cpu_seconds), Instant::now());
    let floods = (0..FLOOD_CHANNELS).map(|_| async {
        let (mut device, mut received) = (target.open().await, 0);
        device.send(FLOOD.into()).await.unwrap();
        while started.elapsed() < FLOOD_TIME {
            received += device.next().await.unwrap().unwrap().len();
        }
        received
    });
    let megabytes = join_all(floods).await.into_iter().sum::<usize>() as f64 / 1e6;
    let rate = megabytes / started.elapsed().as_secs_f64();
    let cpu = server.zip(cpu_before).map(|(server, before)| server.cpu_seconds() - before);
    let per_core = cpu.map_or("-".into(), |cpu| format!("{:.0}", megabytes / cpu));
    println!("{name:<8} {median:>12.3} {slow:>12.3} {rate:>8.0} {per_core:>20}");
}

/// Sends what one key is under Noise, and waits for its echo.
async fn round_trip(device: &mut Device) -> Duration {
    let started = Instant::now();
    device.send([0; 23][..].into()).await.unwrap();
    while !device.next().await.unwrap().unwrap().is_binary() {}
    started.elapsed()
}

async fn idle_daemons(files: &Files) {
    let (relay, link) = Server::relay(files);
    println!("\nno load: {:.0} MiB", relay.memory_mib());
    let mut machines = Vec::new();
    for count in [1000, 10_000] {
        let joining = stream::iter(machines.len()..count).map(|_| Machine::join(&link));
        machines.extend(joining.buffer_unordered(16).collect::<Vec<_>>().await);
        // Longer than the silence after which an uplink is dropped.
        let (cpu_before, idle) = (relay.cpu_seconds(), Duration::from_secs(30));
        tokio::time::sleep(idle).await;
        let share = (relay.cpu_seconds() - cpu_before) / idle.as_secs_f64() * 100.0;
        let up = machines.iter().filter(|machine| machine.is_connected()).count();
        println!(
            "{count} idle daemons, {up} connected: {:.0} MiB, {share:.1}% of a core",
            relay.memory_mib()
        );
    }
}

async fn open_channels(files: &Files) {
    let (relay, link) = Server::relay(files);
    println!("\nno load: {:.0} MiB", relay.memory_mib());
    let (mut machines, mut devices) = (Vec::new(), Vec::new());
    for count in [500, 5000] {
        while devices.len() < count {
            let machine = Machine::join(&link).await;
            let target = Target::new(files, relay.tcp, machine.path());
            devices.extend(join_all((0..CHANNELS_PER_MACHINE).map(|_| target.open())).await);
            machines.push(machine);
        }
        for device in &mut devices {
            round_trip(device).await;
        }
        println!("{count} channels, each of which has just echoed: {:.0} MiB", relay.memory_mib());
    }
}
