//! The server's side of the requests about itself: `status`, `reload` and `shutdown`.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use transom_pairing::AppUrl;
use transom_spec::{
    Origin,
    wire::{ErrorCode, Refusal, Status},
};

use super::relay::RelayConnection;
use crate::{
    access::Access, awake::Awake, channel::ServerControl, forwards::Forwards, home::Home,
    settings::Settings,
};

/// The parts of the server that a channel reaches through [`ServerControl`].
pub struct Control {
    pub(super) home: Home,
    pub(super) access: Arc<Access>,
    pub(super) awake: Awake,
    pub(super) forwards: Forwards,
    pub(super) relay: Arc<RelayConnection>,
    pub(super) stop: CancellationToken,
}

impl ServerControl for Control {
    fn status(&self) -> BoxFuture<'_, Status> {
        Box::pin(async {
            let (relay, embedded, uplinks) = self.relay.describe().await;
            Status {
                pid: std::process::id(),
                release: crate::RELEASE.into(),
                machine_id: self.access.machine_id(),
                relay,
                embedded,
                start_socket: self.home.start_socket().to_string_lossy().into(),
                uplinks,
            }
        })
    }

    fn reload(&self) -> BoxFuture<'_, Result<(), Refusal>> {
        Box::pin(async {
            // If the file can't be read, the next step says so.
            if let Ok(settings) = Settings::load(&self.home) {
                self.awake.set_enabled(settings.keeps_awake());
                self.forwards.set_enabled(settings.forwards());
            }
            match self.relay.follow_settings(&self.home).await {
                // The open pairing links name the old relay.
                Ok(true) => self.access.void_links(),
                Ok(false) => {}
                Err(error) => return Err(Refusal::new(ErrorCode::Failed, format!("{error:#}"))),
            }
            Ok(())
        })
    }

    fn shut_down(&self) {
        self.stop.cancel();
    }

    fn reachable_origin(&self) -> BoxFuture<'_, Result<Origin, Refusal>> {
        Box::pin(self.relay.reachable_origin())
    }

    fn static_app(&self) -> Result<Option<AppUrl>, Refusal> {
        // Falling back to the relay's app would silently undo what the setting is for.
        let settings = Settings::load(&self.home).map_err(|error| {
            Refusal::new(ErrorCode::Failed, format!("No link can be made: {error}."))
        })?;
        Ok(settings.static_app().cloned())
    }
}
