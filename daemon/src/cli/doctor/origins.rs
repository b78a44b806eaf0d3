//! The checks on who serves the app, and on the devices that a relay's code has paired.

use anyhow::{Context, Result, ensure};
use hyper::{StatusCode, header};
use transom_pairing::AppUrl;
use transom_spec::{Origin, wire::origins::AppSource};

use super::{fetch::fetch, preview, report::Report};
use crate::{
    RELEASE,
    cli::{app, destination::Destination, devices, output::device_name},
    export::{MANIFEST, Manifest},
    home::Home,
};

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
        None if is_reachable => {
            report.fine("App", "the relay serves it");
            preview::check(report, relay, "/", false).await;
        }
        None => {}
    }
    check_devices(report, home, app_url.is_some() || lacks_app).await;
    Ok(())
}

async fn check_export(report: &mut Report, url: &AppUrl, relay: &Origin) {
    match exported_release(url).await {
        Ok(release) if release == RELEASE => {
            report.fine("App", format!("{url} has {release}"));
            preview::check(report, url.origin(), url.directory(), true).await;
        }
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
        let fix = format!(
            "It stays exposed to the relay. Pair it again with a code from `transom pair`, then: transom revoke {id} --cascade"
        );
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
