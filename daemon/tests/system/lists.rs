//! A client that names `listChanges` is sent only what has changed, and ends up with the daemon's lists.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use transom_spec::wire::lists::{Entry, Event};

use crate::harness::{Computer, Raw};

/// Applies what arrives, as the app does.
struct Client {
    raw: Raw,
    sessions: Vec<Entry>,
    agents: Vec<Entry>,
    previews: BTreeMap<String, Vec<String>>,
}

impl Client {
    fn open(desk: &Computer) -> Self {
        let mut raw = Raw::connect(desk);
        raw.send(
            json!({"type": "hello", "version": 1, "caps": ["agents", "listChanges", "pushes"]}),
        );
        raw.send(json!({"type": "list", "reqId": 1}));
        let mut client = Self { raw, sessions: vec![], agents: vec![], previews: BTreeMap::new() };
        while client.receive()["reqId"] != 1 {}
        client
    }

    /// Gives the message that made `is_so` true.
    fn until(&mut self, is_so: impl Fn(&Self) -> bool) -> Value {
        let mut last = Value::Null;
        while !is_so(self) {
            last = self.receive();
        }
        last
    }

    fn receive(&mut self) -> Value {
        let message = self.raw.next().unwrap();
        let list = |name: &str| serde_json::from_value(message[name].clone()).unwrap();
        match serde_json::from_value(message.clone()) {
            Ok(Event::SessionChanges(changes)) => self.sessions = changes.apply(&self.sessions),
            Ok(Event::AgentChanges(changes)) => self.agents = changes.apply(&self.agents),
            Ok(Event::PreviewChanges { previews }) => {
                for change in previews {
                    let lines = self.previews.entry(change.id.0.clone()).or_default();
                    *lines = change.apply(lines);
                }
            }
            Err(_) if message["type"] == "sessions" => self.sessions = list("sessions"),
            Err(_) if message["type"] == "agents" => self.agents = list("agents"),
            Err(_) => {}
        }
        message
    }

    fn shows(&self, id: &str, line: &str) -> bool {
        self.previews.get(id).is_some_and(|lines| lines.iter().any(|it| it == line))
    }
}

fn type_line(desk: &Computer, id: &str, text: &str) {
    desk.wire().request(json!({"type": "submit", "id": id, "submitId": text, "text": text}));
}

#[test]
fn only_the_fields_that_changed_are_sent_and_an_earlier_client_gets_whole_lists() {
    let desk = Computer::up();
    let [first, second] = [(); 2].map(|()| desk.start("exec cat"));
    let (mut client, mut earlier) = (Client::open(&desk), desk.wire());
    client.until(|it| it.sessions.iter().all(|session| session["foreground"] == "cat"));

    earlier.request(json!({"type": "mute", "id": second, "muted": true}));
    let event = client.until(|it| it.sessions[1].contains_key("muted"));
    assert_eq!(
        event,
        json!({"type": "sessionChanges", "changed": [{"id": second, "muted": true}]})
    );
    earlier.wait_for(|it| it["type"] == "sessions" && it["sessions"][1]["muted"] == true);
    earlier.request(json!({"type": "mute", "id": second, "muted": false}));
    client.until(|it| !it.sessions[1].contains_key("muted"));

    earlier.request(json!({"type": "close", "id": first}));
    let third = desk.start(r"printf '\033]2;last words\007'; exit 3");
    client.until(|it| {
        it.sessions.last().is_some_and(|it| it["id"] == third && it["state"] == "exited")
    });
    assert_eq!(json!(client.sessions), earlier.request(json!({"type": "list"}))["sessions"]);
}

#[test]
fn a_title_that_had_to_wait_arrives_and_so_does_an_agents_state() {
    let desk = Computer::up();
    let follow = r#"while read -r sequence; do printf "\033]$sequence\007"; done"#;
    let id = desk.start(&format!(r"stty -echo; printf '\033]7501;state=working\007'; {follow}"));
    let mut client = Client::open(&desk);
    client.until(|it| it.agents.len() == 1);
    for title in ["one", "two", "three"] {
        type_line(&desk, &id, &format!("2;{title}"));
        client.until(|it| it.sessions[0]["title"] == title);
    }
    type_line(&desk, &id, "7501;state=idle");
    client.until(|it| it.agents[0]["state"] != "working");
}

#[test]
fn a_preview_follows_its_screen_and_a_line_is_sent_once() {
    let desk = Computer::up();
    let id = desk.start("stty -echo; seq 100; exec cat");
    let other = desk.start("echo unwanted; exec cat");
    desk.wait_for_screen(&other, "unwanted");
    let mut client = Client::open(&desk);
    client.raw.send(json!({"type": "followPreviews", "ids": [id, "no such session"]}));
    client.until(|it| it.shows(&id, "100"));

    client.raw.send(json!({"type": "followPreviews", "ids": [], "reqId": 2}));
    while client.receive()["reqId"] != 2 {}
    type_line(&desk, &id, "more");
    client.raw.send(json!({"type": "followPreviews", "ids": [id]}));
    let event = client.until(|it| it.shows(&id, "more"));
    assert_eq!(event["previews"], json!([{"id": id, "lines": [[1, 23], "more"]}]));
    let peeked = desk.wire().request(json!({"type": "peek", "id": id, "rows": 24}));
    assert_eq!(json!(client.previews), json!({id: peeked["lines"]}));
}

#[test]
fn an_open_list_shows_a_directory_that_changed_without_any_output() {
    let desk = Computer::up();
    let work = desk.write("work/x", "");
    let id = desk.start("echo ready; until test -e go; do sleep 0.1; done; cd work; exec cat");
    let mut client = Client::open(&desk);
    client.raw.send(json!({"type": "followPreviews", "ids": [id]}));
    client.until(|it| it.shows(&id, "ready") && it.sessions[0]["foreground"] == "sh");
    desk.write("go", "");
    client.until(|it| it.sessions[0]["cwd"] == json!(work.parent()));

    // The holder's next report doesn't take that back.
    desk.wire().request(json!({"type": "update", "id": id, "pinned": true}));
    client.until(|it| it.sessions[0]["pinned"] == true);
    assert_eq!(client.sessions[0]["cwd"], json!(work.parent()));
}
