//! The uploads that outlive their channels.
//!
//! A phone that changes its network opens a new channel long before the old one is known to be
//! dead, and frames may still arrive on both. So an upload has one [`Claim`] at a time. A new claim
//! revokes the one before it, and a revoked claim writes nothing more.

use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use transom_spec::{
    limits,
    wire::{DeviceId, ErrorCode, Refusal, upload::UploadId},
};

use super::progress::{Claim, Progress, Stage};

/// Names an upload. The same id from another device is another upload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UploadKey {
    /// `None` for a local client.
    pub device: Option<DeviceId>,
    /// Chosen by the client.
    pub id: UploadId,
}

/// The uploads by key, with the one that was claimed last at the end. No method waits for a write.
#[derive(Default)]
pub struct ResumableUploads(Vec<Entry>);

struct Entry {
    key: UploadKey,
    size: u64,
    progress: Arc<Mutex<Progress>>,
    /// Cancelled once the latest claim has been revoked or dropped.
    claim: CancellationToken,
}

impl ResumableUploads {
    /// Takes the upload over from whichever stream has it, or adds it if it is unknown.
    pub fn claim(&mut self, key: UploadKey, size: u64, now: Instant) -> Result<Claim, Refusal> {
        if self.0.iter().any(|entry| entry.key == key && entry.size != size) {
            return Err(Refusal::new(ErrorCode::BadMessage, "That upload has another size."));
        }
        let progress = self.remove(&key).unwrap_or_default();
        self.forget_old(now);
        let claim = Claim::new(progress.clone(), size);
        self.0.push(Entry { key, size, progress, claim: claim.revoked().clone() });
        Ok(claim)
    }

    /// Revokes the upload's claim and forgets it. A partial file goes with its last [`Progress`].
    pub fn remove(&mut self, key: &UploadKey) -> Option<Arc<Mutex<Progress>>> {
        let entry = self.0.remove(self.0.iter().position(|entry| entry.key == *key)?);
        entry.claim.cancel();
        Some(entry.progress)
    }

    /// Forgets the uploads that are past the limits of age and number.
    pub fn forget_old(&mut self, now: Instant) {
        self.keep_latest(limits::INTERRUPTED_UPLOADS, now);
    }

    /// Deletes every partial file that no stream is writing.
    pub fn forget_interrupted(&mut self, now: Instant) {
        self.keep_latest(0, now);
    }

    fn keep_latest(&mut self, max_interrupted: usize, now: Instant) {
        let (mut interrupted, mut finished) = (0, 0);
        self.0.reverse();
        self.0.retain(|entry| match entry.stage_if_unclaimed() {
            None => true,
            Some(Stage::Empty) => false,
            Some(Stage::Partial { written_at }) => {
                interrupted += 1;
                interrupted <= max_interrupted && now - written_at <= limits::INTERRUPTED_UPLOAD_AGE
            }
            Some(Stage::Finished) => {
                finished += 1;
                finished <= limits::FINISHED_UPLOADS
            }
        });
        self.0.reverse();
    }
}

impl Entry {
    /// `None` while a stream has the upload, or its last write is still under way.
    fn stage_if_unclaimed(&self) -> Option<Stage> {
        self.claim.is_cancelled().then(|| self.progress.try_lock().map(|it| it.stage()))?
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::inbox::Inbox;

    fn key(number: u16) -> UploadKey {
        UploadKey { device: None, id: UploadId(u128::from(number).to_be_bytes()) }
    }

    /// Claims an upload of 4 bytes, and gives the number of them that have arrived.
    fn open(inbox: &Inbox, number: u16) -> (Claim, u64) {
        let claim = inbox.claim(key(number), 4).unwrap();
        let written = claim.writer().open(inbox, "a".into()).ok().unwrap();
        (claim, written)
    }

    fn with_inbox(test: impl FnOnce(&Inbox)) {
        let directory = tempfile::tempdir().unwrap();
        test(&Inbox::open(directory.path().into()));
    }

    #[test]
    fn a_write_that_was_on_its_way_when_its_claim_was_revoked_changes_nothing() {
        with_inbox(|inbox| {
            let (old, _) = open(inbox, 1);
            assert!(old.writer().write(b"ab").is_ok());
            let (new, written) = open(inbox, 1);
            assert_eq!(written, 2);
            assert!(old.writer().write(b"cd").is_err() && old.writer().finish().is_err());
            drop(old);
            assert!(new.writer().write(b"CD").is_ok());
            assert_eq!(std::fs::read(new.writer().finish().ok().unwrap()).unwrap(), b"abCD");
        });
    }

    #[test]
    fn only_an_interrupted_upload_expires() {
        with_inbox(|inbox| {
            let [interrupted, _under_way, finished] = [1, 2, 3].map(|it| open(inbox, it).0);
            assert!(finished.writer().write(b"abcd").is_ok() && finished.writer().finish().is_ok());
            drop((interrupted, finished));
            let files_after = |time| {
                inbox.resumable.lock().forget_old(Instant::now() + time);
                inbox.entries().count()
            };
            assert_eq!(files_after(limits::INTERRUPTED_UPLOAD_AGE / 2), 3);
            assert_eq!(files_after(limits::INTERRUPTED_UPLOAD_AGE + Duration::from_secs(1)), 2);
            assert_eq!(open(inbox, 3).1, 4);
        });
    }

    #[test]
    fn the_oldest_interrupted_uploads_make_way_for_later_ones() {
        with_inbox(|inbox| {
            for number in 0..100 {
                assert!(open(inbox, number).0.writer().write(b"a").is_ok());
            }
            assert_eq!(inbox.entries().count(), limits::INTERRUPTED_UPLOADS + 1);
            assert_eq!([99, 98, 0].map(|number| open(inbox, number).1), [1, 1, 0]);
        });
    }
}
