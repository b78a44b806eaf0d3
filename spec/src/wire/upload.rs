//! The messages of the `resumableUpload` capability, as `notify.md` describes them.

use serde::{Deserialize, Serialize};

use super::Ref;

/// A control message from a client to a daemon that has the `resumableUpload` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "UploadRequest"))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Request {
    /// Starts an upload of `size` bytes, or continues the one that this device gave the same id.
    OpenUpload { upload_id: UploadId, name: String, size: u64 },
    /// Abandons an unfinished upload, and deletes what has arrived of it.
    DiscardUpload { upload_id: UploadId },
}

/// A control message from a daemon that has the `resumableUpload` capability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "UploadAnswer"))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// The answer to `openUpload`: the daemon has the first `seq` bytes, and takes those that follow.
    UploadOpened { r#ref: Ref, seq: u64, credit: u64 },
    /// The stream is over, but the upload has not failed. Another `openUpload` continues it.
    UploadInterrupted { r#ref: Ref },
}

/// 16 random bytes, in hex, by which a device names one of its uploads on any channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub struct UploadId(#[serde(with = "hex")] pub [u8; 16]);

impl Request {
    /// Whether a control message has the `type` of one of these, whatever its other fields.
    pub fn has_type_of(json: &[u8]) -> bool {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "camelCase")]
        enum Type {
            OpenUpload {},
            DiscardUpload {},
        }
        serde_json::from_slice::<Type>(json).is_ok()
    }
}
