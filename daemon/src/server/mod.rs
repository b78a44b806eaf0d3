//! The daemon process: it builds its parts, accepts connections, and stops.

mod control;
mod relay;
mod start;
mod state_directory;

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
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use self::{
    control::Control,
    relay::{RelayConnection, RelayedStream},
    state_directory::OwnFiles,
};
use crate::{
    access::Access,
    agents::Agents,
    awake::Awake,
    channel::Services,
    forwards::Forwards,
    gate::Gate,
    home::Home,
    inbox::Inbox,
    notify::Notifier,
    sessions::{Sessions, ssh_agent::AgentLinks},
    settings::{Identity, Settings},
    uplink::SigningKey,
};

/// Each session and each viewer takes a descriptor. macOS allows no more than this.
const OPEN_FILES: u64 = 10_240;

/// A daemon that is listening, and not yet answering.
pub struct Server {
    home: Home,
    services: Services,
    relay: Arc<RelayConnection>,
    stop: CancellationToken,
    wire_socket: UnixListener,
    start_socket: UnixListener,
    relayed: mpsc::Receiver<RelayedStream>,
    files: Arc<OwnFiles>,
    _lock: File,
}

impl Server {
    /// Takes the daemon's lock, loads what is stored, and starts to listen and to dial the relay.
    pub async fn bind(home: Home) -> Result<Self> {
        let lock = home.daemon_lock()?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("the daemon is already running"),
            locked => locked?,
        }
        let (open_files, hard_limit) = getrlimit(Resource::RLIMIT_NOFILE)?;
        setrlimit(Resource::RLIMIT_NOFILE, open_files.max(OPEN_FILES).min(hard_limit), hard_limit)?;

        let identity = Identity::load_or_create(&home)?;
        let machine_id = SigningKey::from_seed(identity.signing_seed.expose()).machine_id();
        let access = Arc::new(Access::load(&home, machine_id, identity.noise_key)?);
        let inbox = Inbox::open(home.root().join("inbox")).into();
        let (relay, relayed) = RelayConnection::start(&home, identity.signing_seed).await?;
        let sessions = Sessions::recover(home.clone(), open_files).await?;
        let notifier =
            Notifier::load(&home, sessions.clone(), access.clone(), relay.origin()).into();
        let start_socket = listen(&home.start_socket())?;
        let wire_socket = listen(&home.wire_socket())?;
        let files = OwnFiles::note(&home)?.into();

        let (relay, stop) = (Arc::new(relay), CancellationToken::new());
        let settings = Settings::load(&home)?;
        let (awake, forwards) =
            (Awake::new(settings.keeps_awake()), Forwards::new(settings.forwards()));
        let server = Arc::new(Control {
            awake: awake.clone(),
            forwards: forwards.clone(),
            home: home.clone(),
            access: access.clone(),
            relay: relay.clone(),
            stop: stop.clone(),
        });
        let agents = Agents::new(sessions.clone());
        let writes = Arc::default();
        let services =
            Services { sessions, agents, awake, access, notifier, inbox, writes, forwards, server };
        Ok(Self {
            home,
            services,
            relay,
            stop,
            wire_socket,
            start_socket,
            relayed,
            files,
            _lock: lock,
        })
    }

    /// Serves until told to stop. Sessions go on.
    pub async fn run(mut self) -> Result<()> {
        let gate = Arc::new(Gate::new(self.services.clone()));
        let Services { sessions, agents, awake, access, notifier, inbox, .. } = self.services;
        let login = sessions.login_environment();
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let _notifying = AbortOnDropHandle::new(tokio::spawn(notifier.clone().run()));
        let _keeping_awake =
            AbortOnDropHandle::new(tokio::spawn(awake.run(sessions.clone(), agents.clone())));
        let _following = AbortOnDropHandle::new(tokio::spawn(agents.run()));
        let _sweeping = AbortOnDropHandle::new(tokio::spawn(inbox.sweep_hourly()));
        let mut watching = AbortOnDropHandle::new(tokio::spawn({
            let (access, notifier) = (access.clone(), notifier.clone());
            let ssh_agents = AgentLinks::of(&self.home);
            state_directory::watch(self.files.clone(), move || {
                // The first failure was logged and reported when it happened.
                let _ = save_pending(&access, &notifier);
                ssh_agents.fall_back();
            })
        }));
        let mut connections = JoinSet::new();
        tracing::info!(release = crate::RELEASE, machine = %access.machine_id(), "started");
        loop {
            select! {
                socket = accept(&self.wire_socket) => {
                    connections.spawn(gate.clone().serve_local(socket));
                }
                socket = accept(&self.start_socket) => {
                    connections.spawn(start::serve(sessions.clone(), socket));
                }
                Some((incoming, relay)) = self.relayed.recv() => {
                    connections.spawn(gate.clone().serve_remote(incoming, relay));
                }
                Some(_) = connections.join_next() => {}
                () = self.stop.cancelled() => break,
                _ = &mut watching => break,
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
            }
        }
        drop(watching);
        let owns_directory = !self.files.are_gone();
        if owns_directory {
            for socket in [self.home.wire_socket(), self.home.start_socket()] {
                let _ = fs::remove_file(socket);
            }
        }
        // The uplinks close before the channels, so that the relay tells devices that the machine
        // is offline, and not merely that their channel closed.
        self.relay.close().await;
        login.stop().await;
        if !owns_directory {
            let directory = self.home.root().display();
            tracing::warn!(%directory, "the state directory, or the daemon's socket in it, is gone");
        } else if let Err(error) = save_pending(&access, &notifier) {
            tracing::error!(%error, "a revocation or a change of pushes is lost");
        }
        tracing::info!("stopped");
        Ok(())
    }
}

/// Stores what is in force but not yet on disk, and returns the first failure.
fn save_pending(access: &Access, notifier: &Notifier) -> Result<()> {
    let (revocations, subscriptions) = (access.save_revocations(), notifier.save());
    Ok(revocations.and(subscriptions)?)
}

/// Replaces any socket at `path`. The caller holds the daemon's lock, so its owner is dead.
fn listen(path: &Path) -> Result<UnixListener> {
    let listener = match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => UnixListener::bind(path),
    };
    listener.with_context(|| format!("could not listen at {}", path.display()))
}

/// The next connection from the daemon's own user. Those of other users are closed.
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
