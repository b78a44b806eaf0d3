//! A certificate that someone else renews, read again whenever its files change.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use tracing::{info, warn};

use super::Certificates;

/// The files are polled and compared, which works with symlinks, renames and mounted secrets alike.
const CHECK_EVERY: Duration = Duration::from_secs(2);

pub struct CertificateFiles {
    certificates: Arc<Certificates>,
    chain: PathBuf,
    key: PathBuf,
    installed: Option<[Vec<u8>; 2]>,
}

impl CertificateFiles {
    pub async fn load(certificates: Arc<Certificates>, chain: &Path, key: &Path) -> Result<Self> {
        let mut files =
            Self { certificates, chain: chain.into(), key: key.into(), installed: None };
        files.reload().await?;
        Ok(files)
    }

    pub async fn watch(mut self) {
        let mut reported = String::new();
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            let error = self.reload().await.err().map(|error| format!("{error:#}"));
            if let Some(error) = error.as_ref().filter(|error| **error != reported) {
                warn!(error, "keeping the certificate in use");
            }
            reported = error.unwrap_or_default();
        }
    }

    async fn reload(&mut self) -> Result<()> {
        let contents = [read(&self.chain).await?, read(&self.key).await?];
        if self.installed.as_ref() != Some(&contents) {
            self.certificates.install(&contents[0], &contents[1]).with_context(|| {
                format!(
                    "can't use --cert {} with --key {}",
                    self.chain.display(),
                    self.key.display()
                )
            })?;
            info!(file = %self.chain.display(), "certificate loaded");
            self.installed = Some(contents);
        }
        Ok(())
    }
}

async fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = tokio::fs::read(path).await;
    let bytes = bytes.with_context(|| format!("can't read {}", path.display()))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}
