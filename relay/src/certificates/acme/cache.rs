//! The only file that the relay writes: its ACME account's key, its latest certificate, and
//! the failures since.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, ensure};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, pem::PemObject};
use serde::{Deserialize, Serialize};
use x509_parser::parse_x509_certificate;

use super::retry::Failures;

const VERSION: u32 = 1;

pub struct Cache {
    path: PathBuf,
    stored: Stored,
}

/// A certificate chain and its private key, both in PEM.
#[derive(Serialize, Deserialize)]
pub struct Issued {
    pub chain: String,
    pub key: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    account_key: String,
    issued: Option<Issued>,
    #[serde(default)]
    failures: Failures,
}

impl Cache {
    /// A new cache is written at once: finding it unwritable later would waste a certificate.
    pub fn open(folder: &Path, authority: &str, host: &str) -> Result<Self> {
        let digest = ring::digest::digest(&ring::digest::SHA256, authority.as_bytes());
        let path = folder.join(format!("{host}-{}.json", hex::encode(&digest.as_ref()[..4])));
        let stored = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let account_key =
                    rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?.serialize_pem();
                let cache = Self {
                    path,
                    stored: Stored {
                        version: VERSION,
                        account_key,
                        issued: None,
                        failures: Failures::default(),
                    },
                };
                return cache.save().map(|()| cache);
            }
            read => read.map_err(Into::into).and_then(|bytes| Stored::parse(&bytes)),
        };
        let advice =
            || format!("can't read {}; move it away to get a new certificate", path.display());
        Ok(Self { stored: stored.with_context(advice)?, path })
    }

    pub fn account_key(&self) -> Result<PrivatePkcs8KeyDer<'static>> {
        Ok(PrivatePkcs8KeyDer::from_pem_slice(self.stored.account_key.as_bytes())?)
    }

    pub fn issued(&self) -> Option<&Issued> {
        self.stored.issued.as_ref()
    }

    pub fn store(&mut self, issued: Issued) -> Result<()> {
        self.stored.issued = Some(issued);
        self.save()
    }

    pub fn failures(&self) -> Failures {
        self.stored.failures
    }

    pub fn store_failures(&mut self, failures: Failures) -> Result<()> {
        self.stored.failures = failures;
        self.save()
    }

    fn save(&self) -> Result<()> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let write = || -> io::Result<()> {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec_pretty(&self.stored)?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(&self.path).map(drop)?)
        };
        write().with_context(|| format!("can't write to {}; see --acme-cache", folder.display()))
    }
}

impl Stored {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_slice(bytes)?;
        ensure!(value["version"].as_u64() <= Some(VERSION.into()), "a newer relay wrote it");
        Ok(serde_json::from_value(value)?)
    }
}

impl Issued {
    /// The first and the last moment at which the certificate is good.
    pub fn validity(&self) -> Result<(SystemTime, SystemTime)> {
        let certificate = CertificateDer::from_pem_slice(self.chain.as_bytes())?;
        let (_, certificate) =
            parse_x509_certificate(&certificate).context("the certificate is malformed")?;
        let validity = certificate.validity();
        Ok((validity.not_before.to_datetime().into(), validity.not_after.to_datetime().into()))
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{CertificateParams, KeyPair, date_time_ymd};

    use super::*;

    /// Certificates write dates before 2050 in one form, and later ones in another.
    #[test]
    fn validity_is_read_in_both_forms_of_date() {
        let mut params = CertificateParams::default();
        params.not_before = date_time_ymd(2049, 12, 1);
        params.not_after = date_time_ymd(2050, 3, 1);
        let chain = params.self_signed(&KeyPair::generate().unwrap()).unwrap().pem();
        let validity = Issued { chain, key: String::new() }.validity().unwrap();
        assert_eq!(validity, (params.not_before.into(), params.not_after.into()));
    }
}
