//! The command line's grammar and its help.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use transom_spec::limits;

use super::forward::Mapping;

const EXAMPLES: &str = "\
Examples:
  transom up                  Start the daemon, and pair a first device
  transom run -- claude       Start a session here that your phone can see too
  transom attach build        Return to the session named build
  transom -m desk ls          List the sessions of another machine

Environment:
  TRANSOM_HOME       Where state and sockets are kept
  TRANSOM_TRANSPORT  quic or ws, to allow only that transport";

const ABOUT_RELAYS: &str = "\
A relay runs on a server of yours that has a public name or address, with TCP and UDP port 443 open.

There, from the Debian package:
  sudo transom-relay-setup https://relay.example.com

Or without the package:
  openssl rand -hex 32 > secret
  transom-relay serve --url https://relay.example.com --secret-file secret
  transom-relay invite --url https://relay.example.com --secret-file secret

Either prints the link. Then, here:
  transom join 'LINK'
  transom pair";

const ABOUT_STATIC_HOSTS: &str = "\
A relay that serves the app could change it, and so take your shell. To prevent that:
  transom export-app DIR         Then publish DIR on any HTTPS file host but the relay's
  transom app-url URL            On each machine
  transom-relay serve --no-app   On the server; or give --no-app to transom-relay-setup
  transom pair                   For each phone; then revoke its earlier pairing

The app needs an origin that no other site shares, since every page there can use its keys.
After an upgrade, export to the same directory again. Files that aren't the app's are left alone.";

const DETACHING: &str = "To leave it running, press Ctrl-\\ and then d. Ctrl-\\ twice sends one.";

/// Your computer's terminals, on your phone.
#[derive(Parser)]
#[command(name = "transom", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    /// Act on a machine that was paired by `connect`, through its relay
    #[arg(short, long, value_name = "NAME", global = true)]
    pub machine: Option<String>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start the daemon
    Up {
        /// Stay attached and log to stderr, as a service manager expects
        #[arg(long)]
        foreground: bool,
        /// The port of the relay that runs inside the daemon until you join another; 0 picks one
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Stop the daemon; sessions keep running
    Down,
    /// Show whether the daemon runs and reaches its relay
    Status(Json),
    /// Have systemd or launchd keep the daemon running
    Service {
        #[command(subcommand)]
        action: ServiceAction,
    },
    /// Use a relay, so that phones can reach this machine from anywhere
    #[command(after_help = ABOUT_RELAYS)]
    Join {
        /// What `transom-relay invite` printed, or - to read it from stdin
        link: String,
    },
    /// Stop using the relay
    Leave,
    /// Write the app as static files, for a host that isn't the relay
    #[command(after_help = ABOUT_STATIC_HOSTS)]
    ExportApp {
        /// Where to write them; an earlier export there is updated
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        #[command(flatten)]
        preview: Option<ExportPreview>,
    },
    /// Show or set the static host that pairing links lead to
    #[command(after_help = ABOUT_STATIC_HOSTS)]
    AppUrl {
        /// Where the exported app is published, such as https://you.example.net/transom/
        url: Option<String>,
        /// Lead them to the app that the relay serves, as at first
        #[arg(long, conflicts_with = "url")]
        reset: bool,
    },
    /// Show or change this computer's settings
    #[command(args_conflicts_with_subcommands = true)]
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
        #[command(flatten)]
        format: Json,
    },
    /// Check each step between this computer and its relay, and say how to mend what fails
    Doctor,

    /// Show a QR code that pairs one device, and wait for it
    Pair(Json),
    /// List the paired devices
    Devices(Json),
    /// Unpair a device, and close its connections
    Revoke {
        /// Its id, a unique prefix of that, or its label
        #[arg(value_name = "ID")]
        device: String,
        /// Also revoke the devices that it paired
        #[arg(long)]
        cascade: bool,
    },
    /// Pair this computer as a device of another machine, for use with -m
    Connect {
        /// What `transom pair` printed there, or - to read it from stdin
        #[arg(value_name = "PAIRING_LINK", required_unless_present = "relay")]
        link: Option<String>,
        /// What to call that machine [default: its host name]
        #[arg(long = "as", value_name = "NAME")]
        name: Option<String>,
        /// Don't pair again: reach the machine NAME through this relay from now on
        #[arg(long, value_name = "URL", requires = "name", conflicts_with = "link")]
        relay: Option<String>,
    },

    /// Start a session in this directory, and attach to it
    #[command(after_help = DETACHING)]
    Run(Run),
    /// List the sessions
    Ls(Json),
    /// Show a session in this terminal
    #[command(after_help = DETACHING)]
    Attach(Session),
    /// End a session, and take it off the list
    Kill(Session),
    /// Start an exited session's command again, in the same directory
    Restart {
        #[command(flatten)]
        session: Session,
        /// Print the new session's id instead of attaching
        #[arg(short, long)]
        detach: bool,
    },
    /// Name a session
    Rename {
        #[command(flatten)]
        session: Session,
        name: String,
    },
    /// Keep a session at the top of the phone's list
    Pin(Session),
    /// Undo `pin`
    Unpin(Session),
    /// Print the last rows of a session's screen
    Peek {
        #[command(flatten)]
        session: Session,
        #[arg(short = 'n', long, default_value_t = 24)]
        rows: u16,
    },

    /// From inside a session: tell your phone that it needs you
    Notify {
        /// Take the message from a Claude Code or Codex hook's JSON, in the argument or on stdin
        #[arg(long)]
        hook: bool,
        #[arg(trailing_var_arg = true)]
        message: Vec<String>,
    },
    /// From inside a session: offer a file on your phone
    Show { path: String },
    /// Write a whole file to stdout
    Cat {
        /// With -m, a relative path starts at the home directory there
        path: String,
    },
    /// With -m: make ports of this computer lead to loopback ports there, as `ssh -L` does
    Forward {
        /// Such as 8080:5173, or 5173 for the same port at both ends; a LOCAL of 0 takes a free one
        #[arg(required = true, value_name = "LOCAL:REMOTE")]
        ports: Vec<Mapping>,
    },
    /// Speak the protocol as JSON lines on stdin and stdout
    Wire,
    /// Start a session from descriptors 3 (the start socket) and 4 (a directory), for launchers
    #[command(disable_help_flag = true)]
    StartFd {
        /// The runtime limit in seconds, then the command and arguments as `a` + base64url
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Print the completions for a shell
    Completions { shell: Shell },

    /// Write the man pages, as the packages are built
    #[command(hide = true)]
    ManPages { directory: PathBuf },
    /// The daemon in the background, as `up` starts it
    #[command(hide = true)]
    Daemon,
    /// A session's holder, as the daemon starts it
    #[command(hide = true)]
    Holder,
}

#[derive(Subcommand)]
pub enum ServiceAction {
    /// Start the daemon now, at every boot or login, and after a crash
    Install,
    /// Stop the service and remove it; sessions keep running
    Uninstall,
}

#[derive(Subcommand)]
pub enum ConfigAction {
    /// Show every setting, as `config` alone does
    List(Json),
    /// Print one setting's value
    Get {
        #[arg(ignore_case = true)]
        name: Setting,
        /// For relay: print the whole join link, with which anyone can use your relay
        #[arg(long)]
        show_secret: bool,
        #[command(flatten)]
        format: Json,
    },
    /// Change a setting
    Set {
        #[arg(ignore_case = true)]
        name: Setting,
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Return a setting to its default
    Unset {
        #[arg(ignore_case = true)]
        name: Setting,
    },
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "camelCase")]
pub enum Setting {
    /// The static host that pairing links lead to
    #[value(alias = "app-url")]
    AppUrl,
    /// Whether devices may reach loopback ports, for previews and `forward`: true or false
    Forwarding,
    /// Lines of history in each new session, from 0 to 100000
    #[value(alias = "history-lines")]
    HistoryLines,
    /// Whether to keep the computer awake, on mains power, while sessions are in use: true or false
    #[value(alias = "keep-awake")]
    KeepAwake,
    /// The built-in relay's port, from 1 to 65535
    Port,
    /// The relay's join link, or - to read it from stdin
    Relay,
}

#[derive(Args)]
#[group(requires_all = ["preview_dir", "preview_url", "app_url"])]
pub struct ExportPreview {
    /// Also write the files that previews of dev servers need, into this other directory
    #[arg(long, value_name = "DIR", required = false)]
    pub preview_dir: PathBuf,
    /// Where that will be published: the root of another port or a sibling host of the app's
    #[arg(long, value_name = "URL", required = false)]
    pub preview_url: String,
    /// Where the app will be published
    #[arg(long, value_name = "URL", required = false)]
    pub app_url: String,
}

#[derive(Args)]
pub struct Json {
    /// Print JSON, for scripts
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Session {
    /// A session's id, a unique prefix of that, or its name
    #[arg(value_name = "SESSION")]
    pub which: String,
}

#[derive(Args)]
pub struct Run {
    /// Print the session's id instead of attaching
    #[arg(short, long)]
    pub detach: bool,
    /// What to call the session
    #[arg(long)]
    pub name: Option<String>,
    /// End everything that the session started after this long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = runtime)]
    pub max_runtime: Option<u32>,
    /// Start in this directory; with -m, the default is the home directory there
    #[arg(short = 'C', long, value_name = "DIR")]
    pub directory: Option<OsString>,
    /// The command and its arguments; the default is your shell
    #[arg(trailing_var_arg = true, value_name = "CMD")]
    pub command: Vec<OsString>,
}

fn runtime(text: &str) -> Result<u32, String> {
    let text = text.trim().to_lowercase();
    let seconds = text.parse().map(Duration::from_secs);
    let time = seconds.or_else(|_| humantime::parse_duration(&text)).map_err(|e| e.to_string())?;
    if time > limits::RUNTIME {
        return Err("the limit is 30 days".into());
    }
    Ok(time.as_secs_f64().ceil() as u32)
}
