//! Codex's calls from within a script.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use transom_transcripts::{Action, Format::Codex};

use crate::rows::{File, codex::*, command};

const LS: &str = "await tools.exec_command({cmd: 'ls'});";
const HIDDEN: &str = "await tools.exec_command({cmd: 'l' + 's'});";

#[test]
fn the_calls_of_a_plain_script_are_pending_one_by_one() {
    let source = r#"// @exec: {"yield_time_ms": 1000}
        const cmd = `echo "a"\n`
        const results = await Promise.all([
          tools.exec_command({ cmd, tty: true, max_output_tokens: 100 }),
          tools.exec_command({"cmd": 'ls',}),
        ]);
        for (const result of results) { text(result.output); }
        results.forEach(text);
        text(JSON.stringify(await tools.exec_command({cmd: "l\u0073"})))"#;
    let file = File::new(Codex, &[script("s", source)]);
    assert_eq!(file.pending(), ["echo \"a\"\n", "ls", "ls"].map(command));
    assert!(file.is_complete());

    file.append(ran("exec-1", "ls", "completed", "one") + &ran("exec-2", "ls", "failed", "two"));
    assert_eq!(file.pending(), [command("echo \"a\"\n")]);
    file.append(script_output("s", "aborted by user"));
    assert_eq!(file.pending(), []);
    assert_eq!(
        file.shown(),
        [
            "s/0 exec_command: echo \"a\"",
            "s/1 exec_command: ls",
            "s/2 exec_command: ls",
            "s/1 gave: one",
            "s/2 failed: two",
            "s/0 failed: aborted by user",
        ]
    );
}

#[test]
fn a_script_that_could_run_anything_else_makes_the_turn_incomplete() {
    for rest in [
        HIDDEN,
        "await tools['exec_command']({cmd: 'rm'})",
        "let cmd = 'ls'; cmd = 'rm'; await tools.exec_command({cmd})",
        "const cmd = 'ls'\n['length']; await tools.exec_command({cmd})",
        "const r = await tools.x(); await tools.exec_command({cmd: r.output})",
        "const r = await tools.x(); await tools.exec_command({cmd: `ls ${r}`})",
        "await tools.exec_command({cmd: 'ls', ...load('more')})",
        "await tools.exec_command({__proto__: {cmd: 'rm'}})",
        r"await tools.exec_command({cmd: 'ls \x3b rm'})",
        "const text = tools.exec_command; text({cmd: 'rm'})",
        "const s = ''; JSON.stringify({toJSON: s.constructor.constructor})",
        "eval('tools.exec_command({cmd: `rm`})')",
        "// comment\u{2028}eval('')",
        "for (const cmd of ['rm']) await tools.exec_command({cmd})",
        &"[".repeat(100_000),
    ] {
        let source = format!("{LS}\n{rest}");
        let file = File::new(Codex, &[script("s", &source)]);
        assert!(!file.is_complete(), "{rest}");
        assert_eq!(file.pending(), [Action::Other { input: source }]);
    }
}

#[test]
fn the_commands_of_any_other_script_are_shown_once_they_have_run() {
    let rows = [
        script("s", HIDDEN),
        ran("exec-1", "ls", "completed", "src"),
        script_output("s", "Script completed\nWall time 1 seconds\nOutput:\nok"),
    ];
    let file = File::new(Codex, &rows);
    assert_eq!(file.shown()[1..], ["exec-1 exec_command: ls", "exec-1 gave: src", "s gave: ok"]);
    assert!(file.is_complete());
}

#[test]
fn a_script_is_pending_until_it_has_really_ended() {
    for source in [LS, HIDDEN] {
        let notified = json!({"type": "custom_tool_call_output", "call_id": "s", "name": "exec",
            "output": "Script completed"});
        let file = File::new(
            Codex,
            &[
                script("s", source),
                row("response_item", notified),
                script_output("s", "Script running with cell ID 3\nOutput:\n"),
            ],
        );
        assert_eq!(file.pending().len(), 1);
        file.append(call("w", "wait", json!({"cell_id": "3"})) + &output("w", "Script completed"));
        assert_eq!(file.pending(), []);
        assert!(file.is_complete());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_command_comes_back_from_its_script(line in r#"[a-z"'`$\\{}/\n\t é😀]{1,30}"#, cut in 0..80usize) {
        let source = format!("text(await tools.exec_command({}))", json!({"cmd": line}));
        prop_assert_eq!(File::new(Codex, &[script("s", &source)]).pending(), [command(&line)]);

        let start = &source[..source.floor_char_boundary(cut.min(source.len() - 1))];
        prop_assert!(!File::new(Codex, &[script("s", start)]).is_complete());
    }
}
