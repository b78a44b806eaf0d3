//! The daemon's side of START, the local request to start a session. See `spec/local.md`.

use std::{
    fs::File,
    io,
    os::{fd::OwnedFd, unix::fs::MetadataExt},
};

use anyhow::{Context, Result, anyhow, ensure};
use tokio::{
    io::{AsyncWriteExt, Interest},
    net::UnixStream,
    time::timeout,
};
use transom_spec::{
    limits,
    start::{Answer, Start},
    wire::{
        ErrorCode, Refusal,
        terminal::{PROFILE_VARIABLE, Profile},
    },
};

use crate::sessions::Sessions;

/// Reads one START frame from `socket`, starts its session, and answers.
pub async fn serve(sessions: Sessions, mut socket: UnixStream) {
    let received = timeout(limits::HANDSHAKE, receive(&socket)).await;
    let started = match received.unwrap_or_else(|_| Err(anyhow!("it took over 10 s to arrive"))) {
        Ok((mut start, directory)) => {
            let profile = take_profile(&mut start);
            sessions.start(start, profile, directory).await
        }
        Err(error) => {
            Err(Refusal::new(ErrorCode::BadMessage, format!("START was refused: {error:#}")))
        }
    };
    let answer = started.map_or_else(Answer::Error, |id| Answer::Started { id });
    let json = serde_json::to_vec(&answer).unwrap_or_default();
    let _ = socket.write_all(&[&(json.len() as u32).to_be_bytes(), &json[..]].concat()).await;
}

/// The frame's layout is fixed, so a terminal's profile travels among its variables.
fn take_profile(start: &mut Start) -> Option<Profile> {
    let (environment, name) = (start.environment.as_mut()?, format!("{PROFILE_VARIABLE}="));
    let index = environment.iter().position(|entry| entry.starts_with(name.as_bytes()))?;
    serde_json::from_slice(&environment.remove(index)[name.len()..]).ok()
}

/// The request, and the descriptor of the directory that the session starts in.
async fn receive(socket: &UnixStream) -> Result<(Start, OwnedFd)> {
    let (mut length, mut descriptors) = ([0; 4], Vec::new());
    fill(socket, &mut length, &mut descriptors).await?;
    let length = u32::from_be_bytes(length) as usize;
    ensure!(length <= limits::FRAME, "the frame is over the limit of 1 MiB");
    let mut body = vec![0; length];
    fill(socket, &mut body, &mut descriptors).await?;

    let start = Start::decode(&body)?;
    let directory = File::from(descriptors.pop().context("no descriptor came with it")?);
    // The directory may be on a file system that has hung.
    let (found, directory) =
        tokio::task::spawn_blocking(move || (directory.metadata(), directory)).await?;
    let found = found?;
    ensure!(found.is_dir(), "its descriptor is not a directory");
    let is_named = (found.dev(), found.ino()) == (start.device, start.inode);
    ensure!(is_named, "its descriptor is not the directory with the stated device and inode");
    Ok((start, directory.into()))
}

/// Reads until `buffer` is full, and collects the descriptors that come with the bytes.
async fn fill(
    socket: &UnixStream,
    mut buffer: &mut [u8],
    descriptors: &mut Vec<OwnedFd>,
) -> Result<()> {
    while !buffer.is_empty() {
        let read = || -> io::Result<_> {
            transom_platform::receive_with_descriptors(socket, buffer, descriptors)
        };
        let count = socket.async_io(Interest::READABLE, read).await?;
        ensure!(count > 0, "the frame ends too early");
        ensure!(descriptors.len() <= 1, "more than one descriptor came with it");
        buffer = &mut buffer[count..];
    }
    Ok(())
}
