//! When a viewer is skipped ahead.

use std::time::{Duration, Instant};

use proptest::{collection::vec, prelude::*};

use crate::channel::skip_ahead::SkipAhead;

const RATE: Option<f64> = Some(1e6);

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[test]
fn a_burst_is_skipped_only_if_the_viewer_stays_far_behind() {
    let (mut policy, start) = (SkipAhead::default(), Instant::now());
    assert!(!policy.must_skip(0, 3_000_000, RATE, start));
    assert!(!policy.must_skip(2_600_000, 3_000_000, RATE, start + ms(1100)));
    assert!(policy.must_skip(1_000_000, 3_000_000, RATE, start + ms(1100)));
}

#[test]
fn an_interrupt_drops_the_backlog_at_once() {
    let (mut policy, now) = (SkipAhead::default(), Instant::now());
    policy.on_key(false, now);
    assert!(!policy.must_skip(0, 100_000, RATE, now));
    policy.on_key(true, now);
    assert!(policy.must_skip(0, 100_000, RATE, now));
    assert!(!policy.must_skip(0, 2000, RATE, now));
}

#[test]
fn a_flood_is_polled_at_intervals_and_soon_after_a_key() {
    let (mut policy, start) = (SkipAhead::default(), Instant::now());
    assert_eq!(policy.next_poll(0, RATE, start), None);
    policy.on_skipped(2000, start);
    assert_eq!(policy.next_poll(0, RATE, start), Some(start + ms(50)));
    assert_eq!(policy.next_poll(0, Some(80_000.0), start), Some(start + ms(100)));
    policy.on_key(true, start + ms(10));
    assert_eq!(policy.next_poll(0, RATE, start + ms(10)), Some(start + ms(13)));
    assert_eq!(policy.next_poll(0, RATE, start + ms(300)), None);
}

#[test]
fn history_is_owed_after_a_skip_and_waits_for_typing_to_pause() {
    let (mut policy, start) = (SkipAhead::default(), Instant::now());
    policy.on_key(false, start);
    assert_eq!(policy.history_due(), None);
    policy.on_skipped(2000, start);
    policy.on_key(false, start + ms(700));
    assert_eq!(policy.history_due(), Some(start + ms(1700)));
    policy.on_history_sent(900_000);
    assert_eq!(policy.history_due(), None);
    // What piled up while the history was being sent is no reason to skip again.
    assert!(!policy.must_skip(0, 1_000_000, RATE, start + ms(2000)));
    assert!(!policy.must_skip(0, 1_000_000, RATE, start + ms(4000)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn output_that_the_link_can_carry_is_never_skipped_even_just_after_a_flood(
        stretches in vec((1..400_u64, 0..1000_u64), 1..50),
    ) {
        let (mut policy, mut now, mut seq) = (SkipAhead::default(), Instant::now(), 0);
        policy.on_skipped(2000, now);
        for (time, bytes_per_ms) in stretches {
            now += ms(time);
            let head = seq + time.min(250) * bytes_per_ms;
            prop_assert!(!policy.must_skip(seq, head, RATE, now));
            policy.on_caught_up();
            seq = head;
        }
    }
}
