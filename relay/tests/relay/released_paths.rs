//! Names each item of the first release that has since moved, by its old path. The test is that
//! this file compiles.
#![allow(deprecated, unused_imports)]

use transom_relay::transport::{
    CONNECTION_WINDOW, Reader, STREAM_WINDOW, STREAMS, Writer, crypto_provider,
    mux::{Mux, Opener, Requests, Stream, opener},
    pipe::{open, settings},
    quic_settings, random, read_frame, write_frame,
};
