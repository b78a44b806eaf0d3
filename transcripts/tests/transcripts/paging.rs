//! Pages, following, and files that are not as they should be.

use std::fs;

use nix::{sys::stat::Mode, unistd::mkfifo};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::{Value, json};
use transom_spec::{
    limits,
    wire::conversation::{Batch, Entry},
};
use transom_transcripts::{
    Format::{Claude, Codex},
    Transcript,
};

use crate::rows::{
    File,
    claude::{self, answer, blob, row, user},
    codex,
};

const UNREADABLE: &str =
    "note: A part of the transcript could not be read. The terminal may show it.";

#[test]
fn a_missing_file_is_empty_and_a_fifo_is_refused() {
    let file = File::new(Claude, &[]);
    fs::remove_file(&file.transcript.path).unwrap();
    assert_eq!(file.transcript.page(None).unwrap(), Batch::default());
    assert_eq!(file.transcript.after(9).unwrap(), Batch::default());
    assert!(file.is_complete());

    mkfifo(&file.transcript.path, Mode::S_IRWXU).unwrap();
    let error = file.transcript.page(None).unwrap_err().to_string();
    assert!(error.ends_with("is not a regular file"), "{error}");
}

#[test]
fn a_page_is_bounded_in_entries_in_text_and_in_what_it_reads() {
    let last_page =
        |row: String, count| File::new(Claude, &vec![row; count]).transcript.page(None).unwrap();
    assert_eq!(last_page(answer("a"), 100).entries.len(), 60);
    assert_eq!(last_page(answer(&"a".repeat(40_000)), 10).entries.len(), 3);
    let noise = last_page(blob(1 << 20), 10);
    assert!(noise.entries.is_empty() && noise.start > 0);

    let long = last_page(answer(&"€".repeat(100_000)), 1);
    let [Entry::Answer { content }] = &long.entries[..] else { panic!() };
    assert!(content.truncated && content.text.len() == limits::AGENT_TEXT / 3 * 3);
}

#[test]
fn a_half_written_row_waits() {
    let (first, second) = (user("one"), user("two"));
    let file = File::new(Claude, &[first.clone(), second.trim_end().into()]);
    let end = first.len() as u64;
    assert_eq!(file.shown(), ["> one"]);
    assert_eq!(file.transcript.after(end).unwrap(), Batch { start: end, end, entries: vec![] });
    file.append("\n");
    assert_eq!(file.transcript.after(end).unwrap().entries.len(), 1);
}

#[test]
fn a_follower_that_is_lost_or_far_behind_gets_the_last_page() {
    let file = File::new(Claude, &vec![answer("a"); 3000]);
    let last = file.transcript.page(None).unwrap();
    for offset in [0, last.start + 1, last.end + 1, u64::MAX] {
        assert_eq!(file.transcript.after(offset).unwrap(), last);
    }
}

#[test]
fn a_run_of_broken_or_huge_rows_is_one_note_and_huge_noise_is_none() {
    let huge = user("@").replace('@', &"x".repeat(limits::TRANSCRIPT_ROW));
    let wrong_shape = row(json!({"type": "assistant", "message": 7}));
    let file =
        File::new(Claude, &[user("one"), "{\n".into(), wrong_shape, user("two"), "\n".into()]);
    assert_eq!(file.shown(), ["> one", UNREADABLE, "> two"]);
    assert_eq!(File::new(Claude, &[huge]).shown(), [UNREADABLE]);
    assert_eq!(File::new(Claude, &[blob(limits::TRANSCRIPT_ROW)]).shown(), [""; 0]);
}

#[test]
fn half_an_emoji_does_not_spoil_its_row() {
    let cut = user("@").replace('@', r"\ud83d\ude00 \\ud83d \ud83d");
    assert_eq!(File::new(Claude, &[cut]).shown(), ["> 😀 \\ud83d \u{fffd}"]);
}

#[test]
fn unknown_rows_are_skipped_unless_there_is_nothing_else() {
    for (format, known) in [(Claude, answer("hi")), (Codex, codex::message("AgentMessage", "hi"))] {
        let file = File::new(format, &vec![row(json!({"type": "turn.v9", "text": "hi"})); 20]);
        assert!(file.shown()[0].contains("doesn't know"));
        file.append(known);
        assert_eq!(file.shown(), ["hi"]);
    }
}

/// Rows of both agents, among them those whose meaning depends on earlier ones.
fn good_row() -> impl Strategy<Value = String> {
    (0..15, "[ab]", prop_oneof![20 => 1..20usize, 1 => 20_000..70_000usize]).prop_map(
        |(kind, id, length)| {
            let text = "x".repeat(length);
            match kind {
                0 => user(text),
                1 => answer(&text),
                2 => claude::bash(&id, &text),
                3 => claude::result(&id, &text, false, Value::Null),
                4 => blob(length),
                5 => user("<bash-input>ls</bash-input>"),
                6 => user("<bash-stdout>a</bash-stdout>"),
                7 => codex::message("AgentMessage", &text),
                8 => codex::exec(&id, "ls"),
                9 => codex::ran(&id, "ls", "completed", &text),
                10 => codex::output(&id, &text),
                11 => codex::script(&id, "await tools.exec_command({cmd: 'ls'})"),
                12 => codex::ran("exec-1", "ls", "completed", &text),
                13 => codex::script_output(&id, "Script completed"),
                _ => codex::event("turn_aborted"),
            }
        },
    )
}

fn any_row() -> impl Strategy<Value = Vec<u8>> {
    let damaged = (good_row(), any::<Index>(), any::<u8>()).prop_map(|(row, index, byte)| {
        let mut row = row.into_bytes();
        *index.get_mut(&mut row) = byte;
        row
    });
    prop_oneof![8 => good_row().prop_map(String::into_bytes), 2 => damaged, 1 => vec(any::<u8>(), 0..40)]
}

fn page_backwards(transcript: &Transcript) -> Vec<Entry> {
    let mut page = transcript.page(None).unwrap();
    let mut entries = page.entries;
    while page.start > 0 {
        let end = page.start;
        page = transcript.page(Some(end)).unwrap();
        assert!(page.start < end && page.end == end);
        entries.splice(..0, page.entries);
    }
    // This note is about a page, not about a row.
    entries.retain(|it| !matches!(it, Entry::Note { text } if text.contains("doesn't know")));
    entries
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(48) })]

    #[test]
    fn following_a_growing_file_gives_what_paging_backwards_does(
        format in prop_oneof![Just(Claude), Just(Codex)],
        rows in vec(any_row(), 0..300),
        cuts in vec(any::<Index>(), 0..6),
    ) {
        let bytes = rows.concat();
        let mut cuts: Vec<_> = cuts.iter().map(|cut| cut.index(bytes.len() + 1)).collect();
        cuts.extend([0, bytes.len()]);
        cuts.sort();

        let file = File::new(format, &[]);
        let (mut followed, mut end) = (Vec::new(), 0);
        for piece in cuts.windows(2) {
            file.append(&bytes[piece[0]..piece[1]]);
            file.transcript.latest_turn().unwrap();
            loop {
                let batch = file.transcript.after(end).unwrap();
                prop_assert_eq!(batch.start, end);
                followed.extend(batch.entries);
                if std::mem::replace(&mut end, batch.end) == batch.end {
                    break;
                }
            }
        }
        prop_assert_eq!(end as usize, bytes.iter().rposition(|it| *it == b'\n').map_or(0, |it| it + 1));
        prop_assert!(followed == page_backwards(&file.transcript));
    }
}
