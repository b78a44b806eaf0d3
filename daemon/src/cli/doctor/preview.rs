//! The check that previews have an origin, and that a browser could reach it.

use anyhow::{Context, Result, ensure};
use hyper::StatusCode;
use serde::de::DeserializeOwned;
use transom_spec::{
    Origin,
    preview::{APP_CONFIG, AppConfig, PREVIEW_CONFIG, PreviewConfig},
};

use super::{fetch::fetch, report::Report};

const GIVE_THE_RELAY_ONE: &str = "On the server, run `sudo transom-relay-setup URL` again, or add \
    `--preview-port 8443` to `transom-relay serve`. Then open TCP port 8443.";
const EXPORT_ONE: &str = "Export the preview too, and publish it: see `transom export-app --help`.";

/// For the app in `directory` of the origin `app`. Terminals work without previews, so nothing here
/// is fatal.
pub async fn check(report: &mut Report, app: &Origin, directory: &str, is_static: bool) {
    let Ok(AppConfig { origin }) = config(app, &format!("{directory}{APP_CONFIG}")).await else {
        let fix = if is_static { EXPORT_ONE } else { GIVE_THE_RELAY_ONE };
        let finding = "the app has no preview origin, so phones can't show dev servers";
        return report.problem(false, "Preview", finding, fix);
    };
    match config::<PreviewConfig>(&origin, &format!("/{PREVIEW_CONFIG}")).await {
        Ok(named) if named.app == *app => report.fine("Preview", format!("{origin} answers")),
        Ok(named) => report.problem(
            false,
            "Preview",
            format!("{origin} runs previews for the app at {}, and not at {app}", named.app),
            if is_static { EXPORT_ONE } else { "Have the proxy pass that address to this relay." },
        ),
        Err(error) => {
            let fix = match is_static {
                true => "Publish the preview's directory at the root of that address.".into(),
                false => format!(
                    "Open TCP port {} in the server's firewalls, and have any proxy pass it to --preview-listen.",
                    origin.port()
                ),
            };
            report.problem(false, "Preview", format!("can't use {origin}: {error:#}"), fix);
        }
    }
}

async fn config<T: DeserializeOwned>(origin: &Origin, path: &str) -> Result<T> {
    let answer = fetch(origin, path).await?;
    ensure!(answer.status() == StatusCode::OK, "{path} has the HTTP status {}", answer.status());
    serde_json::from_slice(answer.body()).with_context(|| format!("{path} is some other file"))
}
