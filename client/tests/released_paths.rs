//! Uses each item of the first release that has since moved or been renamed, by its old path and
//! with its old signature. The test is that this file compiles.
#![allow(deprecated, dead_code)]

use std::{io, path::Path};

use bytes::Bytes;
use transom_client::{
    Conduit, Connection, Device, Error, Inbound, Outbound,
    dial::{DialError, FrameSink, FrameStream, Route, Socket, open_channel, post_pairing},
};
use transom_pairing::{
    Devices, HandshakeError, Machine, Offers, PairingLink,
    Route::{Embedded, Joined},
    StaticKey,
    channel::{
        Dialling, Knock,
        Standing::{self, Revoked},
    },
    pair::Asking,
    store::{self, StoreError, Stored},
};
use transom_spec::record::{Message, Packed};

async fn channels(device: &Device, message: &Packed) -> Result<Connection, Error> {
    let Conduit { inbound, outbound } = device.open_channel(None).await?;
    let (mut inbound, mut outbound): (Inbound, Outbound) = (inbound, outbound);
    let _: Result<Bytes, Error> = inbound.frame().await;
    let _: Result<Message, Error> = inbound.message().await;
    let _: [Result<(), Error>; 4] = [
        outbound.frame(Vec::new()).await,
        outbound.feed(message).await,
        outbound.flush().await,
        outbound.close().await,
    ];
    let _ = Conduit::over_bytes(tokio::io::empty(), tokio::io::sink());
    Ok(Connection::open(Conduit { inbound, outbound }, &[]))
}

async fn dialling(Device { origin, machine, .. }: &Device) -> Result<Conduit, DialError> {
    let route: Route = Route::to(origin).at(None);
    let _: Box<dyn Socket> = route.connect().await?;
    let _: Bytes = post_pairing(origin, machine.id, Vec::new()).await?;
    let (sink, stream): (FrameSink, FrameStream) = open_channel(origin, machine.id, None).await?;
    Ok(Conduit::over_frames::<DialError>(sink, stream))
}

fn handshakes(link: &PairingLink, key: &StaticKey) -> Result<Standing, HandshakeError> {
    let Machine { id, key: public } = link.machine;
    let (_, body): (Asking, _) = Asking::new(link, key, "label")?;
    let mut offers = Offers::default();
    offers.make(None, (), 0);
    offers.redeem(&body, id, key, 0);
    let _ = [Joined, Embedded].map(|route| Devices::default().standing(&public, route, 0));
    let (dialling, first) = Dialling::new(&Machine { id, key: public }, key)?;
    let (answer, ..) = Knock::read(&first, id, key)?.answer(Revoked)?;
    Ok(dialling.finish(&answer)?.0)
}

fn stored_files<T: Stored>(path: &Path, content: &T) -> Result<Option<Device>, StoreError> {
    let _: io::Result<()> = store::replace(path, &[]);
    store::save(path, content)?;
    store::load(path)
}
