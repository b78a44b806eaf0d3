//! The old paths of items that were moved, so that existing programs keep compiling.

#[doc(hidden)]
#[deprecated(note = "moved to the crate `transom-net`")]
pub mod transport {
    pub use transom_net::{
        frame::{read_frame, write_frame},
        random,
        tls::crypto_provider,
        uplink::{CONNECTION_WINDOW, Reader, STREAM_WINDOW, STREAMS, Writer, pipe, quic_settings},
    };

    pub mod mux {
        pub use transom_net::uplink::mux::{
            Mux, OpenRequests as Requests, Stream, StreamOpener as Opener, opener,
        };
    }
}
