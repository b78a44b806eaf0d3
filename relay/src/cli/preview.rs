//! The flags of `serve` that give previews an origin.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use clap::Args;
use transom_spec::Origin;

use crate::sockets;

#[derive(Args)]
#[group(id = "preview")]
#[command(next_help_heading = "Previews of dev servers (off, unless a port or a URL is given)")]
pub struct Options {
    /// Run previews on this second TCP port of the URL's host, such as 8443
    #[arg(long, value_name = "PORT", env = "TRANSOM_RELAY_PREVIEW_PORT")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    preview_port: Option<u16>,
    /// Run them at this URL instead, such as https://preview.example.com behind a proxy
    #[arg(long, value_name = "URL", env = "TRANSOM_RELAY_PREVIEW_URL")]
    preview_url: Option<Origin>,
    /// The TCP address for previews [default: every address, at their port; behind a proxy,
    /// 127.0.0.1:8081]
    #[arg(long, value_name = "ADDR:PORT", env = "TRANSOM_RELAY_PREVIEW_LISTEN")]
    preview_listen: Option<SocketAddr>,
}

impl Options {
    /// The preview origin and the address that serves it, for a relay at `url`. `uses_acme` if the
    /// relay gets its own certificate.
    pub fn resolve(
        &self,
        url: &Origin,
        behind_proxy: bool,
        uses_acme: bool,
    ) -> Result<Option<(Origin, SocketAddr)>> {
        let Some(origin) = self.preview_url.clone().or(self.preview_port.map(|it| url.at_port(it)))
        else {
            let complaint = "--preview-listen needs --preview-port or --preview-url";
            ensure!(self.preview_listen.is_none(), complaint);
            return Ok(None);
        };
        ensure!(
            origin != *url,
            "previews are untrusted, so they need another port or host than --url"
        );
        ensure!(origin.is_secure() == url.is_secure(), "--preview-url needs the scheme of --url");
        ensure!(
            !uses_acme || origin.host() == url.host(),
            "ACME's certificate names only the host of --url; use --preview-port, or --cert"
        );
        let address = self.preview_listen.unwrap_or_else(|| match behind_proxy {
            true => ([127, 0, 0, 1], 8081).into(),
            false => (sockets::everywhere(), origin.port()).into(),
        });
        Ok(Some((origin, address)))
    }
}
