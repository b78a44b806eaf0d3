//! The daemon and the relay are killed and stopped at random, under output, messages and a download.
//!
//! `TRANSOM_SOAK_SEED` and `TRANSOM_SOAK_FAULTS` choose another or a longer run.

use std::{
    env,
    io::{Read, Write},
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{harness::*, networks::Scene};

const DOWNLOAD_LINES: u32 = 1_500_000;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// The answer to one request on a new channel, unless a fault came first.
fn try_request(phone: &Computer, request: &Value) -> Option<Value> {
    let mut wire = phone.command(&["-m", "desk", "wire"]);
    let mut wire =
        wire.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _ = writeln!(wire.stdin.take().unwrap(), "{request}");
    let output = wire.wait_with_output().unwrap().stdout;
    let answers = serde_json::Deserializer::from_slice(&output).into_iter::<Value>().flatten();
    answers.into_iter().find(|answer| answer["submitId"] == request["submitId"])
}

/// Sends a line as the app and its user would, until it has been entered.
fn enter(phone: &Computer, id: &str, line: &str) {
    for attempt in 0.. {
        let (began, submit_id) = (Instant::now(), format!("{line} {attempt}"));
        let mut request = json!({"type": "send", "id": id, "submitId": submit_id, "parts": [line]});
        let answer = eventually("an outcome", || {
            let answer = try_request(phone, &request);
            request["waited"] = json!(began.elapsed().as_millis());
            answer
        });
        match answer["outcome"].as_str().unwrap() {
            "delivered" => return,
            "changed" => {}
            "unconfirmed" => {
                let enter = json!({"type": "submit", "id": id, "submitId": format!("{submit_id}!"), "text": ""});
                return drop(eventually("Enter", || try_request(phone, &enter)));
            }
            other => panic!("{line}: {other}"),
        }
    }
}

/// Ends the other threads, also if this one panics.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn nothing_is_lost_or_repeated_through_random_kills_and_stops() {
    let Some(mut scene) = Scene::set(Relay::on) else { return };
    let mut counting = scene.start_counting();
    let (desk, phone, relay) = (&scene.desk, &scene.phone, &mut scene.relay);
    // One session reads in line mode, and one in raw mode.
    let sessions = [("sh", "sh"), ("bash", "bash --norc")].map(|(log, shell)| {
        let id = desk.start(&format!("PS1='ready> ' exec {shell}"));
        desk.wait_for_screen(&id, "ready>");
        (log, id)
    });
    let content: String = (0..DOWNLOAD_LINES).map(|n| format!("{n:07}\n")).collect();
    desk.write("big", &content);
    let mut cat =
        Server::start(phone.command(&["-m", "desk", "cat", "big"]).stdout(Stdio::piped()));
    let (mut download, mut downloaded) = (cat.0.stdout.take().unwrap(), Vec::new());
    let mut take = |bytes| download.by_ref().take(bytes).read_to_end(&mut downloaded).unwrap();
    take(1);

    let mut random = fastrand::Rng::with_seed(setting("TRANSOM_SOAK_SEED", 1));
    let (faults, is_over) = (setting("TRANSOM_SOAK_FAULTS", 24), AtomicBool::new(false));
    let sent = thread::scope(|scope| {
        let senders = sessions.each_ref().map(|(log, id)| {
            let numbers = (0..).take_while(|_| !is_over.load(Ordering::Relaxed));
            scope.spawn(move || {
                numbers.inspect(|n| enter(phone, id, &format!("echo {n} >>{log}"))).count()
            })
        });
        let ending = Ending(&is_over);
        for _ in 0..faults {
            // Reading makes room, so the download is under way when the fault strikes.
            take(content.len() as u64 / (faults + 8));
            thread::sleep(Duration::from_millis(random.u64(..400)));
            let (kind, length) = (random.u8(..5), Duration::from_millis(random.u64(..700)));
            eprintln!("fault {kind} for {length:?}");
            let daemon = desk.daemon_pid();
            match kind {
                0 | 1 => {
                    signal(daemon, if kind == 0 { Signal::SIGKILL } else { Signal::SIGTERM });
                    eventually("the daemon's end", || (!is_alive(daemon)).then_some(()));
                    thread::sleep(length);
                    desk.run(&["up"]);
                }
                2 => {
                    relay.kill();
                    thread::sleep(length);
                    relay.restart();
                }
                _ => {
                    let pid = if kind == 3 { daemon } else { relay.pid() };
                    signal(pid, Signal::SIGSTOP);
                    thread::sleep(length);
                    signal(pid, Signal::SIGCONT);
                }
            }
            // Otherwise the next fault strikes in the middle of the recovery.
            if random.bool() {
                counting.catch_up();
            }
        }
        drop(ending);
        senders.map(|sender| sender.join().unwrap())
    });

    counting.catch_up();
    take(u64::MAX);
    assert!(cat.0.wait().unwrap().success() && downloaded == content.as_bytes());
    for ((log, _), count) in sessions.iter().zip(sent) {
        eprintln!("{count} messages to {log}");
        let entered = eventually("the last line", || {
            Some(desk.read(log)).filter(|text| text.ends_with(&format!("{}\n", count - 1)))
        });
        assert_eq!(entered, String::from_iter((0..count).map(|n| format!("{n}\n"))));
    }
}
