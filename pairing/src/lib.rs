//! Transom's keys, Noise handshakes, pairing links and paired devices.
