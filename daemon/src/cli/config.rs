//! `transom config`: reads and changes the settings.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde_json::{Map, Value, json};
use transom_spec::limits;

use super::{
    app,
    args::{ConfigAction, Setting},
    output::{say, say_json, table},
    process::lock_commands,
    relay,
};
use crate::{awake, home::Home, settings::Settings};

const HISTORY_LINES: RangeInclusive<u32> = 0..=limits::MAX_HISTORY_LINES;
const PORTS: RangeInclusive<u32> = 1..=65_535;

pub async fn run(home: &Home, action: Option<ConfigAction>, as_json: bool) -> Result<()> {
    match action {
        None => list(&Settings::load(home)?, as_json),
        Some(ConfigAction::List(format)) => list(&Settings::load(home)?, format.json),
        Some(ConfigAction::Get { name, show_secret, format }) => {
            let value = name.value(&Settings::load(home)?, show_secret);
            if format.json { say_json(&value) } else { say(plain(&value)) }
        }
        Some(ConfigAction::Set { name, value }) => match name {
            Setting::AppUrl => app::set_url(home, &value).await,
            Setting::Forwarding => set_forwarding(home, Some(name.switch(&value)?)).await,
            Setting::HistoryLines => {
                set_history(home, Some(name.number(&value, HISTORY_LINES)? as usize))
            }
            Setting::KeepAwake => set_keep_awake(home, Some(name.switch(&value)?)).await,
            Setting::Port => set_port(home, name.number(&value, PORTS)? as u16).await,
            Setting::Relay => relay::join(home, &value).await,
        },
        Some(ConfigAction::Unset { name }) => match name {
            Setting::AppUrl => app::reset_url(home),
            Setting::Forwarding => set_forwarding(home, None).await,
            Setting::HistoryLines => set_history(home, None),
            Setting::KeepAwake => set_keep_awake(home, None).await,
            Setting::Port => {
                relay::change(home, |settings| settings.port = None).await?;
                say("port is unset. From its next start, the daemon chooses one.")
            }
            Setting::Relay => relay::leave(home).await,
        },
    }
}

fn list(settings: &Settings, as_json: bool) -> Result<()> {
    let all = Setting::value_variants().iter();
    if as_json {
        return say_json(&Map::from_iter(all.map(|it| (it.name(), it.value(settings, false)))));
    }
    let row = |setting: &Setting| {
        let value = match setting.value(settings, false) {
            Value::Null => "not set".into(),
            value => plain(&value),
        };
        [setting.name(), value, setting.meaning().into()]
    };
    table(["NAME", "VALUE", "MEANING"], all.map(row))
}

/// The daemon reads this setting whenever it starts a session, so it needs no reload.
fn set_history(home: &Home, lines: Option<usize>) -> Result<()> {
    let _lock = lock_commands(home)?;
    Settings::update(home, |settings| settings.history_lines = lines)?;
    let lines = lines.unwrap_or(limits::HISTORY_LINES);
    say(format_args!("historyLines is {lines}, for sessions that start from now on."))
}

async fn set_forwarding(home: &Home, forwarding: Option<bool>) -> Result<()> {
    relay::change(home, |settings| settings.forwarding = forwarding).await?;
    say(match Settings::load(home)?.forwards() {
        true => "forwarding is true. Paired devices can reach this computer's loopback ports.",
        false => "forwarding is false. No port is forwarded, and open forwards have ended.",
    })
}

async fn set_keep_awake(home: &Home, keep_awake: Option<bool>) -> Result<()> {
    relay::change(home, |settings| settings.keep_awake = keep_awake).await?;
    if !Settings::load(home)?.keeps_awake() {
        return say("keepAwake is false. The computer may sleep while sessions are in use.");
    }
    say(format_args!(
        "keepAwake is true. On mains power, the computer stays awake while sessions are in use, \
         and for {} minutes after.",
        awake::LINGER.as_secs() / 60
    ))
}

async fn set_port(home: &Home, port: u16) -> Result<()> {
    let is_running = relay::set_port(home, port).await?;
    let when = if is_running { "now" } else { "the daemon's next start" };
    say(format_args!(
        "port is {port}, from {when}. A browser that was paired at another port must pair again."
    ))
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl Setting {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::AppUrl => "Where pairing links lead; if not set, to the relay's app",
            Self::Forwarding => "Let devices reach loopback ports, for previews and `forward`",
            Self::HistoryLines => "Lines of history in each new session",
            Self::KeepAwake => "Stay awake on mains power while sessions are in use",
            Self::Port => "The built-in relay's port; if not set, the daemon chooses",
            Self::Relay => "The relay that phones go through; if not set, the built-in one",
        }
    }

    /// The value in force, or null for one that has no fixed default.
    fn value(self, settings: &Settings, show_secret: bool) -> Value {
        match self {
            Self::AppUrl => json!(settings.app_url),
            Self::Forwarding => json!(settings.forwards()),
            Self::HistoryLines => json!(settings.history_lines.unwrap_or(limits::HISTORY_LINES)),
            Self::KeepAwake => json!(settings.keeps_awake()),
            Self::Port => json!(settings.port),
            Self::Relay if show_secret => json!(settings.relay.as_ref().map(ToString::to_string)),
            Self::Relay => json!(settings.relay.as_ref().map(|link| &link.origin)),
        }
    }

    fn switch(self, text: &str) -> Result<bool> {
        match text.trim().to_lowercase().as_str() {
            "true" | "on" => Ok(true),
            "false" | "off" => Ok(false),
            _ => bail!("{} must be true or false", self.name()),
        }
    }

    fn number(self, text: &str, bounds: RangeInclusive<u32>) -> Result<u32> {
        text.trim().parse().ok().filter(|number| bounds.contains(number)).with_context(|| {
            let (least, most) = (bounds.start(), bounds.end());
            format!("{} must be a whole number from {least} to {most}", self.name())
        })
    }
}
