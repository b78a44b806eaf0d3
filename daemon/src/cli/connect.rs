//! `transom connect`: makes this computer a device of other machines.

use std::{fs, io, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use transom_client::{Connection, Device};
use transom_pairing::{PairingLink, machines_in_link};
use transom_spec::{
    MachineId, Origin, text,
    wire::{
        ClientMessage, Transport,
        origins::{AppSource, Description, InstallId},
    },
};
use transom_store::{self as store, Stored};

use super::{
    destination::{Destination, is_name_character, machine_file, machine_names},
    output::{link_argument, say, warn},
    process::lock_commands,
};
use crate::home::Home;

/// Leaves room for a number, within the limit on a machine's name.
const DERIVED_NAME_BYTES: usize = 48;

/// `install.json`: what tells a machine's owner that two pairings are both this computer's.
#[derive(Serialize, Deserialize)]
struct Install {
    id: InstallId,
}

impl Stored for Install {
    const VERSION: u32 = 1;
}

/// Pairs with each machine in a link. One that fails doesn't stop the others.
pub async fn pair(home: &Home, link: &str, name: Option<&str>) -> Result<()> {
    let links = machines_in_link(&link_argument(link)?)?;
    if let [link] = &links[..] {
        return say(pair_with(home, link, name).await?);
    }
    let count = links.len();
    ensure!(
        name.is_none(),
        "this link pairs with {count} machines; leave out --as, and each gets its own name"
    );
    let (mut reports, mut failed) = (Vec::new(), 0);
    for link in &links {
        match pair_with(home, link, None).await {
            Ok(report) => reports.push(say(report)),
            Err(error) => {
                warn(format_args!("machine {} at {}: {error:#}", link.machine.id, link.origin));
                failed += 1;
            }
        }
    }
    ensure!(failed == 0, "paired with only {} of {count} machines", count - failed);
    reports.into_iter().collect()
}

/// Reaches a paired machine through another relay from now on, if it answers there.
pub async fn follow_relay(home: &Home, name: &str, typed: &str) -> Result<()> {
    let typed = typed.trim();
    let relay: Origin =
        if typed.contains("://") { typed.parse() } else { format!("https://{typed}").parse() }?;
    let Destination::Remote(mut device) = Destination::named(Some(name))? else {
        bail!("`{name}` is not a paired machine");
    };
    let before = std::mem::replace(&mut device.origin, relay);
    // The handshake proves the machine's key, so a wrong or hostile relay can't pass.
    let reach = async {
        let channel = device.open_channel(Some(Transport::Ws)).await?;
        Connection::open(channel, &[]).request(ClientMessage::Ping).await
    };
    let name = name.trim();
    reach.await.with_context(|| format!("`{name}` still goes through {before}"))?;
    store::save(&machine_file(home, name)?, &*device)?;
    say(format_args!("`{name}` now goes through {}.", device.origin))
}

/// Returns the sentence that reports it.
async fn pair_with(home: &Home, link: &PairingLink, name: Option<&str>) -> Result<String> {
    let name = name.map(|name| name.trim().to_owned()).or_else(|| name_of(home, link.machine.id));
    let file = machine_file(home, name.as_deref().unwrap_or("new"))?;
    if let Some(name) = &name
        && let Some(earlier) = store::load::<Device>(&file)?
    {
        let advice = format!("choose another name, or remove {}", file.display());
        ensure!(earlier.machine.id == link.machine.id, "`{name}` is another machine; {advice}");
    }
    // If saving failed after pairing, the link would be spent on a device whose key is lost.
    check_writable(&file).with_context(|| format!("could not write {}", file.display()))?;
    let install_id = Some(install_id(home)?);
    let description = Description { app: Some(AppSource::None), app_origin: None, install_id };
    let device = Device::pair_described(link, &crate::host_name(), description).await;
    let device = device.context("could not pair")?;

    let machine = text::printable(&device.grant.machine_name);
    let save = || {
        let name = name.map_or_else(|| free_name(home, &machine), Ok)?;
        store::save(&machine_file(home, &name)?, &device)?;
        anyhow::Ok(name)
    };
    let name = save().with_context(|| {
        let id = &device.grant.device_id;
        format!("the pairing is lost, so run `transom revoke {id}` on the other machine")
    })?;
    Ok(format!("Paired with {machine}. Try: transom -m {name} ls"))
}

/// What this computer calls a machine that it has paired with before.
fn name_of(home: &Home, machine: MachineId) -> Option<String> {
    let device = |name: &str| store::load::<Device>(&machine_file(home, name).ok()?).ok()?;
    let mut names = machine_names(home).ok()?.into_iter();
    names.find(|name| device(name).is_some_and(|device| device.machine.id == machine))
}

/// A name that no machine has yet, made from the first part of a host name.
fn free_name(home: &Home, host_name: &str) -> Result<String> {
    let host = host_name.split('.').next().unwrap_or_default().to_lowercase();
    let plain = host.replace(|c| !is_name_character(c), "-");
    let plain = plain[..plain.floor_char_boundary(DERIVED_NAME_BYTES)].trim_matches('-');
    let (stem, taken) = (if plain.is_empty() { "machine" } else { plain }, machine_names(home)?);
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut names = [stem.to_owned()].into_iter().chain(numbered);
    names.find(|name| !taken.contains(name)).context("every name is taken")
}

fn install_id(home: &Home) -> Result<InstallId> {
    let _lock = lock_commands(home)?;
    if let Some(Install { id }) = store::load(&home.install())? {
        return Ok(id);
    }
    let id = InstallId(transom_pairing::random());
    store::save(&home.install(), &Install { id })?;
    Ok(id)
}

fn check_writable(file: &Path) -> io::Result<()> {
    let trial = file.with_extension("trial");
    store::replace(&trial, &[&[0; 1024]])?;
    fs::remove_file(trial)
}
