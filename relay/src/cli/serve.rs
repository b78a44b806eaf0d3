//! `transom-relay serve`: from flags to listening sockets, and a graceful stop.

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum, builder::FalseyValueParser};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use tokio_rustls::TlsAcceptor;
use tracing::{Level, info, warn};
use tracing_subscriber::{filter::Targets, prelude::*};
use transom_spec::Origin;

use super::{Naming, preview};
use crate::{
    certificates::{
        ACME_CHALLENGE, Certificates,
        acme::{self, Acme},
        files::CertificateFiles,
    },
    congestion,
    http::{self, Port},
    limiter::Limits,
    relay::{Ingress, Relay, Site},
    secret::Secret,
    sockets, uplink,
};

/// How long channels and uplinks get to hear that the relay is stopping.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    relay: Naming,
    /// The address for TCP, and for UDP too [default: every address, at the URL's port; behind a
    /// proxy, 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR:PORT", env = "TRANSOM_RELAY_LISTEN")]
    listen: Option<SocketAddr>,
    /// Another address for UDP, on which daemons dial QUIC
    #[arg(long, value_name = "ADDR:PORT", env = "TRANSOM_RELAY_QUIC_LISTEN")]
    quic_listen: Option<SocketAddr>,
    /// Serve no app, so that a break-in here can't reach a shell; phones then get the app from a
    /// static host (see `transom export-app --help`)
    #[arg(long, env = "TRANSOM_RELAY_NO_APP", value_parser = FalseyValueParser::new())]
    no_app: bool,
    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, value_name = "ADDR:PORT", env = "TRANSOM_RELAY_METRICS_LISTEN")]
    metrics_listen: Option<SocketAddr>,
    /// A name that no other replica has, and that outlasts restarts [default: the host's name
    /// and the UDP address]
    #[arg(long, value_name = "NAME", env = "TRANSOM_RELAY_REPLICA")]
    replica: Option<String>,
    /// The form of the log, which goes to stderr
    #[arg(long, value_name = "FORMAT", env = "TRANSOM_RELAY_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    #[command(flatten)]
    preview: preview::Options,
    #[command(flatten)]
    tls: Tls,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "TLS (by ACME, unless --cert or --behind-proxy is given)")]
struct Tls {
    /// A PEM certificate chain, read again when it changes
    #[arg(long, value_name = "FILE", env = "TRANSOM_RELAY_CERT", requires = "key")]
    cert: Option<PathBuf>,
    /// Its PEM private key
    #[arg(long, value_name = "FILE", env = "TRANSOM_RELAY_KEY", requires = "cert")]
    key: Option<PathBuf>,
    /// Serve plain HTTP to a reverse proxy, and believe its X-Forwarded-For
    #[arg(long, env = "TRANSOM_RELAY_BEHIND_PROXY", value_parser = FalseyValueParser::new())]
    behind_proxy: bool,
    #[command(flatten)]
    acme: acme::Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(options: Options) -> Result<()> {
    let Options { relay: Naming { url, secret_file }, tls, .. } = &options;
    ensure!(
        !(tls.behind_proxy && tls.cert.is_some()),
        "--behind-proxy leaves TLS to the proxy, so it can't be used with --cert"
    );
    ensure!(
        url.is_secure() || tls.behind_proxy,
        "browsers give the app no cryptography over plain HTTP, so --url must begin with https://"
    );
    let secret = Secret::load(secret_file.as_deref())?;
    start_logging(options.log_format);
    // Each connection is a descriptor, and the usual soft limit is about a thousand.
    if let Ok((_, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard, hard);
    }
    tokio::runtime::Runtime::new()?.block_on(serve(options, secret))
}

async fn serve(options: Options, secret: Secret) -> Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let url = &options.relay.url;
    let behind_proxy = options.tls.behind_proxy;
    let ingress = if behind_proxy { Ingress::Proxy } else { Ingress::Direct };
    let certificates = Certificates::new(&secret)?;
    let uses_acme = !behind_proxy && options.tls.cert.is_none();
    let preview = options.preview.resolve(url, behind_proxy, uses_acme)?;

    let address = options.listen.unwrap_or_else(|| match behind_proxy {
        true => ([127, 0, 0, 1], 8080).into(),
        false => (sockets::everywhere(), url.port()).into(),
    });
    let listener = bind(sockets::tcp, "TCP", address)?;
    let tcp = listener.local_addr()?;
    let socket = bind(sockets::udp, "UDP", options.quic_listen.unwrap_or(tcp))?;
    let udp = socket.local_addr()?;
    let replica = match options.replica {
        Some(name) => name,
        None => format!("{} {udp}", nix::unistd::gethostname()?.display()),
    };
    let endpoint = uplink::quic::endpoint(socket, &secret, &replica, &certificates)?;
    // The preview's bootstrap is code too.
    let (preview, preview_listener) =
        preview.filter(|_| !options.no_app).and_then(listen_for_previews).unzip();
    let site = (!options.no_app).then(|| Site { app: url.clone(), preview });
    congestion::warn_unless_bbr(&ingress, tcp.ip());
    let relay = Relay::new(&secret, ingress, site, options.limits);
    let tls = options.tls.start(&relay, &certificates, url).await?;
    if let Some(address) = options.metrics_listen {
        let listener = bind(sockets::tcp, "TCP", address)?;
        info!(address = %listener.local_addr()?, "serving metrics");
        relay.spawn_until_stop(http::serve_metrics(relay.clone(), listener));
    }
    relay.tasks.spawn(uplink::quic::serve(relay.clone(), endpoint));
    if let Some(listener) = preview_listener {
        relay.spawn_until_stop(http::serve(relay.clone(), Port::Preview, listener, tls.clone()));
    }
    relay.spawn_until_stop(http::serve(relay.clone(), Port::Main, listener, tls));
    info!(%url, %tcp, %udp, app = !options.no_app, version = env!("CARGO_PKG_VERSION"), "listening");
    if behind_proxy && !tcp.ip().is_loopback() {
        warn!(%tcp, "whoever reaches this address can forge X-Forwarded-For; let only the proxy");
    }

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    info!("stopping");
    relay.stopping.cancel();
    relay.tasks.close();
    let _ = tokio::time::timeout(GRACE, relay.tasks.wait()).await;
    Ok(())
}

impl Tls {
    async fn start(
        self,
        relay: &Relay,
        certificates: &Arc<Certificates>,
        url: &Origin,
    ) -> Result<Option<TlsAcceptor>> {
        match self.cert.zip(self.key) {
            _ if self.behind_proxy => return Ok(None),
            Some((chain, key)) => {
                let files = CertificateFiles::load(certificates.clone(), &chain, &key).await?;
                relay.spawn_until_stop(files.watch());
            }
            None => relay
                .spawn_until_stop(Acme::load(certificates.clone(), url, self.acme)?.keep_fresh()),
        }
        Ok(Some(Arc::new(certificates.server_config(&[http::HTTP_1_1, ACME_CHALLENGE])).into()))
    }
}

/// Terminals matter more than previews, so a port that is taken doesn't stop the relay.
fn listen_for_previews((origin, address): (Origin, SocketAddr)) -> Option<(Origin, TcpListener)> {
    let listener = sockets::tcp(address).inspect_err(|error| {
        warn!(%address, %error, "previews are off; choose another --preview-port or --preview-listen");
    }).ok()?;
    info!(%origin, address = %listener.local_addr().ok()?, "serving previews");
    Some((origin, listener))
}

fn bind<T>(open: fn(SocketAddr) -> io::Result<T>, kind: &str, address: SocketAddr) -> Result<T> {
    open(address).map_err(|error| {
        let advice = match error.kind() {
            io::ErrorKind::AddrInUse => "; if a web server has the port, see --behind-proxy",
            io::ErrorKind::PermissionDenied => "; ports below 1024 need CAP_NET_BIND_SERVICE",
            _ => "",
        };
        anyhow!("can't listen on {kind} {address}: {error}{advice}")
    })
}

fn start_logging(format: LogFormat) {
    // Libraries warn about what strangers send, which would let strangers fill the log.
    let ours = Targets::new().with_target("transom_relay", Level::INFO).with_default(Level::ERROR);
    // The subscriber would report a failed write with `eprintln`, which panics when that fails too.
    let log = tracing_subscriber::fmt().log_internal_errors(false);
    let log = log.with_writer(io::stderr).with_target(false);
    match format {
        LogFormat::Text => log.finish().with(ours).init(),
        LogFormat::Json => log.json().flatten_event(true).finish().with(ours).init(),
    }
}
