//! The old names of items that were moved or renamed, so that existing programs keep compiling.
//!
//! Each module here is re-exported where its items used to be. Enums are re-exported instead of
//! aliased, which gives no warning, because `use Alias::Variant` doesn't compile.

pub mod root {
    #[deprecated(note = "renamed to `RelayKind`")]
    pub use crate::RelayKind as Route;
    use crate::{Devices, PublicKey, RelayKind, channel::DeviceStatus};

    /// The old name of [`crate::MachineIdentity`].
    #[deprecated(note = "renamed to `MachineIdentity`")]
    pub type Machine = crate::MachineIdentity;

    /// The old name of [`crate::PendingPairings`].
    #[deprecated(note = "renamed to `PendingPairings`")]
    pub type Offers<T> = crate::PendingPairings<T>;

    /// The old path of [`transom_store`].
    #[deprecated(note = "moved to the crate `transom-store`")]
    pub mod store {
        pub use transom_store::{StoreError, Stored, load, replace, save};
    }

    impl Devices {
        /// The old name of [`Self::status`].
        #[deprecated(note = "renamed to `status`")]
        pub fn standing(&self, key: &PublicKey, relay: RelayKind, now: u64) -> DeviceStatus {
            self.status(key, relay, now)
        }
    }
}

pub mod channel {
    #[deprecated(note = "renamed to `DeviceStatus`")]
    pub use crate::channel::DeviceStatus as Standing;

    /// The old name of [`crate::channel::ChannelInitiator`].
    #[deprecated(note = "renamed to `ChannelInitiator`")]
    pub type Dialling = crate::channel::ChannelInitiator;

    /// The old name of [`crate::channel::FirstMessage`].
    #[deprecated(note = "renamed to `FirstMessage`")]
    pub type Knock = crate::channel::FirstMessage;
}

pub mod pair {
    /// The old name of [`crate::pair::PairingInitiator`].
    #[deprecated(note = "renamed to `PairingInitiator`")]
    pub type Asking = crate::pair::PairingInitiator;
}
