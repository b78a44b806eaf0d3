//! `transom forward`: ports of this computer that lead to a paired machine's.

mod connections;
mod mapping;

use std::{convert::Infallible, io::ErrorKind, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::future::select_all;
use tokio::{
    net::{TcpListener, TcpStream},
    select,
    signal::unix::{SignalKind, signal},
    time::sleep,
};
use transom_client::{Backoff, Connection, Error, Event, ReconnectingChannel};
use transom_spec::wire::{DaemonMessage, Envelope, caps};

use self::connections::Connections;
pub use self::mapping::Mapping;
use super::{
    destination::Destination,
    output::{say, warn},
};
use crate::forwards::LOCALHOST;

const REDIAL: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(5));

type Listeners = Vec<(TcpListener, Mapping)>;

/// Forwards until it is interrupted, or until this device is refused.
pub async fn run(destination: &Destination, mappings: Vec<Mapping>) -> Result<()> {
    ensure!(
        matches!(destination, Destination::Remote(_)),
        "name the machine whose ports you want: transom -m NAME forward LOCAL:REMOTE"
    );
    let (mut listeners, mut announcements) = (Listeners::new(), Vec::new());
    for mapping in mappings {
        let local = listen(mapping, &mut listeners).await?;
        announcements.push(format!("localhost:{local} leads to port {}", mapping.remote));
    }
    let mut connection = destination.connect_for_terminal().await?;
    let Some(machine) = welcome(&mut connection).await? else {
        bail!("that machine's daemon is too old to forward ports; upgrade Transom there");
    };
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    announcements.iter().try_for_each(|it| say(format_args!("{it} on {machine}.")))?;

    let mut channel =
        ReconnectingChannel::new(connection, REDIAL, || destination.dial_for_terminal());
    select! {
        failed = forward(&mut channel, &listeners) => return Err(failed.unwrap_err().into()),
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    channel.close().await;
    Ok(())
}

/// The ports stay open while the channel is dialled again. Their connections can't be resumed.
async fn forward(
    channel: &mut ReconnectingChannel<impl AsyncFnMut() -> Result<Connection, Error>>,
    listeners: &Listeners,
) -> Result<Infallible, Error> {
    loop {
        let Err(error) = serve(channel.connection()?, listeners).await;
        if !error.is_transient() {
            return Err(error);
        }
        warn(format_args!("{error}; reconnecting"));
        channel.reconnect(None, async |connection| welcome(connection).await).await?;
        warn("connected again");
    }
}

async fn serve(channel: &mut Connection, listeners: &Listeners) -> Result<Infallible, Error> {
    let (mut connections, mut outgoing) = Connections::new();
    loop {
        select! {
            // At the limit, new connections wait in the kernel's queue.
            (socket, mapping) = accept(listeners), if connections.has_room() => {
                connections.open(socket, mapping);
            }
            event = channel.next() => connections.receive(event?),
            Some(message) = outgoing.recv() => channel.send_raw(connections.sending(message)),
        }
    }
}

/// Waits for `welcome`, and gives the machine's name if its daemon can forward.
async fn welcome(connection: &mut Connection) -> Result<Option<String>, Error> {
    match connection.next().await? {
        Event::Control { message: Some(Envelope { message, .. }), .. } => match message {
            DaemonMessage::Welcome(it) if it.has(caps::FORWARD) => {
                Ok(Some(transom_spec::text::printable(&it.machine_name)))
            }
            DaemonMessage::Error(refusal) => Err(refusal.into()),
            _ => Ok(None),
        },
        _ => Err(Error::Protocol("it didn't begin with `welcome`")),
    }
}

/// Listens on the local port for IPv4 and, where there is any, for IPv6. Returns its number.
async fn listen(mapping: Mapping, listeners: &mut Listeners) -> Result<u16> {
    let [ipv4, ipv6] = LOCALHOST;
    let complaint = || format!("can't listen on port {}", mapping.local);
    let listener = TcpListener::bind((ipv4, mapping.local)).await.with_context(complaint)?;
    let port = listener.local_addr()?.port();
    listeners.push((listener, mapping));
    match TcpListener::bind((ipv6, port)).await {
        // Browsers try `::1` first, and would reach that other program.
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            return Err(anyhow!("another program has it for IPv6").context(complaint()));
        }
        listener => listeners.extend(listener.map(|it| (it, mapping))),
    }
    Ok(port)
}

async fn accept(listeners: &Listeners) -> (TcpStream, Mapping) {
    loop {
        let accepting = listeners.iter().map(|(listener, _)| Box::pin(listener.accept()));
        match select_all(accepting).await {
            (Ok((socket, _)), index, _) => return (socket, listeners[index].1),
            // Out of descriptors, most likely: trying again at once would only spin.
            (Err(_), ..) => sleep(Duration::from_millis(100)).await,
        }
    }
}
