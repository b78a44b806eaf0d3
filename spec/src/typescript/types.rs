//! The types of the wire's messages, and of all that they contain.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::wire::{
    ClientMessage, DaemonMessage, ReqId, agents, awake, conversation, forward, lists, names,
    notify, origins, review, search, send, terminal, upload, write,
};

pub fn declarations() -> String {
    // Counts and offsets stay far below 2^53, and `JSON.parse` gives no bigint anyway.
    let config = Config::new().with_large_int("number");
    let mut types = Types { config, declarations: BTreeMap::new() };
    let core = types.name::<ClientMessage>();
    let (answers, close_notice) =
        (types.name::<DaemonMessage>(), types.name::<agents::CloseNotice>());
    let awake_report = types.name::<awake::AwakeReport>();
    let from_daemon = [
        format!(r#"Exclude<{answers}, {{ type: "ok" | "status" | "devices" | "paired" }}>"#),
        format!(r#"Extract<{answers}, {{ type: "ok" }}> & {close_notice}"#),
        format!(r#"Extract<{answers}, {{ type: "status" }}> & {awake_report}"#),
        types.name::<send::Answer>(),
        types.name::<agents::Answer>(),
        types.name::<terminal::Answer>(),
        types.name::<search::Answer>(),
        types.name::<names::Answer>(),
        types.name::<origins::Answer>(),
        types.name::<review::Answer>(),
        types.name::<write::Answer>(),
        types.name::<forward::Answer>(),
        types.name::<upload::Answer>(),
        types.name::<lists::Event>(),
    ];
    types.visit::<conversation::Batch>();
    types.visit::<search::Event>();
    types.visit::<review::Entry>();
    types.visit::<review::FileDiff>();
    types.visit::<ReqId>();
    let gunzip = types.name::<search::Gunzip>();
    let spawn_once = types.name::<send::SpawnOnce>();
    types.visit::<notify::Push>();
    let from_client = [
        format!(r#"Exclude<{core}, {{ type: "spawn" | "read" }}>"#),
        format!(r#"Extract<{core}, {{ type: "read" }}> & {gunzip}"#),
        format!(r#"Extract<{core}, {{ type: "spawn" }}> & {spawn_once}"#),
        types.name::<send::Request>(),
        types.name::<agents::Request>(),
        types.name::<terminal::Request>(),
        types.name::<search::Request>(),
        types.name::<names::Request>(),
        types.name::<origins::Request>(),
        types.name::<review::Request>(),
        types.name::<write::Request>(),
        types.name::<forward::Request>(),
        types.name::<upload::Request>(),
        types.name::<lists::Request>(),
    ];

    let unions = [
        "/** Every control message that a client can send. */".to_owned(),
        format!("export type ClientMessage = {};\n", from_client.join(" | ")),
        "/** Every control message that a daemon can send. */".to_owned(),
        format!("export type DaemonMessage = {};\n", from_daemon.join(" | ")),
    ];
    let declarations = types.declarations.into_values().map(|(_, declaration)| declaration);
    unions.into_iter().chain(declarations).collect::<Vec<_>>().join("\n")
}

struct Types {
    config: Config,
    /// By TypeScript name: the Rust type's path, and its declaration.
    declarations: BTreeMap<String, (&'static str, String)>,
}

impl Types {
    /// Declares `T`, and gives its name in TypeScript.
    fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::ident(&self.config)
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have a path. The others are built in, like numbers and arrays.
        if T::output_path().is_none() {
            return;
        }
        let (name, path) = (T::ident(&self.config), std::any::type_name::<T>());
        if let Some((earlier, _)) = self.declarations.get(&name) {
            assert_eq!(*earlier, path, "two types are called {name}: give one a `ts(rename)`");
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        // One message to a line, so that a diff shows which has changed.
        let text = text.replace(r#" | { "type""#, "\n  | { \"type\"");
        let lines = text.lines().map(|line| format!("{}\n", line.trim_end()));
        self.declarations.insert(name, (path, lines.collect()));
        T::visit_dependencies(self);
    }
}
