//! The app on a static host, links for several machines, and who served each device's code.

mod app_url;
mod connect;
mod descriptions;
mod export;

/// An address that only links hold. Nothing dials it.
const APP: &str = "https://you.example.net/transom/";
