//! Which message answers each request.

use serde_json::{Map, Value};

use super::constant;
use crate::wire::{ClientMessage, agents, names, search, send, terminal};

pub fn table() -> String {
    let vectors: Value = serde_json::from_str(include_str!("../../vectors.json")).unwrap();
    // Another test sees to it that every message has a vector.
    let examples = |name: &str| vectors[name].as_array().unwrap().iter();
    let core = examples("clientMessages").map(|json| (json, core_answer(&decode(json))));
    let send = examples("sendRequests").map(|json| (json, Some(send_answer(&decode(json)))));
    let agents = examples("agentsRequests").map(|json| (json, Some(agents_answer(&decode(json)))));
    let terminal =
        examples("terminalRequests").map(|json| (json, Some(terminal_answer(&decode(json)))));
    let search = examples("searchRequests").map(|json| (json, Some(search_answer(&decode(json)))));
    let names = examples("namesRequests").map(|json| (json, Some(names_answer(&decode(json)))));
    let answers: Map<_, _> = core
        .chain(send)
        .chain(agents)
        .chain(terminal)
        .chain(search)
        .chain(names)
        .filter_map(|(json, answer)| Some((json["type"].as_str()?.to_owned(), answer?.into())))
        .collect();
    let doc = "For the type of each request, the type of its answer. Any can get `error` instead.";
    constant(doc, "ANSWERS", &answers.into())
}

/// `None` for a message that is no request: nothing comes back under its `reqId`.
fn core_answer(message: &ClientMessage) -> Option<&'static str> {
    use ClientMessage::*;
    Some(match message {
        Hello(_) | Ack { .. } | Cancel { .. } => return None,
        Ping => "pong",
        List => "sessions",
        Spawn(_) | Restart { .. } | Attach(_) => "attached",
        Detach { .. } | Resize { .. } | Signal { .. } | Close(_) | Update { .. } => "ok",
        Peek { .. } => "preview",
        Submit(_) => "submitted",
        Stat(_) => "stats",
        Read(_) | Diff(_) => "file",
        Locate(_) => "located",
        Browse(_) => "listing",
        Find(_) => "found",
        Changes(_) => "changed",
        Upload { .. } => "uploading",
        Watch { .. } | Mute { .. } | Notify { .. } | Show { .. } => "ok",
        PushSubscribe(_) | PushUnsubscribe | PushTest => "ok",
        Pair => "pairingLink",
        ListDevices => "devices",
        RenameDevice { .. } | Revoke { .. } => "ok",
        Status => "status",
        Reload | Shutdown => "ok",
    })
}

fn send_answer(request: &send::Request) -> &'static str {
    match request {
        send::Request::Send(_) => "sent",
        send::Request::DiscardInput { .. } => "ok",
        send::Request::Clock => "clock",
    }
}

fn agents_answer(request: &agents::Request) -> &'static str {
    match request {
        agents::Request::ListAgents => "agents",
        agents::Request::Question { .. } => "question",
        agents::Request::Decide(_) => "decided",
        agents::Request::Interrupt { .. } => "ok",
        agents::Request::ReadConversation(_) => "conversation",
        agents::Request::FindAgents { .. } => "agentsFound",
    }
}

fn terminal_answer(request: &terminal::Request) -> &'static str {
    match request {
        terminal::Request::DescribeTerminal(_) => "ok",
        terminal::Request::ReadHistory { .. } => "history",
        terminal::Request::ReadHistoryText { .. } => "historyText",
        terminal::Request::SearchHistory { .. } => "historyMatches",
    }
}

fn search_answer(request: &search::Request) -> &'static str {
    match request {
        search::Request::SearchFile(_) | search::Request::SearchProject(_) => "searching",
        search::Request::ReadLines(_) => "counting",
    }
}

fn names_answer(request: &names::Request) -> &'static str {
    match request {
        names::Request::LocateNames(_) => "namesLocated",
        names::Request::FindFiles(_) => "filesFound",
    }
}

fn decode<M: serde::de::DeserializeOwned>(json: &Value) -> M {
    M::deserialize(json).unwrap()
}
