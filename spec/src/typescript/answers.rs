//! Which message answers each request.

use serde_json::{Map, Value};

use super::constant;
use crate::wire::{
    ClientMessage, agents, forward, lists, names, origins, review, search, send, terminal, upload,
    write,
};

pub fn table() -> String {
    let vectors: Value = serde_json::from_str(include_str!("../../vectors.json")).unwrap();
    let mut answers = Map::new();
    let mut add = |list: &str, answer_to: fn(&Value) -> Option<&'static str>| {
        // Another test sees to it that every message has a vector.
        for json in vectors[list].as_array().unwrap() {
            let request = json["type"].as_str().unwrap().to_owned();
            answers.extend(answer_to(json).map(|answer| (request, answer.into())));
        }
    };
    add("clientMessages", |json| core_answer(&decode(json)));
    add("sendRequests", |json| Some(send_answer(&decode(json))));
    add("agentsRequests", |json| Some(agents_answer(&decode(json))));
    add("terminalRequests", |json| Some(terminal_answer(&decode(json))));
    add("searchRequests", |json| Some(search_answer(&decode(json))));
    add("namesRequests", |json| Some(names_answer(&decode(json))));
    add("originsRequests", |json| Some(origins_answer(&decode(json))));
    add("reviewRequests", |json| Some(review_answer(&decode(json))));
    add("writeRequests", |json| Some(write_answer(&decode(json))));
    add("forwardRequests", |json| forward_answer(&decode(json)));
    add("uploadRequests", |json| Some(upload_answer(&decode(json))));
    add("listsRequests", |json| Some(lists_answer(&decode(json))));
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

fn origins_answer(request: &origins::Request) -> &'static str {
    match request {
        origins::Request::DescribeDevice(_) => "ok",
    }
}

fn review_answer(request: &review::Request) -> &'static str {
    match request {
        review::Request::DescribeRepository(_) => "repository",
        review::Request::Compare(_) => "comparing",
        review::Request::ReadDiffs(_) => "diffs",
        review::Request::ReadBlob { .. } => "file",
    }
}

fn forward_answer(request: &forward::Request) -> Option<&'static str> {
    use forward::Request::*;
    match request {
        OpenForward(_) => Some("forwarding"),
        ListPorts { .. } => Some("ports"),
        ForwardCredit { .. } | ForwardEnd { .. } => None,
    }
}

fn upload_answer(request: &upload::Request) -> &'static str {
    match request {
        upload::Request::OpenUpload { .. } => "uploadOpened",
        upload::Request::DiscardUpload { .. } => "ok",
    }
}

fn lists_answer(request: &lists::Request) -> &'static str {
    match request {
        lists::Request::FollowPreviews { .. } => "ok",
    }
}

fn write_answer(request: &write::Request) -> &'static str {
    use write::Request::*;
    match request {
        CheckSave { .. } | Stage(_) | Unstage(_) => "ok",
        Save(_) => "saved",
        Commit(_) => "committing",
    }
}

fn decode<M: serde::de::DeserializeOwned>(json: &Value) -> M {
    M::deserialize(json).unwrap()
}
