//! Tells text, images and other binary data apart by their bytes, and guesses a text's encoding.

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use content_inspector::ContentType;
use transom_spec::wire::files::ContentKind;

pub const UNKNOWN_MIME: &str = "application/octet-stream";

/// The formats that some browser shows.
const IMAGES: [&str; 10] =
    ["png", "jpg", "gif", "webp", "avif", "bmp", "ico", "heif", "jxl", "tif"];

/// The kind and MIME type of a file that begins with `head`. `rest` is read only while the text is
/// plain ASCII, which leaves its encoding open.
pub fn sniff(head: &[u8], rest: impl Iterator<Item = Bytes>) -> (ContentKind, String) {
    let format = infer::get(head);
    let charset = match content_inspector::inspect(head) {
        ContentType::UTF_8_BOM => "utf-8".to_owned(),
        ContentType::UTF_16LE => "utf-16le".to_owned(),
        ContentType::UTF_16BE => "utf-16be".to_owned(),
        ContentType::UTF_8 if !looks_binary(head) => charset(head, rest),
        // A format's signature counts only for binary data: text, too, can begin with "BM" or
        // "GIF".
        _ => {
            let is_image = format.is_some_and(|format| IMAGES.contains(&format.extension()));
            let mime = format.map_or(UNKNOWN_MIME, |format| format.mime_type());
            return (if is_image { ContentKind::Image } else { ContentKind::Binary }, mime.into());
        }
    };
    (ContentKind::Text, text_mime(&charset))
}

pub fn text_mime(charset: &str) -> String {
    format!("text/plain; charset={charset}")
}

/// Guesses the encoding from the first two blocks that aren't ASCII.
pub fn charset(head: &[u8], rest: impl Iterator<Item = Bytes>) -> String {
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
    detector.guess(None, Utf8Detection::Allow).name().to_ascii_lowercase()
}

/// `content_inspector` looks for a NUL in one KiB, and compressed data too often has none there.
/// This looks at eight, as git does.
fn looks_binary(head: &[u8]) -> bool {
    infer::image::is_jpeg(head)
        || head.chunks(1024).take(8).any(|part| content_inspector::inspect(part).is_binary())
}
