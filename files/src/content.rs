//! What a request reads of a file: its own bytes, or what they unpack to.

use std::{io, os::unix::fs::MetadataExt, path::Path};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Ref, Refusal,
        files::{ContentKind, File},
    },
};

use super::{
    content_type::{ContentType, sniff},
    gzip::Gunzipped,
    paths, refusals,
    regular_file::RegularFile,
};

/// How much of a file's start decides its content type.
pub const HEAD: usize = limits::FILE_CHUNK;

/// An open file's content.
pub struct Content {
    pub file: RegularFile,
    /// The first bytes. They are read only once, since a file in /proc reads differently each time.
    pub head: Bytes,
    gunzipped: Option<Gunzipped>,
}

impl Content {
    pub fn open(asked: &Path, gunzip: bool) -> Result<Self, Refusal> {
        let refuse = |error| refusals::from_io(asked, &error);
        let mut file = RegularFile::open(asked)?;
        let head = file.read(0, HEAD).map_err(refuse)?;
        if !gunzip {
            return Ok(Self { file, head, gunzipped: None });
        }
        if !infer::archive::is_gz(&head) {
            return Err(refusals::about(asked, ErrorCode::Unsupported, "is not gzipped"));
        }
        let opening = file.duplicate().and_then(|copy| Gunzipped::new(copy, &file.etag()));
        let mut gunzipped = opening.map_err(refuse)?;
        let head = gunzipped.read(0, HEAD).map_err(refuse)?;
        Ok(Self { file, head, gunzipped: Some(gunzipped) })
    }

    /// The size when it was opened.
    pub fn size(&self) -> u64 {
        self.gunzipped.as_ref().map_or(self.file.metadata.len(), |it| it.extent.size)
    }

    /// Gives fewer than `length` bytes only at the end, or just ahead of an error.
    pub fn read(&mut self, offset: u64, length: usize) -> io::Result<Bytes> {
        match &mut self.gunzipped {
            Some(gunzipped) => gunzipped.read(offset, length),
            None => self.file.read(offset, length),
        }
    }

    /// The last `length` bytes ahead of `end`.
    pub fn read_before(&mut self, end: u64, length: usize) -> io::Result<Bytes> {
        let start = end.saturating_sub(length as u64);
        self.read(start, (end - start) as usize)
    }

    /// Fails if `position` is the end of what can be unpacked, but not of the gzipped file.
    pub fn check_end(&self, position: u64) -> io::Result<()> {
        let extent = self.gunzipped.as_ref().map(|it| &it.extent).filter(|it| position >= it.size);
        extent.and_then(|it| it.fault.clone()).map_or(Ok(()), |fault| Err(io::Error::other(fault)))
    }

    /// The header of a read of all of it. The caller must fill in the ref.
    pub fn header(&self, content_type: &ContentType) -> File {
        File {
            r#ref: Ref::default(),
            path: paths::to_text(&self.file.path),
            size: self.size(),
            mime: content_type.mime(),
            kind: content_type.kind(),
            truncated: false,
            etag: self.file.etag(),
            mtime: self.file.metadata.mtime(),
            offset: 0,
            unchanged: false,
        }
    }

    /// Judges the content by its start. ASCII leaves the encoding open, so up to `sample` bytes are
    /// read in search of something else.
    pub fn detect_type(&mut self, sample: u64) -> ContentType {
        // A log that was truncated while its writer had it open begins with NULs, so judge its end.
        if self.head.len() == HEAD
            && self.head.iter().all(|&byte| byte == 0)
            && let Ok(tail) = self.read_before(self.size(), HEAD)
            && let Some(start) = tail.iter().position(|&byte| byte == b'\n')
            && let judged = sniff(&tail[start..], std::iter::empty())
            && judged.kind() == ContentKind::Text
        {
            return judged;
        }
        let offsets = (HEAD as u64..sample.min(self.size())).step_by(HEAD);
        sniff(&self.head.clone(), offsets.map_while(|offset| self.read(offset, HEAD).ok()))
    }
}

/// The encoding that a request's `charset` names, if it has one.
pub fn named_encoding(charset: Option<&str>) -> Result<Option<&'static Encoding>, Refusal> {
    let unknown = || Refusal::new(ErrorCode::BadMessage, "`charset` names no known encoding.");
    let named = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    charset.map(|label| named(label).ok_or_else(unknown)).transpose()
}

/// How to decode content of this type when it is wanted as text, whatever it is.
pub fn default_encoding(content_type: &ContentType) -> &'static Encoding {
    match content_type {
        ContentType::Text(encoding) => encoding,
        _ => UTF_8,
    }
}
