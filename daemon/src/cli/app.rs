//! `export-app` and `app-url`: the app on a static host, where the relay can't change it.

use std::path::{self, Path};

use anyhow::{Context, Result, ensure};
use hyper::{Method, StatusCode};
use transom_client::{Connection, Event};
use transom_net::dial::Dialler;
use transom_pairing::AppUrl;
use transom_spec::{
    Origin,
    preview::APP_CONFIG,
    wire::{DaemonMessage, Envelope, caps},
};

use super::{
    args::ExportPreview,
    destination::Destination,
    output::{say, warn},
    process::lock_commands,
};
use crate::{RELEASE, export, home::Home, settings::Settings};

pub const OLD_DAEMON: &str = "the running daemon is from an earlier release, so its links still \
    lead to the relay's app; run `transom down` and `transom up`, which keep its sessions";
pub const NEEDS_AN_APP: &str = "Put the app on a static host with `transom export-app DIR`, and \
    then run `transom app-url URL`.";
pub const SHARES_THE_RELAYS_HOST: &str =
    "the app is on the relay's own host, so whoever breaks in there can still change it";

const OWN_ORIGIN: &str = "\
The app needs an origin that no other site shares. Every page with the same host and port can use
its keys, and so your shell. On GitHub Pages, all of an account's sites share NAME.github.io.";

pub fn export(directory: &Path, preview: Option<ExportPreview>) -> Result<()> {
    let preview_origin = preview.map(|it| export_preview(&it, directory)).transpose()?;
    let was_there = export::write(directory, RELEASE, export::app_files()?)?;
    match preview_origin {
        Some(origin) => export::name_preview_origin(directory, origin)?,
        None if directory.join(APP_CONFIG).exists() => {
            warn("this app has a preview origin, whose files were not updated; see --preview-dir");
        }
        None => {}
    }
    let (done, next) = match was_there {
        true => ("Updated", "publish it again. Phones then update by themselves."),
        false => {
            ("Wrote", "publish it over HTTPS, away from the relay, and run: transom app-url URL")
        }
    };
    say(format_args!(
        "{done} the app, release {RELEASE}, in {}.\n\n{OWN_ORIGIN}\n\nNext, {next}",
        directory.display()
    ))
}

/// Writes the preview's directory, and gives its origin.
fn export_preview(options: &ExportPreview, app_directory: &Path) -> Result<Origin> {
    let (app, preview): (AppUrl, AppUrl) = (
        options.app_url.parse().context("--app-url")?,
        options.preview_url.parse().context("--preview-url")?,
    );
    ensure!(
        preview.origin() != app.origin(),
        "previews are untrusted, so they need another port or host than the app"
    );
    ensure!(preview.directory() == "/", "previews need the root of their host, with no path");
    let (directory, other) =
        (path::absolute(&options.preview_dir)?, path::absolute(app_directory)?);
    ensure!(
        !directory.starts_with(&other) && !other.starts_with(&directory),
        "the app and the preview need separate directories, with neither inside the other"
    );
    export::write(&directory, RELEASE, export::preview_files(app.origin().clone())?)?;
    say(format_args!("Wrote the preview in {}, for {preview}", options.preview_dir.display()))?;
    Ok(preview.origin().clone())
}

/// `transom app-url` alone. Only the URL goes to stdout, for scripts.
pub async fn show_url(home: &Home) -> Result<()> {
    let settings = Settings::load(home)?;
    let Some(url) = &settings.app_url else {
        warn("no app URL is set, so pairing links lead to the app that the relay serves");
        return Ok(());
    };
    say(url)?;
    if settings.relay.is_none() {
        warn("until a relay is joined, pairing links lead to localhost instead");
    }
    if is_daemon_too_old(home).await? {
        warn(OLD_DAEMON);
    }
    Ok(())
}

pub async fn set_url(home: &Home, typed: &str) -> Result<()> {
    let url: AppUrl = typed.parse()?;
    let relay = Settings::load(home)?.relay.map(|link| link.origin);
    ensure!(
        relay.as_ref() != Some(url.origin()),
        "that is the relay's own address; to use the app that it serves: transom app-url --reset"
    );
    store(home, Some(url.clone()))?;
    ensure!(!is_daemon_too_old(home).await?, "the URL is saved, but {OLD_DAEMON}");
    let Some(relay) = relay else {
        return say(format_args!(
            "Pairing links will lead to {url} once you join a relay.\nUntil then they lead to \
             localhost, since the built-in relay serves only its own app."
        ));
    };
    if relay.host() == url.origin().host() {
        warn(SHARES_THE_RELAYS_HOST);
    }
    say(format_args!(
        "Pairing links now lead to {url}\nNext: check it with `transom doctor`, pair each phone \
         again, and revoke its earlier pairing."
    ))
}

pub fn reset_url(home: &Home) -> Result<()> {
    store(home, None)?;
    say("Pairing links now lead to the app that the relay serves. Paired devices keep working.")
}

/// Whether the relay says that it has no app. False if it can't be asked.
pub async fn relay_lacks_app(relay: &Origin) -> bool {
    let answer = Dialler::to(relay).request(Method::HEAD, "/pair", Default::default()).await;
    matches!(answer, Ok((StatusCode::NOT_FOUND, _)))
}

/// Whether a daemon runs that would ignore the app's URL.
pub async fn is_daemon_too_old(home: &Home) -> Result<bool> {
    match Destination::Local(home.clone()).connect_if_up(&[]).await? {
        Some(connection) => Ok(!knows_origins(connection).await?),
        None => Ok(false),
    }
}

async fn knows_origins(mut connection: Connection) -> Result<bool> {
    Ok(match connection.next().await? {
        Event::Control {
            message: Some(Envelope { message: DaemonMessage::Welcome(it), .. }),
            ..
        } => it.has(caps::ORIGINS),
        _ => false,
    })
}

/// The daemon reads this setting whenever it makes a link, so it needs no reload.
fn store(home: &Home, url: Option<AppUrl>) -> Result<()> {
    let _lock = lock_commands(home)?;
    Ok(Settings::update(home, |settings| settings.app_url = url)?)
}
