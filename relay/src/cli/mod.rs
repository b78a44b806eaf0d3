//! The command line of `transom-relay`.

mod preview;
mod serve;

use std::{io::Write, num::NonZeroU16, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Args, CommandFactory, Parser};
use clap_complete::Shell;
use transom_spec::Origin;

use crate::{manual, secret::Secret};

const FIRST_STEPS: &str = "\
From the Debian package, this starts the relay and prints its join link:
  sudo transom-relay-setup https://relay.example.com

Otherwise, with TCP and UDP port 443 open:
  openssl rand -hex 32 > secret
  transom-relay serve --url https://relay.example.com --secret-file secret
  transom-relay invite --url https://relay.example.com --secret-file secret";

/// The relay through which devices reach Transom daemons. It stores nothing, and can't read
/// what it carries.
#[derive(Parser)]
#[command(name = "transom-relay", version, after_help = FIRST_STEPS)]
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
    /// Print the completions for a shell
    Completions { shell: Shell },
    /// Write the man pages, as the packages are built
    #[command(hide = true)]
    ManPages { directory: PathBuf },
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
        Command::Completions { shell } => {
            let script = manual::completions("transom-relay", &Command::command(), shell);
            std::io::stdout().write_all(&script).map_err(Into::into)
        }
        Command::ManPages { directory } => manual::write_man_pages(Command::command(), &directory),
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
