//! What the phone's visits leave in the terminal at the desk, which is real tmux.

use serde_json::{Value, json};

use crate::harness::{Computer, Wire, eventually, is_available, stdout_of};

/// Prints the lines whose numbers it is given, each too wide for a phone, and echoes nothing.
const PRINTER: &str =
    "stty -echo; echo ready; while read from to; do seq -f 'line %060g' $from $to; done";

struct Tmux<'a>(&'a Computer);

impl<'a> Tmux<'a> {
    /// With a shell in which `seq 1 earlier` has run, and then `command`.
    fn start(desk: &'a Computer, earlier: u32, command: &str) -> Option<Self> {
        let tmux = is_available(&["tmux", "-V"]).then_some(Self(desk))?;
        desk.write("printer", PRINTER);
        desk.write("tmux.conf", "set -g status off\nset -g history-limit 50000\n");
        let script = format!("seq -f 'earlier %g' {earlier}; {command}; echo left; exec cat");
        tmux.run(&["-f", "tmux.conf", "new", "-d", "-x", "100", "-y", "20", "sh", "-c", &script]);
        Some(tmux)
    }

    fn run(&self, arguments: &[&str]) -> String {
        stdout_of(
            self.0.program("tmux").args(["-S", "tmux.sock"]).args(arguments).output().unwrap(),
        )
    }

    /// The scrollback and the screen, as logical lines.
    fn lines(&self) -> Vec<String> {
        let text = self.run(&["capture-pane", "-p", "-J", "-S", "-"]);
        text.trim_end().lines().map(|line| line.trim_end().into()).collect()
    }

    #[track_caller]
    fn wait_for(&self, line: &str) {
        eventually(line, || self.lines().iter().any(|it| it == line).then_some(()));
    }

    /// Types at the desk, which takes the size.
    fn print(&self, from: u32, to: u32) {
        self.run(&["send-keys", &format!("{from} {to}"), "Enter"]);
        self.wait_for(&line(to));
    }

    fn resize(&self, cols: u32, rows: u32) {
        self.run(&["resize-window", "-x", &cols.to_string(), "-y", &rows.to_string()]);
        self.wait_for_size(cols);
    }

    fn wait_for_size(&self, cols: u32) {
        eventually("the size", || (self.0.json(&["ls"])[0]["cols"] == cols).then_some(()));
    }

    fn visit(&self, cols: u32, rows: u32) -> (Wire, Value) {
        let (mut phone, id) = (self.0.wire(), self.0.json(&["ls"])[0]["id"].clone());
        let attached =
            phone.request(json!({"type": "attach", "id": id, "cols": cols, "rows": rows}));
        (phone, attached)
    }

    #[track_caller]
    fn assert_has_once(&self, earlier: u32, last: u32) {
        let earlier = (1..=earlier).map(|n| format!("earlier {n}"));
        let expected: Vec<_> =
            earlier.chain(["ready".into()]).chain((1..=last).map(line)).collect();
        assert_eq!(self.lines(), expected);
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.0.program("tmux").args(["-S", "tmux.sock", "kill-server"]).output();
    }
}

fn line(number: u32) -> String {
    format!("line {number:060}")
}

#[test]
fn each_line_enters_the_scrollback_once_through_visits_and_resizes() {
    // With a screen that is still almost empty, and with a full one.
    for (earlier, first) in [(2, 3), (50, 100)] {
        let desk = Computer::up();
        let Some(tmux) = Tmux::start(&desk, earlier, "transom run -- sh printer") else { return };
        tmux.wait_for("ready");
        tmux.print(1, first);
        let mut last = first;
        let mut print_more = |count: u32| {
            tmux.print(last + 1, last + count);
            last += count;
            tmux.assert_has_once(earlier, last);
        };

        for (cols, rows) in [(40, 12), (45, 38)] {
            drop(tmux.visit(cols, rows));
            tmux.wait_for_size(100);
            print_more(1);
        }
        for (cols, rows) in [(50, 20), (120, 30), (100, 12)] {
            tmux.resize(cols, rows);
            print_more(1);
            drop(tmux.visit(40, 25));
            tmux.wait_for_size(cols);
            print_more(1);
        }

        let (mut phone, attached) = tmux.visit(45, 38);
        phone.input(&attached, format!("{} {}\r", last + 1, last + 300));
        tmux.wait_for(&line(last + 300));
        tmux.print(last + 301, last + 302);
        tmux.assert_has_once(earlier, last + 302);
    }
}

#[test]
fn what_was_printed_during_an_outage_arrives_once_even_if_it_is_too_much_to_replay() {
    let desk = Computer::up();
    let script = "echo ready; seq -f 'line %060g' 50; for range in '51 80' '81 9000'; do \
        read x <go; seq -f 'line %060g' $range; echo >done; done; exec cat";
    desk.write("outage", format!("mkfifo go done; {script}"));
    let Some(tmux) = Tmux::start(&desk, 5, "transom run -- sh outage") else { return };
    tmux.wait_for(&line(50));
    for last in [80, 9000] {
        desk.run(&["down"]);
        desk.write("go", "\n");
        desk.read("done");
        desk.run(&["up"]);
        tmux.wait_for(&line(last));
        tmux.assert_has_once(5, last);
    }
}

#[test]
fn attach_adds_the_history_to_what_was_there_and_detach_leaves_it() {
    let desk = Computer::up();
    let id = desk.start("echo ready; seq -f 'line %060g' 200; exec cat");
    desk.wait_for_screen(&id, &line(200));
    let Some(tmux) = Tmux::start(&desk, 30, &format!("transom attach {id} 2>/dev/null")) else {
        return;
    };
    tmux.wait_for(&line(200));
    tmux.assert_has_once(30, 200);
    tmux.run(&["send-keys", "C-\\", "d"]);
    tmux.wait_for("left");
    assert_eq!(tmux.lines().iter().filter(|line| !line.is_empty()).count(), 30 + 1 + 200 + 1);
}

#[test]
fn a_run_in_the_background_starts_its_command() {
    let desk = Computer::up();
    let Some(_tmux) = Tmux::start(&desk, 1, "set -m; transom run touch ran & read never") else {
        return;
    };
    eventually("the command", || desk.home().join("ran").exists().then_some(()));
}
