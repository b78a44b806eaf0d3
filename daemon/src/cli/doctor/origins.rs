//! The checks on who serves the app, and on the devices that a relay's code has paired.

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use http_body_util::Empty;
use hyper::{Method, Request, StatusCode, header};
use tokio::time::timeout;
use transom_net::{
    dial::{DialError, Dialler},
    http,
};
use transom_pairing::AppUrl;
use transom_spec::{Origin, limits, wire::origins::AppSource};

use super::report::Report;
use crate::{
    RELEASE,
    cli::{app, destination::Destination, devices, output::device_name},
    export::{MANIFEST, Manifest},
    home::Home,
};

/// Many times the size of a manifest.
const LARGEST_ANSWER: usize = 1 << 20;

/// For a daemon that has joined `relay`. That is asked only if it `is_reachable`.
pub async fn check(
    report: &mut Report,
    home: &Home,
    relay: &Origin,
    is_reachable: bool,
    app_url: Option<&AppUrl>,
) -> Result<()> {
    let lacks_app = is_reachable && app::relay_lacks_app(relay).await;
    match app_url {
        Some(url) => {
            check_export(report, url, relay).await;
            if app::is_daemon_too_old(home).await? {
                let finding = "the daemon is from an earlier release, and ignores the app's URL";
                report.problem(true, "App", finding, "Run `transom down` and `transom up`.");
            }
            if is_reachable && !takes_other_origins(relay).await {
                let finding = "the relay doesn't let an app on another host pair through it";
                let fix =
                    "Upgrade the relay, and have any proxy pass on Access-Control-Allow-Origin.";
                report.problem(true, "App", finding, fix);
            }
        }
        None if lacks_app => {
            let finding = "the relay serves no app, and no app URL is set, so no browser can pair";
            report.problem(true, "App", finding, app::NEEDS_AN_APP);
        }
        None if is_reachable => report.fine("App", "the relay serves it"),
        None => {}
    }
    check_devices(report, home, app_url.is_some() || lacks_app).await;
    Ok(())
}

async fn check_export(report: &mut Report, url: &AppUrl, relay: &Origin) {
    match exported_release(url).await {
        Ok(release) if release == RELEASE => report.fine("App", format!("{url} has {release}")),
        Ok(release) => report.problem(
            false,
            "App",
            format!("{url} has {release}, and this program is {RELEASE}"),
            "If the app is the older, run `transom export-app` and publish it; if not, upgrade Transom here.",
        ),
        Err(error) => report.problem(
            true,
            "App",
            format!("found no exported app at {url}: {error:#}"),
            "Publish all that `transom export-app` writes there, or correct `transom app-url`.",
        ),
    }
    if url.origin().host() == relay.host() {
        report.problem(false, "App", app::SHARES_THE_RELAYS_HOST, "Publish it on another host.");
    }
}

/// Those that a relay's code paired are a problem only for a user who `distrusts_relay`.
async fn check_devices(report: &mut Report, home: &Home, distrusts_relay: bool) {
    let paired = match devices::all_described(&Destination::Local(home.clone())).await {
        Ok(paired) => paired,
        Err(error) => {
            return report.problem(
                true,
                "Devices",
                error,
                "Mend that, to have the devices checked.",
            );
        }
    };
    for device in paired.iter().filter(|device| devices::is_exposed(device)) {
        let verb =
            if device.description.app == Some(AppSource::Relay) { "was" } else { "may have been" };
        let name = device_name(&device.info);
        let finding = format!("{name} {verb} paired through an app that the relay served");
        if !distrusts_relay {
            report.fine("Devices", finding);
            continue;
        }
        let id = &device.info.id;
        let fix =
            format!("It stays exposed to the relay. Pair it again, then: transom revoke {id}");
        report.problem(false, "Devices", finding, fix);
    }
}

async fn exported_release(url: &AppUrl) -> Result<String> {
    let answer = fetch(url.origin(), &format!("{}{MANIFEST}", url.directory())).await?;
    let status = answer.status();
    ensure!(!status.is_redirection(), "it redirects, and the URL must be where that leads");
    ensure!(status == StatusCode::OK, "{MANIFEST} has the HTTP status {status}");
    let manifest = serde_json::from_slice::<Manifest>(answer.body()).ok();
    let manifest = manifest.with_context(|| format!("{MANIFEST} is some other file"))?;
    manifest.release.context("the export is unfinished")
}

/// True as well if the relay can't be asked, which other checks report.
async fn takes_other_origins(relay: &Origin) -> bool {
    let answer = fetch(relay, "/healthz").await.ok().filter(|it| it.status() == StatusCode::OK);
    answer.is_none_or(|answer| answer.headers().contains_key(header::ACCESS_CONTROL_ALLOW_ORIGIN))
}

async fn fetch(origin: &Origin, path: &str) -> Result<hyper::Response<Bytes>> {
    let request = Request::builder().method(Method::GET).uri(path);
    let request = request.header(header::USER_AGENT, "transom").body(Empty::<Bytes>::new())?;
    let exchange = async {
        let socket = Dialler::to(origin).connect().await.map_err(|error| match error {
            // Its own sentence would call the host a relay.
            DialError::Unreachable { cause, .. } => anyhow!(cause),
            error => error.into(),
        })?;
        Ok(http::send(socket, &origin.authority(), request).await?.read(LARGEST_ANSWER).await?)
    };
    timeout(limits::HANDSHAKE, exchange).await.map_err(|_| anyhow!("it gave no answer"))?
}
