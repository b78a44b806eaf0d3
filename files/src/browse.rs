//! `browse`: lists a directory, a page at a time.

use std::{
    ffi::OsString,
    io,
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::MetadataExt,
    },
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use parking_lot::Mutex;
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal,
        files::{Browse, EntryKind, Listing, ListingEntry},
    },
};

use super::{BaseDirs, blocking, paths, refusals, stat::kind_of, take_while_fits};

/// Keeps the directory that one client is paging through, so that it is read and sorted only once.
/// Clones share it.
#[derive(Clone, Default)]
pub struct DirectoryPager(Arc<Mutex<Option<Directory>>>);

impl DirectoryPager {
    /// One page of the directory's entries.
    pub async fn browse(self, dirs: BaseDirs, request: Browse) -> Result<Listing, Refusal> {
        let asked = dirs.resolve(&request.path)?;
        let after = request.after.as_deref().map(Name::from_cursor).transpose()?;
        blocking::run(asked.clone(), move || {
            let refuse = |error| refusals::from_io(&asked, &error);
            let path = asked.canonicalize().map_err(refuse)?;
            if !path.is_dir() {
                return Err(refusals::about(&asked, ErrorCode::BadPath, "is not a directory"));
            }
            let directory = match self.swap(None) {
                Some(kept) if after.is_some() && kept.path == path => kept,
                _ => Directory::read(path).map_err(refuse)?,
            };
            let listing = directory.page(after.as_ref());
            self.swap(listing.next.is_some().then_some(directory));
            Ok(listing)
        })
        .await
    }

    fn swap(&self, directory: Option<Directory>) -> Option<Directory> {
        std::mem::replace(&mut self.0.lock(), directory)
    }
}

struct Directory {
    path: PathBuf,
    names: Vec<Name>,
}

impl Directory {
    fn read(path: PathBuf) -> io::Result<Self> {
        let mut names = Vec::new();
        for entry in path.read_dir()? {
            let entry = entry?;
            let leads_to_directory = entry
                .file_type()
                .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
            names.push(Name::new(!leads_to_directory, entry.file_name()));
        }
        names.sort_unstable();
        Ok(Self { path, names })
    }

    fn page(&self, after: Option<&Name>) -> Listing {
        let start = self.names.partition_point(|name| Some(name) <= after);
        let rest = &self.names[start..];
        let page = rest.iter().take(limits::LISTING_PAGE);
        let entries = take_while_fits(page.map(|name| name.describe(&self.path)));
        let next = (entries.len() < rest.len()).then(|| rest[entries.len() - 1].to_cursor());
        Listing { path: paths::to_text(&self.path), entries, total: self.names.len(), next }
    }
}

/// An entry's name. It sorts as a listing does: directories first, then without regard to case.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name {
    is_leaf: bool,
    folded: String,
    exact: OsString,
}

impl Name {
    fn new(is_leaf: bool, exact: OsString) -> Self {
        Self { is_leaf, folded: exact.to_string_lossy().to_lowercase(), exact }
    }

    /// The cursor is a name and not an index, so that files that come and go between pages shift
    /// nothing.
    fn to_cursor(&self) -> String {
        BASE64.encode([&[u8::from(self.is_leaf)], self.exact.as_bytes()].concat())
    }

    fn from_cursor(cursor: &str) -> Result<Self, Refusal> {
        match BASE64.decode(cursor).as_deref() {
            Ok([is_leaf @ (0 | 1), exact @ ..]) => {
                Ok(Self::new(*is_leaf == 1, OsString::from_vec(exact.to_vec())))
            }
            _ => Err(Refusal::new(ErrorCode::BadMessage, "`after` must be a listing's `next`.")),
        }
    }

    fn describe(&self, directory: &Path) -> ListingEntry {
        let metadata = directory.join(&self.exact).metadata().ok();
        let unreachable = if self.is_leaf { EntryKind::Other } else { EntryKind::Dir };
        ListingEntry {
            name: paths::to_text(self.exact.as_ref()),
            kind: metadata.as_ref().map_or(unreachable, |found| kind_of(found.file_type())),
            size: metadata.as_ref().map_or(0, MetadataExt::size),
            mtime: metadata.as_ref().map_or(0, MetadataExt::mtime),
        }
    }
}
