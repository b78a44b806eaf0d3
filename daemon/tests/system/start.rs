//! START on the daemon's start socket, and `transom start-fd`.

use std::{
    fs::{self, File},
    io::{IoSlice, Read},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::{fs::MetadataExt, net::UnixStream},
    },
    process::{Output, Stdio},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};
use serde_json::{Value, json};
use transom_spec::start::Start;

use crate::harness::{Computer, eventually, stderr_of, stdout_of};

/// Bytes, and the descriptors that ride on them.
type Part<'a> = (&'a [u8], &'a [&'a File]);

fn connect(desk: &Computer) -> UnixStream {
    UnixStream::connect(desk.json(&["status"])["startSocket"].as_str().unwrap()).unwrap()
}

fn frame(directory: &File, script: &str) -> Vec<u8> {
    let found = directory.metadata().unwrap();
    let arguments = vec![b"-c".into(), script.into()];
    let start = Start {
        device: found.dev(),
        inode: found.ino(),
        command: b"sh".into(),
        arguments,
        ..Start::default()
    };
    start.encode().unwrap()
}

/// Sends each part with its descriptors, and gives the answer.
fn exchange(desk: &Computer, parts: &[Part]) -> Value {
    let mut socket = connect(desk);
    for (bytes, files) in parts {
        let numbers: Vec<_> = files.iter().map(|file| file.as_raw_fd()).collect();
        let control = [ControlMessage::ScmRights(&numbers)];
        let control = if files.is_empty() { &[][..] } else { &control };
        sendmsg::<()>(socket.as_raw_fd(), &[IoSlice::new(bytes)], control, MsgFlags::empty(), None)
            .unwrap();
    }
    let _ = socket.shutdown(std::net::Shutdown::Write);
    let mut length = [0; 4];
    socket.read_exact(&mut length).unwrap();
    serde_json::from_reader(socket.take(u32::from_be_bytes(length).into())).unwrap()
}

fn encoded(word: impl AsRef<[u8]>) -> String {
    format!("a{}", BASE64_URL_SAFE_NO_PAD.encode(word))
}

/// Runs `start-fd` with `three` as fd 3, after the shell's `redirections`.
fn start_fd(
    desk: &Computer,
    three: impl Into<OwnedFd>,
    redirections: &str,
    arguments: &[String],
) -> Output {
    let script = format!("exec transom start-fd \"$@\" 3<&0 0</dev/null {redirections}");
    let mut shell = desk.program("sh");
    shell
        .args(["-c", &script, "sh"])
        .args(arguments)
        .stdin(Stdio::from(three.into()))
        .output()
        .unwrap()
}

fn wait_for_file(desk: &Computer, name: &str) -> String {
    eventually(name, || {
        fs::read_to_string(desk.home().join(name)).ok().filter(|it| it.ends_with('\n'))
    })
}

#[test]
fn the_session_starts_in_the_directory_that_was_opened_whatever_its_name_is_by_then() {
    let desk = Computer::up();
    desk.write("before/x", "");
    let directory = File::open(desk.home().join("before")).unwrap();
    let frame = frame(&directory, "pwd -P >here");
    fs::rename(desk.home().join("before"), desk.home().join("after")).unwrap();
    desk.write("before/decoy", "");

    let mut parts: Vec<Part> = frame.chunks(3).map(|part| (part, &[][..])).collect();
    let descriptors = [&directory];
    parts[0].1 = &descriptors;
    assert_eq!(exchange(&desk, &parts)["type"], "started");
    assert!(wait_for_file(&desk, "after/here").ends_with("/after\n"));
}

#[test]
fn missing_extra_and_wrong_descriptors_are_refused() {
    let desk = Computer::up();
    let [home, other] = [desk.home(), desk.state()].map(|path| File::open(path).unwrap());
    let file = File::open(desk.write("file", "")).unwrap();
    let (good, of_file) = (frame(&home, "true"), frame(&file, "true"));
    let cases: [(&[Part], &str); 7] = [
        (&[(&good, &[])], "no descriptor"),
        (&[(&good, &[&home, &home])], "more than one"),
        (&[(&good[..9], &[&home]), (&good[9..], &[&home])], "more than one"),
        (&[(&good, &[&other])], "device and inode"),
        (&[(&of_file, &[&file])], "not a directory"),
        (&[(&good[..20], &[&home])], "too early"),
        (&[(&[0, 0x10, 0, 1], &[&home])], "1 MiB"),
    ];
    for (parts, cause) in cases {
        let answer = exchange(&desk, parts);
        assert!(answer["msg"].as_str().unwrap().contains(cause), "{cause}: {answer}");
    }
    assert_eq!(desk.json(&["ls"]), json!([]));
}

#[test]
fn start_fd_sends_bytes_as_they_are_in_a_frame_larger_than_one_write() {
    let desk = Computer::up();
    let script = r#"ls /dev/fd/ >fds; printf %s "$0" | od -An -tx1 >first; echo $# ${#7} >rest"#;
    let mut arguments =
        vec!["0".into(), encoded("sh"), encoded("-c"), encoded(script), encoded(b"\xff \n")];
    arguments.extend(vec![encoded([b'x'; 65_536]); 7]);
    let id = stdout_of(start_fd(&desk, connect(&desk), "4<.", &arguments));
    assert!(!desk.session(id.trim()).is_null());
    assert_eq!(wait_for_file(&desk, "rest"), "7 65536\n");
    assert_eq!(
        wait_for_file(&desk, "first").split_whitespace().collect::<Vec<_>>(),
        ["ff", "20", "0a"]
    );
    // The fourth is the one that `ls` reads the list through.
    assert!(wait_for_file(&desk, "fds").starts_with("0\n1\n2\n3\n"));
    assert!(cfg!(target_os = "macos") || wait_for_file(&desk, "fds").lines().count() == 4);
}

#[test]
fn start_fd_refuses_with_status_one_and_names_the_cause() {
    let desk = Computer::up();
    desk.write("file", "");
    let refusal = |three: OwnedFd, redirections, arguments: &[String]| {
        let output = start_fd(&desk, three, redirections, arguments);
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]));
        stderr_of(output)
    };
    let with = |runtime: &str, rest: &[String]| [&[runtime.into(), encoded("true")], rest].concat();
    let good = with("0", &[]);

    assert!(refusal(connect(&desk).into(), "3<&- 4<.", &good).contains("fd 3"));
    assert!(refusal(File::open("/dev/null").unwrap().into(), "4<.", &good).contains("fd 3"));
    let listening = std::os::unix::net::UnixListener::bind(desk.home().join("s")).unwrap();
    assert!(refusal(listening.into(), "4<.", &good).contains("fd 3"));
    assert!(refusal(connect(&desk).into(), "", &good).contains("fd 4"));
    assert!(refusal(connect(&desk).into(), "4<file", &good).contains("fd 4"));
    let (orphaned, peer) = UnixStream::pair().unwrap();
    peer.shutdown(std::net::Shutdown::Both).unwrap();
    // macOS may accept the write, and then it is the answer that is missing.
    let cause = if cfg!(target_os = "linux") { "could not send" } else { "START" };
    assert!(refusal(orphaned.into(), "4<.", &good).contains(cause));

    for (arguments, cause) in [
        (vec![], "needs a runtime"),
        (vec!["0".into()], "needs a runtime"),
        (with("+5", &[]), "decimal"),
        (with("-1", &[]), "decimal"),
        (with("4294967296", &[]), "decimal"),
        (with("2592001", &[]), "30 days"),
        (vec!["0".into(), "dHJ1ZQ".into()], "letter `a`"),
        (vec!["0".into(), "a".into()], "empty"),
        (vec!["0".into(), encoded([b'x'; 4097])], "4 KiB"),
        (vec!["0".into(), encoded("no-such-program")], "`no-such-program`"),
        (with("0", &["abHM=".into()]), "unpadded"),
        (with("0", &["abHN".into()]), "base64"),
        (with("0", &["--".into()]), "base64"),
        (with("0", &[encoded("a\0b")]), "NUL"),
        (with("0", &[encoded([b'x'; 65_537])]), "64 KiB"),
        (with("0", &vec![encoded(""); 4097]), "4,096"),
        (with("0", &vec![encoded([b'x'; 60_000]); 9]), "512 KiB"),
    ] {
        let complaint = refusal(connect(&desk).into(), "4<.", &arguments);
        assert!(complaint.contains(cause), "{cause}: {complaint}");
    }
    assert_eq!(desk.json(&["ls"]), json!([]));
}
