//! Reads a gzipped file at the offsets of its unpacked content.
//!
//! Gzip has no index, so reaching an offset means unpacking all that lies before it. Nothing is
//! kept in memory or on disk, and `limits::GUNZIPPED` bounds the time.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, ErrorKind, Read, Seek, Take},
};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use parking_lot::Mutex;
use transom_spec::limits::GUNZIPPED;

use super::refusals;

/// How many files' extents are remembered. Measuring one means unpacking all of it, and a reader
/// asks for the same file many times as it pages.
const REMEMBERED: usize = 16;

/// The unpacked content of a gzipped file.
pub struct Gunzipped {
    file: File,
    decoder: MultiGzDecoder<Take<File>>,
    /// The offset of the decoder's next byte.
    position: u64,
    pub extent: Extent,
}

/// How much of a gzipped file can be unpacked.
#[derive(Clone, Default)]
pub struct Extent {
    pub size: u64,
    /// Why the rest can't, if there is more.
    pub fault: Option<String>,
}

impl Gunzipped {
    pub fn new(file: File, etag: &str) -> io::Result<Self> {
        static KNOWN: Mutex<VecDeque<(String, Extent)>> = Mutex::new(VecDeque::new());

        let known = KNOWN.lock().iter().find(|(tag, _)| tag == etag).map(|(_, it)| it.clone());
        let extent = match known {
            Some(extent) => extent,
            None => {
                let extent = measure(from_start(&file)?)?;
                let mut known = KNOWN.lock();
                known.push_front((etag.to_owned(), extent.clone()));
                known.truncate(REMEMBERED);
                extent
            }
        };
        Ok(Self { decoder: from_start(&file)?, file, position: 0, extent })
    }

    /// Gives fewer than `length` bytes only at the end of the extent.
    pub fn read(&mut self, offset: u64, length: usize) -> io::Result<Bytes> {
        let length = self.extent.size.saturating_sub(offset).min(length as u64);
        if length == 0 {
            return Ok(Bytes::new());
        }
        if offset < self.position {
            (self.decoder, self.position) = (from_start(&self.file)?, 0);
        }
        let mut skipped = self.decoder.by_ref().take(offset - self.position);
        self.position += io::copy(&mut skipped, &mut io::sink())?;
        let mut block = vec![0; length as usize];
        self.decoder.read_exact(&mut block)?;
        self.position += length;
        Ok(block.into())
    }
}

/// The packed bytes are limited too, since any number of them can unpack to nothing.
fn from_start(mut file: &File) -> io::Result<MultiGzDecoder<Take<File>>> {
    file.rewind()?;
    Ok(MultiGzDecoder::new(file.try_clone()?.take(2 * GUNZIPPED)))
}

fn measure(mut decoder: MultiGzDecoder<Take<File>>) -> io::Result<Extent> {
    let too_large =
        || format!("only the first {} MiB of a gzipped file are unpacked", GUNZIPPED >> 20);
    // Small, since what was unpacked into it is lost when the decoder meets damage.
    let mut block = [0; 4096];
    let mut size = 0;
    let fault = loop {
        match decoder.read(&mut block) {
            Ok(count @ 1..) if size + count as u64 <= GUNZIPPED => size += count as u64,
            Ok(1..) => return Ok(Extent { size: GUNZIPPED, fault: Some(too_large()) }),
            _ if decoder.get_ref().limit() == 0 => break Some(too_large()),
            Ok(0) => break None,
            Err(error) if error.raw_os_error().is_some() => return Err(error),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                break Some("the gzipped file ends too early".to_owned());
            }
            Err(error) => {
                break Some(format!("the gzipped file is damaged ({})", refusals::cause(&error)));
            }
        }
    };
    Ok(Extent { size, fault })
}
