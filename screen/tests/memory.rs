//! Peak memory, in a process of its own so that no other test adds to it.
#![cfg(test)]
#![cfg(target_os = "linux")]

use transom_screen::{Effects, Screen};
use transom_spec::Size;

fn peak_mib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<usize>().unwrap() / 1024
}

#[test]
fn no_output_and_no_resize_takes_much_more_than_a_full_history() {
    let mut screen = Screen::new(Size { cols: 120, rows: 40 }, 10_000);
    let mut print = |text: String| screen.feed(text.as_bytes(), &mut Effects::default());
    let padding = "x".repeat(1000);
    (0..100_000).for_each(|n| print(format!("\x1b]8;;file:///{n}/{}\x07.", &padding[..n % 1000])));
    let mark = |n: u32| char::from_u32(0x300 + n % 100).unwrap();
    (0..300_000).for_each(|n| print(format!("e{}{}{}", mark(n), mark(n / 100), mark(n / 10_000))));
    print("\x1b]0;".into());
    (0..100_000).for_each(|_| print(padding.clone()));
    print("\x07\x1b]8;;\x07".into());
    (0..1300).for_each(|_| print(padding.clone()));
    assert!(peak_mib() < 48, "{} MiB after output", peak_mib());

    screen.resize(Size { cols: 2, rows: 40 });
    assert!(peak_mib() < 64, "{} MiB after narrowing", peak_mib());

    // The most memory that a cell can take is a style of its own.
    screen.resize(Size { cols: 500, rows: 40 });
    let stripes = "\x1b[31m漢\x1b[32mx".repeat(1000);
    (0..3000).for_each(|_| screen.feed(stripes.as_bytes(), &mut Effects::default()));
    assert!(peak_mib() < 64, "{} MiB after one endless line", peak_mib());
    assert_eq!(screen.snapshot(0).omitted_lines, 1);
}
