//! `send`: Enter follows a message only if the program took it, and nothing is typed twice.

use std::fs::File;

use serde_json::{Value, json};

use crate::harness::*;

/// Shows a question, pays no heed to a paste, and records every byte. Its spinner keeps turning.
const DIALOG: &str = r"stty raw -echo; printf '\033[?2004hRun it?\r\n1. Yes\r\n2. No\r\n'
    while :; do for c in a b; do printf '\r%s\033]0;%s\007' $c $c; sleep 0.05; done; done &
    cat >typed";
/// Records every byte, and shows it too.
const ECHO: &str = r"stty raw -echo opost ocrnl; printf '\033[?2004h> '; tee typed";
const UNBRACKETED_BASH: &str = "echo set enable-bracketed-paste off >.inputrc; exec bash --norc";
const ASKS_PERMISSION: &str = r"printf '\033]7501;state=blocked:kind=permission\007'";

struct Session {
    wire: Wire,
    desk: Computer,
    id: String,
    sent: u32,
}

impl Session {
    fn start(script: &str, ready: &str) -> Self {
        let desk = Computer::up();
        let id = desk.start(script);
        desk.wait_for_screen(&id, ready);
        Self { wire: desk.wire(), desk, id, sent: 0 }
    }

    /// Once with a holder of today, and once with one of version 1.
    fn start_both(script: &str, ready: &str) -> [Self; 2] {
        let both = [(); 2].map(|()| Self::start(script, ready));
        both[1].desk.make_holder_old(&both[1].id);
        both
    }

    fn send(&mut self, text: &str) -> Value {
        self.sent += 1;
        self.request(json!({"submitId": self.sent.to_string(), "parts": [text]}))
    }

    /// Gives the outcome, or else the whole answer.
    fn request(&mut self, mut message: Value) -> Value {
        (message["type"], message["id"]) = (json!("send"), json!(self.id));
        let answer = self.wire.request(message);
        answer.get("outcome").unwrap_or(&answer).clone()
    }

    /// All that the program has recorded up to now, shown by a key that is sent after it.
    fn typed(&mut self) -> String {
        let attached = self.wire.request(json!({"type": "attach", "id": self.id}));
        self.wire.input(&attached, "\0");
        let all = eventually("the last key", || {
            Some(self.desk.read("typed")).filter(|it| it.ends_with('\0'))
        });
        all.replace('\0', "").replace("\x1b[200~", "<").replace("\x1b[201~", ">")
    }

    fn head(&mut self) -> Value {
        self.wire.request(json!({"type": "attach", "id": self.id}))["head"].clone()
    }

    fn restart_daemon(&mut self) {
        self.desk.run(&["down"]);
        self.desk.run(&["up"]);
        self.wire = self.desk.wire();
    }

    fn shows(&self, text: &str) {
        self.desk.wait_for_screen(&self.id, text);
    }
}

#[test]
fn a_dialog_that_ignores_the_text_gets_no_enter_but_takes_a_key() {
    for mut session in Session::start_both(DIALOG, "2. No") {
        assert_eq!(session.send("No"), "unconfirmed");
        assert_eq!(session.send("2\n"), "key");
        assert_eq!(session.typed(), "<No>2");
    }
}

#[test]
fn without_bracketed_paste_a_line_end_needs_evidence_too() {
    let mut session = Session::start(&DIALOG.replace("2004h", "2004l"), "2. No");
    assert_eq!(session.send("\nNo!\nDo not run that"), "unconfirmed");
    assert_eq!(session.typed(), "No!");
}

#[test]
fn nothing_is_typed_while_the_program_in_front_asks_for_a_permission() {
    let mut session = Session::start("PS1='ready$ ' exec sh -i", "ready$");
    session.desk.write("agent", format!("sleep 0.2; {ASKS_PERMISSION}; echo Allow?; sleep 600"));
    assert_eq!(session.send("sh agent"), "delivered");
    session.shows("Allow?");
    assert_eq!(session.send("echo refused >>typed"), "blocked");

    session.wire.request(json!({"type": "signal", "id": session.id, "sig": "kill"}));
    session.shows("Killed");
    assert_eq!(session.send("echo next >>typed; echo do''ne"), "delivered");
    session.shows("done");
    assert_eq!(session.desk.read("typed"), "next\n");
}

#[test]
fn a_question_that_comes_up_behind_the_text_gets_no_enter() {
    // One write shows the text and reports the question, so no look can fall between them.
    let ask = ASKS_PERMISSION.replace("printf '", "printf 'go on");
    let script = format!("stty raw -echo; printf '> '; head -c 5 >/dev/null; {ask}; cat >typed");
    let mut session = Session::start(&script, ">");
    assert_eq!(session.send("go on"), "unconfirmed");
    assert_eq!(session.typed(), "");
}

#[test]
fn each_part_is_a_paste_of_its_own_and_a_repeat_types_nothing() {
    for (mut session, repeated) in
        Session::start_both(ECHO, ">").into_iter().zip(["delivered", "unconfirmed"])
    {
        let message = json!({"submitId": "a", "parts": ["/tmp/a.png", " what\nis this?\n"]});
        assert_eq!(session.request(message.clone()), "delivered");
        session.wire = session.desk.wire();
        assert_eq!(session.request(message.clone()), "delivered");
        session.restart_daemon();
        assert_eq!(session.request(message), repeated);
        assert_eq!(session.typed(), "</tmp/a.png>< what\ris this?>\r");
    }
}

#[test]
fn messages_keep_their_order_and_finish_without_their_sender() {
    let mut session = Session::start(ECHO, ">");
    let mut raw = Raw::open(&session.desk);
    for text in ["first", "second", "third"] {
        raw.send(json!({"type": "send", "id": session.id, "submitId": text, "parts": [text]}));
    }
    raw.send(json!({"type": "ping"}));
    raw.expect("pong");
    drop(raw);
    assert_eq!(session.send("fourth"), "delivered");
    assert_eq!(session.typed(), "<first>\r<second>\r<third>\r<fourth>\r");
}

#[test]
fn a_message_that_waited_goes_only_if_it_is_recent_and_nothing_new_is_asked() {
    let mut session = Session::start("mkfifo say; cat 0<>say & echo ready; cat >typed", "ready");
    let seen = session.head();
    let late = |id: &str, waited: u32| json!({"submitId": id, "parts": [id], "seen": seen, "waited": waited});
    assert_eq!(session.request(late("recent", 5000)), "delivered");
    assert_eq!(session.request(late("recent", 999_000)), "delivered");
    assert_eq!(session.request(late("old", 121_000)), "stale");
    assert_eq!(session.request(json!({"submitId": "old", "parts": ["old"]})), "stale");

    session.desk.write("say", "Delete? [Y/n] ");
    session.shows("Delete?");
    assert_eq!(session.request(late("overtaken", 5000)), "changed");
    session.desk.write("say", "\x1b]7501;state=working\x07Thinking");
    session.shows("Thinking");
    assert_eq!(session.request(late("queued", 5000)), "delivered");
    eventually("the lines", || (session.desk.read("typed") == "recent\nqueued\n").then_some(()));
}

#[test]
fn a_message_that_was_long_on_its_way_counts_as_having_waited() {
    let mut session = Session::start("echo 'Delete? [Y/n]'; cat >typed", "Delete?");
    let now = session.wire.request(json!({"type": "clock"}))["now"].as_u64().unwrap();
    for (left_at, outcome) in
        [(now - 121_000, "stale"), (now - 3000, "changed"), (now + 60_000, "delivered")]
    {
        let message =
            json!({"submitId": outcome, "parts": [outcome], "seen": 0, "leftAt": left_at});
        assert_eq!(session.request(message), outcome);
    }
    eventually("the line", || (session.desk.read("typed") == "delivered\n").then_some(()));
}

#[test]
fn blank_lines_around_a_message_answer_nothing() {
    let mut session = Session::start("echo ready; cat >typed", "ready");
    for text in ["\n \nfirst", "second \r\n \n", "  third"] {
        assert_eq!(session.send(text), "delivered");
    }
    let all = eventually("the lines", || {
        Some(session.desk.read("typed")).filter(|it| it.contains("third"))
    });
    assert_eq!(all, "first\nsecond \n  third\n");
}

#[test]
fn a_blank_line_is_entered_at_a_prompt_that_goes_on_but_not_at_a_new_question() {
    let asks = r"stty raw -echo; printf 'Name: '; dd bs=1 count=4 2>&-; printf '\r\nDelete? [Y/n]'; cat >typed";
    let mut session = Session::start(asks, "Name:");
    assert_eq!(session.send("bob\n\nand delete nothing"), "unconfirmed");
    assert_eq!(session.typed(), "");

    let mut session = Session::start(UNBRACKETED_BASH, "");
    assert_eq!(session.send("cat >lines <<END\n\none\n\nEND\n\necho do''ne"), "delivered");
    session.shows("done\n");
    assert_eq!(session.desk.read("lines"), "\none\n\n");
}

#[test]
fn in_line_mode_enter_comes_with_the_text() {
    // Once the text has been echoed, this drops what is unread and turns to a menu.
    let script = r#"mkfifo go; echo ready
        python3 -c 'import tty; open("go").read(); tty.setraw(0)'; echo Menu; cat >typed"#;
    if !is_available(&["python3", "--version"]) {
        return;
    }
    for mut session in Session::start_both(script, "ready") {
        let attached = session.wire.request(json!({"type": "attach", "id": session.id}));
        let go = File::create(session.desk.home().join("go")).unwrap();
        session
            .wire
            .send(json!({"type": "send", "id": session.id, "submitId": "a", "parts": ["No!"]}));
        session.wire.output_until(&attached, "No!");
        drop(go);
        session.wire.wait_for(|answer| answer["type"] == "sent");
        session.shows("Menu");
        assert_eq!(session.typed(), "");
    }
}

#[test]
fn the_rest_of_a_message_that_ended_a_prompt_is_not_run() {
    for shell in ["exec bash --norc", UNBRACKETED_BASH] {
        let mut session = Session::start(shell, "");
        assert_eq!(session.send("echo data >kept; read -n1 -p 'Delete? ' a; echo"), "delivered");
        session.shows("\nDelete?");
        assert_eq!(session.send("no >kept is still needed by all of us"), "unconfirmed");
        assert_eq!(session.desk.read("kept"), "data\n");
    }
}

#[test]
fn a_function_of_several_short_lines_goes_into_node() {
    let mut session = Session::start("exec node", "\n>");
    for n in 0..6 {
        assert_eq!(
            session.send(&format!("function f(){{\n  let a={n}\n  return a\n}}")),
            "delivered"
        );
        assert_eq!(session.send("'is' + f()"), "delivered");
        session.shows(&format!("is{n}"));
    }
}

#[test]
fn ctrl_c_stops_a_message_that_is_typed_line_by_line() {
    let mut session = Session::start(UNBRACKETED_BASH, "");
    let attached = session.wire.request(json!({"type": "attach", "id": session.id}));
    let lines = String::from_iter((0..2000).map(|n| format!("echo line-$(({n}))\n")));
    session.wire.send(json!({"type": "send", "id": session.id, "submitId": "a", "parts": [lines]}));
    session.wire.output_until(&attached, "line-3");
    session.wire.input(&attached, "\x03");
    assert_eq!(session.wire.wait_for(|answer| answer["type"] == "sent")["outcome"], "discarded");
}

#[test]
fn a_message_taller_than_the_screen_goes_through_in_bash() {
    let mut session = Session::start("exec bash --norc", "");
    let body = String::from_iter((0..60).map(|n| format!("this is line number {n} of the text\n")));
    assert_eq!(session.send(&format!("cat >lines <<END\n{body}END")), "delivered");
    eventually("the file", || (session.desk.read("lines") == body).then_some(()));
}

#[test]
fn a_message_without_text_or_past_a_limit_is_refused() {
    let mut session = Session::start(ECHO, ">");
    for (parts, code) in [
        (json!(["", "\n"]), "bad_message"),
        (json!("text"), "bad_message"),
        (json!(vec!["x"; 65]), "bad_message"),
        (json!(["x".repeat(256 << 10), "x"]), "too_large"),
    ] {
        assert_eq!(session.request(json!({"submitId": "a", "parts": parts}))["code"], code);
    }
    assert_eq!(session.typed(), "");
}

#[test]
fn commands_of_several_lines_and_passwords_go_through_in_shells() {
    let shells = [
        ("bash", "exec bash --norc", "read -s -p Secret: a"),
        ("bash", UNBRACKETED_BASH, "read -s -p Secret: a"),
        ("zsh", "exec zsh -f", "read -s 'a?Secret:'"),
        ("fish", "exec fish --no-config", "read -s -P Secret: a"),
        // Behind tmux, as behind ssh, the session's terminal is raw whatever runs.
        (
            "tmux",
            "exec tmux -S tmux.sock new 'bash --norc' \\; set destroy-unattached",
            "read -s -p Password: a",
        ),
    ];
    for (program, script, ask) in shells {
        if !is_available(&["sh", "-c", "command -v $0", program]) {
            continue;
        }
        for mut session in Session::start_both(script, "") {
            let mut send = |text: &str, shown: &str| {
                assert_eq!(session.send(text), "delivered", "{script}: {text}");
                session.shows(shown);
            };
            send("echo rea''dy", "ready\n");
            send("echo 'one 日本' >lines\necho two >>lines; echo do''ne", "done\n");
            let prompt = if ask.contains("Secret") { "\nSecret:" } else { "\nPassword:" };
            send(ask, prompt);
            send("hunter2", prompt);
            send("echo \"was-$a\"", "was-hunter2");
            assert_eq!(session.desk.read("lines"), "one 日本\ntwo\n", "{script}");
        }
    }
}

#[test]
fn text_goes_into_vim_and_onto_its_command_line() {
    if !is_available(&["vim", "--version"]) {
        return;
    }
    let mut session = Session::start("exec vim --clean -c 'set number' notes", "[New]");
    assert_eq!(session.send("i"), "key");
    session.shows("INSERT");
    assert_eq!(session.send("a first line\nand\nno"), "delivered");
    let attached = session.wire.request(json!({"type": "attach", "id": session.id}));
    // Ctrl-\ Ctrl-N ends insert mode. After Ctrl-C, vim would drop a key that follows closely.
    session.wire.input(&attached, "\x1c\x0e");
    let screen = || session.desk.run(&["peek", &session.id]);
    eventually("normal mode", || (!screen().contains("INSERT")).then_some(()));
    assert_eq!(session.send(":"), "key");
    session.shows("\n:");
    assert_eq!(session.send("wq"), "delivered");
    session.wire.collect(&attached);
    assert_eq!(session.desk.read("notes"), "a first line\nand\nno\n\n");
}
