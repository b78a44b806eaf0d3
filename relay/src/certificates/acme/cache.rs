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
use yasna::{ASN1Result, BERReader, tags::TAG_UTCTIME};

use super::retry::Failures;

const VERSION: u32 = 1;

pub struct Cache {
    path: PathBuf,
    stored: Stored,
}

/// Both in PEM.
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
        let validity = fields(&certificate).and_then(|outer| {
            // After the version, the serial number, the algorithm and the issuer (RFC 5280).
            let signed = fields(outer.first().map_or(&[], Vec::as_slice))?;
            yasna::parse_der(signed.get(4).map_or(&[], Vec::as_slice), |validity| {
                validity.read_sequence(|both| Ok((time(both.next())?, time(both.next())?)))
            })
        });
        validity.context("the certificate is malformed")
    }
}

fn fields(sequence: &[u8]) -> ASN1Result<Vec<Vec<u8>>> {
    yasna::parse_der(sequence, |reader| reader.collect_sequence_of(|field| field.read_der()))
}

fn time(reader: BERReader<'_, '_>) -> ASN1Result<SystemTime> {
    Ok(match reader.lookahead_tag()? {
        TAG_UTCTIME => (*reader.read_utctime()?.datetime()).into(),
        _ => (*reader.read_generalized_time()?.datetime()).into(),
    })
}
