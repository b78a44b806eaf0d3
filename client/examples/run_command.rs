//! Pairs with a machine, lists its sessions, runs a command there and prints the output.
//!
//! ```sh
//! cargo run --example run_command -- 'LINK FROM transom pair' 'uname -a'
//! ```
//!
//! This program was written against the first release. It must keep compiling as it is.

use std::{
    env,
    error::Error,
    io::{self, Write},
    process::ExitCode,
};

use transom_client::{Connection, Device, Event};
use transom_pairing::PairingLink;
use transom_spec::{
    text,
    wire::{ClientMessage, Command, DaemonMessage, Spawn},
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [link, command] = &arguments[..] else {
        return Err("usage: run_command PAIRING_LINK COMMAND".into());
    };

    // A link works once. A real program would store the device, and pair only the first time.
    let device = Device::pair(&link.parse::<PairingLink>()?, "run_command example").await?;
    let mut connection = Connection::open(device.open_channel(None).await?, &[]);

    if let DaemonMessage::Sessions { sessions } = connection.request(ClientMessage::List).await? {
        for session in sessions {
            writeln!(io::stderr(), "{} {}", session.id, text::printable(&session.name))?;
        }
    }

    let spawn = Spawn { cmd: Some(Command::Line(command.clone())), ..Spawn::default() };
    connection.request(ClientMessage::Spawn(spawn)).await?;
    loop {
        match connection.next().await? {
            Event::Frame(output) => io::stdout().write_all(&output.payload)?,
            Event::Control { message: Some(envelope), .. } => {
                if let DaemonMessage::Exit { exit, .. } = envelope.message {
                    connection.close().await;
                    return Ok(exit.code.into());
                }
            }
            // A message from a later release.
            Event::Control { message: None, .. } => {}
        }
    }
}
