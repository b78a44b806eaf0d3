//! Sends the daemon a START frame, which starts a session in a directory that is passed as a file
//! descriptor. `transom run` and `transom start-fd` use it.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, IoSlice, Read, Write},
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, fs::MetadataExt, net::UnixStream},
    },
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use nix::{
    errno::Errno,
    sys::socket::{ControlMessage, MsgFlags, SockType, getsockopt, sendmsg, sockopt},
};
use transom_platform as platform;
use transom_spec::{
    limits,
    start::{self, Answer, Start},
    text,
    wire::SessionId,
};

use super::output::say;
use crate::sessions::environment;

const TIMEOUT: Duration = Duration::from_secs(30);

/// Sends `start` with the directory's descriptor, after filling in its device and inode.
pub fn send(mut socket: UnixStream, directory: &File, start: Start) -> Result<SessionId> {
    let found = directory.metadata()?;
    let frame = Start { device: found.dev(), inode: found.ino(), ..start }.encode()?;
    socket.set_write_timeout(Some(TIMEOUT))?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    // Rust programs ignore SIGPIPE, so a closed peer gives an error here.
    let sent = send_frame(&mut socket, directory, &frame);
    // A daemon that refuses early closes the socket, but has said why.
    match receive_answer(&mut socket) {
        Ok(Answer::Started { id }) => Ok(id),
        Ok(Answer::Error(refusal)) => Err(refusal.into()),
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::WouldBlock) =>
        {
            bail!(
                "the daemon has not answered in {} s, and may be suspended; \
                 it may still start the command later, so look at `transom ls` before you repeat it",
                TIMEOUT.as_secs()
            )
        }
        Err(error) => {
            sent.context("could not send START")?;
            Err(error.context("the daemon gave no answer to START"))
        }
    }
}

/// `transom start-fd`: descriptor 3 is a socket to the daemon, and 4 is the directory.
pub fn from_descriptors(arguments: &[OsString]) -> Result<ExitCode> {
    let socket = platform::inherited_descriptor(3).context("fd 3 must be a connected socket")?;
    let directory = platform::inherited_descriptor(4).context("fd 4 must be a directory")?;
    let is_stream = getsockopt(&socket, sockopt::SockType) == Ok(SockType::Stream);
    let (socket, directory) = (UnixStream::from(socket), File::from(directory));
    ensure!(is_stream && socket.peer_addr().is_ok(), "fd 3 must be a connected socket");
    ensure!(directory.metadata()?.is_dir(), "fd 4 must be a directory");
    socket.set_nonblocking(false)?;

    let [runtime, command, arguments @ ..] = arguments else {
        bail!(
            "start-fd needs a runtime in seconds and a command: transom start-fd RUNTIME COMMAND…"
        );
    };
    let digits = runtime.to_str().filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
    let runtime = digits.and_then(|digits| digits.parse().ok());
    let decode = |word: &OsString| start::decode_argument(word.as_bytes());
    let start = Start {
        runtime: runtime.context("the runtime must be a decimal number of seconds below 2^32")?,
        command: decode(command).context("bad command")?,
        arguments: arguments
            .iter()
            .map(decode)
            .collect::<Result<_, _>>()
            .context("bad argument")?,
        environment: Some(environment::of_this_process()),
        ..Start::default()
    };
    say(text::printable(&send(socket, &directory, start)?.0)).map(|()| ExitCode::SUCCESS)
}

fn send_frame(socket: &mut UnixStream, directory: &File, frame: &[u8]) -> io::Result<()> {
    let descriptors = [directory.as_raw_fd()];
    let (parts, control) = ([IoSlice::new(frame)], [ControlMessage::ScmRights(&descriptors)]);
    loop {
        match sendmsg::<()>(socket.as_raw_fd(), &parts, &control, MsgFlags::empty(), None) {
            Err(Errno::EINTR) => {}
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            sent => return socket.write_all(&frame[sent?..]),
        }
    }
}

fn receive_answer(socket: &mut UnixStream) -> Result<Answer> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let length = u32::from_be_bytes(length) as usize;
    ensure!(length <= limits::FRAME, "its frame is over 1 MiB");
    let mut json = vec![0; length];
    socket.read_exact(&mut json)?;
    Ok(serde_json::from_slice(&json)?)
}
