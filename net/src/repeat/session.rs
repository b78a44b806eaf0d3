//! Repeats as the datagrams of a WebTransport session. They are those of its first stream.

use transom_spec::relay::Repeat;
use web_transport_quinn::Session;

use super::Repeater;

impl Repeater {
    /// A repeater that sends in the session's datagrams.
    pub fn of_session(session: &Session) -> Self {
        let session = session.clone();
        Self::new(move |repeat| drop(session.send_datagram(repeat.encode())))
    }
}

/// Gives each repeat to `on_repeat` until the session closes. Any other datagram is ignored.
pub async fn receive_repeats(session: Session, on_repeat: impl Fn(Repeat)) {
    loop {
        match session.read_datagram().await {
            Ok(datagram) => Repeat::decode(&datagram).into_iter().for_each(&on_repeat),
            Err(_) if session.close_reason().is_some() => return,
            Err(_) => {}
        }
    }
}
