//! The daemon process: it starts its parts, accepts connections, and stops.

mod reach;
mod start;
mod upkeep;

use std::{
    fs::{self, File, TryLockError},
    io,
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use nix::{
    sys::resource::{Resource, getrlimit, setrlimit},
    unistd::geteuid,
};
use tokio::{
    net::{UnixListener, UnixStream},
    select,
    signal::unix::{SignalKind, signal},
    sync::mpsc,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use transom_pairing::FramedChannel;
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal, Status},
};

use self::{
    reach::{Arrival, Reach},
    upkeep::OwnFiles,
};
use crate::{
    access::{Access, gate},
    channel::{self, Peer},
    home::Home,
    inbox::Inbox,
    notify::{self, Notifier},
    session::Sessions,
    settings::Identity,
    uplink::SigningKey,
};

/// Each session and each viewer takes a descriptor. macOS allows no more than this.
const OPEN_FILES: u64 = 10_240;

/// What every channel shares.
pub struct Daemon {
    pub home: Home,
    pub sessions: Sessions,
    pub access: Access,
    pub reach: Reach,
    pub notifier: Notifier,
    pub inbox: Arc<Inbox>,
    pub stop: CancellationToken,
}

/// A daemon that is listening, and not yet answering.
pub struct Server {
    pub daemon: Arc<Daemon>,
    wire: UnixListener,
    start: UnixListener,
    arrivals: mpsc::Receiver<Arrival>,
    files: Arc<OwnFiles>,
    _lock: File,
}

impl Server {
    pub async fn bind(home: Home) -> Result<Self> {
        let lock = home.daemon_lock()?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("the daemon is already running"),
            locked => locked?,
        }
        let (open_files, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
        setrlimit(Resource::RLIMIT_NOFILE, open_files.max(OPEN_FILES).min(most_files), most_files)?;

        let identity = Identity::load_or_create(&home)?;
        let machine_id = SigningKey::from_seed(identity.signing_seed.expose()).machine_id();
        let access = Access::load(&home, machine_id, identity.noise_key)?;
        let notifier = Notifier::load(&home);
        let inbox = Inbox::open(home.root().join("inbox")).into();
        let (reach, arrivals) = Reach::start(&home, identity.signing_seed).await?;
        let sessions = Sessions::recover(home.clone(), open_files).await?;
        let (start, wire) = (listen(&home.start_socket())?, listen(&home.wire_socket())?);
        let files = OwnFiles::note(&home)?.into();
        let daemon = Daemon {
            home,
            sessions,
            access,
            reach,
            notifier,
            inbox,
            stop: CancellationToken::new(),
        };
        Ok(Self { daemon: daemon.into(), wire, start, arrivals, files, _lock: lock })
    }

    /// Serves until told to stop. Sessions go on.
    pub async fn run(mut self) -> Result<()> {
        let daemon = self.daemon;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let _notifying = AbortOnDropHandle::new(tokio::spawn(notify::run(daemon.clone())));
        let _sweeping = AbortOnDropHandle::new(tokio::spawn(daemon.inbox.clone().keep_swept()));
        let mut upkeep = AbortOnDropHandle::new(tokio::spawn(upkeep::run(self.files.clone(), {
            let daemon = daemon.clone();
            // The first failure was logged and reported when it happened.
            move || drop(upkeep::save_pending(&daemon.access, &daemon.notifier))
        })));
        let mut connections = JoinSet::new();
        tracing::info!(release = crate::RELEASE, machine = %daemon.access.machine_id(), "started");
        loop {
            select! {
                socket = accept(&self.wire) => drop(connections.spawn(serve_local(daemon.clone(), socket))),
                socket = accept(&self.start) => drop(connections.spawn(start::serve(daemon.clone(), socket))),
                Some((incoming, route)) = self.arrivals.recv() => {
                    connections.spawn(gate::serve(daemon.clone(), incoming, route));
                }
                Some(_) = connections.join_next() => {}
                () = daemon.stop.cancelled() => break,
                _ = &mut upkeep => break,
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
            }
        }
        drop(upkeep);
        let owns_directory = !self.files.are_gone();
        if owns_directory {
            for socket in [daemon.home.wire_socket(), daemon.home.start_socket()] {
                let _ = fs::remove_file(socket);
            }
        }
        // The uplinks go first, so that devices are told "offline" and not merely "closed".
        daemon.reach.close().await;
        if !owns_directory {
            let directory = daemon.home.root().display();
            tracing::warn!(%directory, "the state directory, or the daemon's socket in it, is gone");
        } else if let Err(error) = upkeep::save_pending(&daemon.access, &daemon.notifier) {
            tracing::error!(%error, "a revocation or a change of pushes is lost");
        }
        tracing::info!("stopped");
        Ok(())
    }
}

impl Daemon {
    pub async fn status(&self) -> Status {
        let (relay, embedded, uplinks) = self.reach.describe().await;
        Status {
            pid: std::process::id(),
            release: crate::RELEASE.into(),
            machine_id: self.access.machine_id(),
            relay,
            embedded,
            start_socket: self.home.start_socket().to_string_lossy().into(),
            uplinks,
        }
    }

    pub async fn reload(&self) -> Result<(), Refusal> {
        match self.reach.follow_settings(&self.home).await {
            Ok(true) => self.access.void_links(),
            Ok(false) => {}
            Err(error) => return Err(Refusal::new(ErrorCode::Failed, format!("{error:#}"))),
        }
        Ok(())
    }
}

/// The caller holds the daemon's lock, so a socket that is there is a dead one's.
fn listen(path: &Path) -> Result<UnixListener> {
    let listener = match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => UnixListener::bind(path),
    };
    listener.with_context(|| format!("could not listen at {}", path.display()))
}

/// The next connection from this user.
async fn accept(listener: &UnixListener) -> UnixStream {
    loop {
        let accepted = listener.accept().await;
        match accepted.and_then(|(socket, _)| io::Result::Ok((socket.peer_cred()?.uid(), socket))) {
            Ok((uid, socket)) if uid == geteuid().as_raw() => return socket,
            Ok((uid, _)) => tracing::warn!(uid, "refused a local connection from another user"),
            Err(error) => {
                tracing::warn!(%error, "could not accept a local connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn serve_local(daemon: Arc<Daemon>, socket: UnixStream) {
    let (reader, writer) = socket.into_split();
    let mut conduit = FramedChannel::over_bytes(reader, writer);
    if let Ok(Ok(first)) = timeout(limits::HANDSHAKE, conduit.inbound.message()).await {
        channel::serve(daemon, Peer::Local, conduit, first).await;
    }
}
