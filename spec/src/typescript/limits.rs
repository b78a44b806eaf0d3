//! Every limit, with the reason that `limits.rs` gives for it.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};

use super::constant;
use crate::limits;

/// The named limits as JSON, by name.
macro_rules! values {
    ($($name:ident)*) => { BTreeMap::from([$((stringify!($name), json!(limits::$name))),*]) };
}

pub fn declarations() -> String {
    let values = values! {
        FRAME MESSAGE RECORD PAIRING_BODY PAIRING_LINK_LIFETIME LOOPBACK_PAIRING_LIFETIME
        LABEL_CHARS HANDSHAKE STALL CHANNELS_PER_MACHINE ANONYMOUS_CHANNELS UNCONFIRMED_CHANNELS
        UNCONFIRMED_CHANNELS_PER_DEVICE LEAST_UNCONFIRMED_CHANNELS ATTACHMENTS_PER_CHANNEL
        INPUT_CREDIT RESUME_GAP EXITED_SESSIONS SUBMIT_ID SUBMIT_TEXT SEND_PARTS SEND_AGE
        REMEMBERED_REQUESTS UNREAD_INPUT PATH PATHS_PER_REQUEST READS_PER_CHANNEL FILE_CHUNK
        TEXT_READ IMAGE_READ FILE_THREADS LOOKUPS_PER_CHANNEL FILE_ANSWER SEARCH_TIME
        MATCHES_PER_PATH FOUND_PATHS FIND_QUERY LISTING_PAGE CHANGED_FILES UPLOAD
        INTERRUPTED_UPLOADS INTERRUPTED_UPLOAD_AGE FINISHED_UPLOADS
        UPLOADS_PER_CHANNEL UPLOAD_CREDIT INBOX INBOX_AGE WATCH NOTICE_CHARS PUSH_ENDPOINT
        PUSH_BURST PUSH_INTERVAL TERMINAL_SIDE MIN_COLUMNS HISTORY_LINES MAX_HISTORY_LINES RUNTIME
        START_COMMAND START_ARGUMENTS START_ARGUMENT START_ARGUMENTS_TOTAL START_ENVIRONMENT
        AGENT_TEXT TOOL_TEXT DECISION_TEXT TRANSCRIPT_ROW CONVERSATIONS_PER_CHANNEL
        PAST_CONVERSATIONS HISTORY_BYTES HISTORY_PAGE_ROWS HISTORY_QUERY HISTORY_MATCHES
        HISTORY_READS_PER_CHANNEL SEARCHES_PER_CHANNEL SEARCH_PATTERN SEARCH_CONTEXT
        DEFAULT_SEARCH_LINES SEARCH_LINES SEARCH_LINES_PER_FILE SEARCH_EXCERPT SEARCH_PIECE GUNZIPPED
        REVIEWS_PER_CHANNEL RECENT_REVISIONS COMPARED_FILE SAVED_FILE STAGED_PATHS STAGING_TIME
        COMMIT_MESSAGE LINK_MACHINES FORWARDS_PER_CHANNEL FORWARD_CREDIT FORWARD_FIRST_BYTES
        FORWARD_CONNECT ZSTD_WINDOW
    };
    // Rust can't list a module's constants or read their docs, so those come from the source.
    let (mut declarations, mut doc) = (Vec::new(), Vec::new());
    for line in include_str!("../limits.rs").lines() {
        if let Some(text) = line.strip_prefix("/// ") {
            doc.push(text);
            continue;
        }
        if let Some((name, _)) = line.strip_prefix("pub const ").and_then(|it| it.split_once(':')) {
            let value = values.get(name).unwrap_or_else(|| panic!("add {name} to the list above"));
            declarations.push(declare(&doc.join(" "), name, value));
        }
        doc.clear();
    }
    declarations.join("\n")
}

/// A duration becomes milliseconds, and its name says so.
fn declare(doc: &str, name: &str, value: &Value) -> String {
    match serde_json::from_value::<Duration>(value.clone()) {
        Ok(duration) => constant(doc, &format!("{name}_MS"), &json!(duration.as_millis())),
        Err(_) => constant(doc, name, value),
    }
}
