//! Tells text, images and other binary data apart by their bytes, and guesses a text's encoding.

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use content_inspector::ContentType as Inspected;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use transom_spec::{limits, wire::files::ContentKind};

pub const UNKNOWN_MIME: &str = "application/octet-stream";

/// The formats that some browser shows.
const IMAGES: [&str; 10] =
    ["png", "jpg", "gif", "webp", "avif", "bmp", "ico", "heif", "jxl", "tif"];

/// What a file holds. Those that aren't text have their MIME type.
pub enum ContentType {
    Text(&'static Encoding),
    Image(&'static str),
    Binary(&'static str),
}

impl ContentType {
    pub fn kind(&self) -> ContentKind {
        match self {
            Self::Text(_) => ContentKind::Text,
            Self::Image(_) => ContentKind::Image,
            Self::Binary(_) => ContentKind::Binary,
        }
    }

    pub fn mime(&self) -> String {
        match self {
            Self::Text(it) => format!("text/plain; charset={}", it.name().to_ascii_lowercase()),
            Self::Image(mime) | Self::Binary(mime) => (*mime).to_owned(),
        }
    }
}

/// The type of a file that begins with `head`. `rest` is read only while the text is plain ASCII,
/// which leaves its encoding open.
pub fn sniff(head: &[u8], rest: impl Iterator<Item = Bytes>) -> ContentType {
    ContentType::Text(match content_inspector::inspect(head) {
        Inspected::UTF_8_BOM => UTF_8,
        Inspected::UTF_16LE => UTF_16LE,
        Inspected::UTF_16BE => UTF_16BE,
        Inspected::UTF_8 if !looks_binary(head) => guess_encoding(head, rest),
        // A format's signature counts only for binary data: text, too, can begin with "BM" or
        // "GIF".
        _ => {
            return match infer::get(head) {
                Some(it) if IMAGES.contains(&it.extension()) => ContentType::Image(it.mime_type()),
                format => ContentType::Binary(format.map_or(UNKNOWN_MIME, |it| it.mime_type())),
            };
        }
    })
}

/// The type of content that is all in memory.
pub fn sniff_all(data: &Bytes) -> ContentType {
    let mut blocks = blocks_of(data);
    sniff(&blocks.next().unwrap_or_default(), blocks)
}

/// The likely encoding of text that is all in memory.
pub fn guess_encoding_of(data: &Bytes) -> &'static Encoding {
    guess_encoding(&[], blocks_of(data))
}

fn blocks_of(data: &Bytes) -> impl Iterator<Item = Bytes> {
    data.chunks(limits::FILE_CHUNK).map(|block| data.slice_ref(block))
}

/// Guesses the encoding from the first two blocks that aren't ASCII.
pub fn guess_encoding(head: &[u8], rest: impl Iterator<Item = Bytes>) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and ASCII tells it nothing. Two blocks, since the first may have only
    // its last byte outside ASCII.
    let blocks = [Bytes::copy_from_slice(head)].into_iter().chain(rest);
    for block in blocks.skip_while(|block| block.is_ascii()).take(2) {
        for line in block.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
            // `last` is never set: a sample, or a growing log, may end inside a character.
            detector.feed(line, false);
        }
    }
    detector.guess(None, Utf8Detection::Allow)
}

/// `content_inspector` looks for a NUL in one KiB, and compressed data too often has none there.
/// This looks at eight, as git does.
fn looks_binary(head: &[u8]) -> bool {
    infer::image::is_jpeg(head)
        || head.chunks(1024).take(8).any(|part| content_inspector::inspect(part).is_binary())
}
