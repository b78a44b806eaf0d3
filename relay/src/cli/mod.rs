//! The command line of `transom-relay`.

mod serve;

use std::{io::Write, num::NonZeroU16, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Args, Parser};
use transom_spec::Origin;

use crate::secret::Secret;

/// The relay through which devices reach Transom daemons. It stores nothing, and can't read
/// what it carries.
#[derive(Parser)]
#[command(name = "transom-relay", version)]
enum Command {
    /// Run the relay
    Serve(Box<serve::Options>),
    /// Print the link with which a computer joins this relay
    Invite {
        #[command(flatten)]
        relay: Naming,
        /// The UDP port that daemons dial [default: the URL's port]
        #[arg(long, value_name = "N", env = "TRANSOM_RELAY_QUIC_PORT")]
        quic_port: Option<NonZeroU16>,
    },
}

/// Which relay is meant.
#[derive(Args)]
struct Naming {
    /// Where phones reach the relay, such as https://relay.example.com
    #[arg(long, env = "TRANSOM_RELAY_URL")]
    url: Origin,
    /// The file that holds the relay's secret [default: the text of TRANSOM_RELAY_SECRET]
    #[arg(long, value_name = "FILE", env = "TRANSOM_RELAY_SECRET_FILE")]
    secret_file: Option<PathBuf>,
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(options) => serve::run(*options),
        Command::Invite { relay, quic_port } => invite(relay, quic_port),
    };
    outcome.map_or_else(
        |error| {
            let _ = writeln!(std::io::stderr(), "transom-relay: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn invite(Naming { url, secret_file }: Naming, quic_port: Option<NonZeroU16>) -> Result<()> {
    let quic_port = quic_port.map_or(url.port(), NonZeroU16::get);
    let link = Secret::load(secret_file.as_deref())?.join_link(url, quic_port);
    Ok(writeln!(std::io::stdout(), "{link}")?)
}
