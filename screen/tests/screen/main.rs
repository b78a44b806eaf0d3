//! The emulator through its public interface. `web/tests/snapshots` compares it with xterm.js.

mod bounds;
mod events;
mod history;
mod mirror;
mod profile;
mod properties;
mod queries;
mod snapshots;
mod stream;
mod tracker;

use proptest::test_runner::{Config, RngSeed};
use transom_screen::{Effects, Screen};
use transom_spec::Size;

fn seeded() -> Config {
    Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn screen(cols: u16, rows: u16) -> Screen {
    Screen::new(Size { cols, rows }, 10_000)
}

fn feed(screen: &mut Screen, bytes: impl AsRef<[u8]>) -> Effects {
    let mut effects = Effects::default();
    screen.feed(bytes.as_ref(), &mut effects);
    effects
}

fn effects_of(bytes: impl AsRef<[u8]>) -> Effects {
    feed(&mut screen(80, 24), bytes)
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("valid UTF-8")
}
