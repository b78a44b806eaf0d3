//! The daemon that a command talks to: this computer's, or a paired machine's through its relay.

use std::{fs, io, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tokio::net::UnixStream;
use transom_client::{Connection, Device, Error, FramedChannel};
use transom_spec::{
    limits,
    wire::{Transport, caps},
};
use transom_store as store;

use crate::{home::Home, uplink::forced_transport};

pub const DOWN: &str = "the daemon isn't running; start it with `transom up`";

/// Which daemon a command is for.
pub enum Destination {
    Local(Home),
    Remote(Box<Device>),
}

impl Destination {
    /// `name` is the value of `-m`.
    pub fn named(name: Option<&str>) -> Result<Self> {
        let home = Home::open()?;
        let Some(name) = name else { return Ok(Self::Local(home)) };
        if let Some(device) = store::load::<Device>(&machine_file(&home, name)?)? {
            return Ok(Self::Remote(device.into()));
        }
        match &machine_names(&home)?[..] {
            [] => bail!(
                "no machine is called `{name}`; pair one with `transom connect LINK --as {name}`"
            ),
            known => bail!("no machine is called `{name}`; there is: {}", known.join(", ")),
        }
    }

    /// Opens a channel, with `extra` capabilities. Through a relay it uses a WebSocket, because the
    /// relay sees that close at once even if this process is killed.
    pub async fn dial(&self, extra: &[&str]) -> Result<Connection, Error> {
        self.dial_over(Some(Transport::Ws), extra).await
    }

    /// Opens a channel for a person to type on, over the quickest transport. A local one is also
    /// told of new pairings.
    pub async fn dial_for_terminal(&self) -> Result<Connection, Error> {
        self.dial_over(None, if matches!(self, Self::Local(_)) { &[caps::PUSHES] } else { &[] })
            .await
    }

    pub async fn connect_for_terminal(&self) -> Result<Connection> {
        self.unless_down(self.dial_for_terminal().await)?.context(DOWN)
    }

    /// `None` if the local daemon isn't running.
    pub async fn connect_if_up(&self, extra: &[&str]) -> Result<Option<Connection>> {
        self.unless_down(self.dial(extra).await)
    }

    pub async fn connect(&self, extra: &[&str]) -> Result<Connection> {
        self.connect_if_up(extra).await?.context(DOWN)
    }

    fn unless_down(&self, dialled: Result<Connection, Error>) -> Result<Option<Connection>> {
        match dialled {
            Err(error) if matches!(self, Self::Local(_)) && is_down(&error) => Ok(None),
            dialled => Ok(Some(dialled?)),
        }
    }

    async fn dial_over(
        &self,
        usual: Option<Transport>,
        extra: &[&str],
    ) -> Result<Connection, Error> {
        Ok(match self {
            Self::Local(home) => {
                let (reader, writer) = UnixStream::connect(home.wire_socket()).await?.into_split();
                Connection::open(FramedChannel::over_bytes(reader, writer), extra)
            }
            Self::Remote(device) => {
                let forced = forced_transport().map_err(io::Error::other)?;
                let channel = device.open_channel(forced.or(usual)).await?;
                Connection::open(channel, &[&[caps::DEFLATE, caps::ZSTD], extra].concat())
            }
        })
    }
}

fn is_down(error: &Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, NotFound};
    matches!(error, Error::Io(error) if matches!(error.kind(), NotFound | ConnectionRefused))
}

/// The names of the machines that this computer is a device of, in order.
pub fn machine_names(home: &Home) -> io::Result<Vec<String>> {
    let mut names: Vec<_> = fs::read_dir(home.machines())?
        .filter_map(|file| Some(file.ok()?.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
        .collect();
    names.sort();
    Ok(names)
}

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

/// Where the pairing with the machine `name` is stored.
pub fn machine_file(home: &Home, name: &str) -> Result<PathBuf> {
    let name = name.trim().to_lowercase();
    let is_plain = name.chars().all(is_name_character);
    ensure!(
        is_plain && !name.starts_with('.') && (1..=limits::LABEL_CHARS).contains(&name.len()),
        "a machine's name is up to 64 letters, digits, dots, dashes and underscores"
    );
    Ok(home.machines().join(format!("{name}.json")))
}
