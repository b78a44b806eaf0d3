//! Requests that put files into the inbox.

use std::sync::Arc;

use super::reply::{Handled, Reply};
use crate::{
    channel::streams::{Streams, Upload},
    inbox::{Inbox, UploadKey},
};

/// `upload` and `openUpload`: receives a file, or the rest of one.
pub fn open(inbox: &Arc<Inbox>, streams: &mut Streams, upload: Upload, reply: Reply) -> Handled {
    streams.upload(reply.req_id, inbox.clone(), upload)
}

/// `discardUpload`: deletes what has arrived of an unfinished upload, if there is one.
pub fn discard(inbox: &Inbox, key: &UploadKey, reply: Reply) -> Handled {
    inbox.discard(key);
    reply.ok()
}
