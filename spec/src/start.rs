//! The START frame, which asks the daemon for a session in a directory given by descriptor.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bytes::{Buf, BufMut};
use serde::{Deserialize, Serialize};

use crate::{
    Size, ZeroSize, limits,
    wire::{Refusal, SessionId},
};

const VERSION: u8 = 1;
const NAME: u8 = 1;
const SIZE: u8 = 2;
const ENVIRONMENT: u8 = 3;

/// A request to start a session. The directory's descriptor travels beside it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// The directory's device number, by which the daemon checks the descriptor.
    pub device: u64,
    /// The directory's inode number, for the same check.
    pub inode: u64,
    /// The seconds after which the session is ended, or 0 for no limit.
    pub runtime: u32,
    /// The program to run.
    pub command: Vec<u8>,
    /// Its arguments.
    pub arguments: Vec<Vec<u8>>,
    /// What the user calls the session.
    pub name: Option<String>,
    /// Its terminal's size.
    pub size: Option<Size>,
    /// The program's environment, as `NAME=value` entries.
    pub environment: Option<Vec<Vec<u8>>>,
}

/// The daemon's one frame in return, as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Answer {
    /// The session with this id is running.
    Started { id: SessionId },
    /// No session was started.
    Error(Refusal),
}

/// Why a START frame, or an argument for one, is refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadStart {
    /// Its version is unknown.
    #[error("the START frame has version {0}, and this daemon reads version {VERSION}")]
    Version(u8),
    /// It ends inside a field.
    #[error("the START frame ends too early")]
    Short,
    /// The runtime is over [`limits::RUNTIME`].
    #[error("the runtime is over the limit of 30 days")]
    Runtime,
    /// The command is empty.
    #[error("the command is empty")]
    NoCommand,
    /// The command is over [`limits::START_COMMAND`].
    #[error("the command is over the limit of 4 KiB")]
    Command,
    /// There are more than [`limits::START_ARGUMENTS`].
    #[error("there are more arguments than the limit of 4,096")]
    ArgumentCount,
    /// An argument is over [`limits::START_ARGUMENT`].
    #[error("an argument is over the limit of 64 KiB")]
    Argument,
    /// The arguments are over [`limits::START_ARGUMENTS_TOTAL`].
    #[error("the arguments together are over the limit of 512 KiB")]
    ArgumentsTotal,
    /// The environment is over [`limits::START_ENVIRONMENT`].
    #[error("the environment is over the limit of 256 KiB")]
    Environment,
    /// A text holds a NUL, which no program could be given.
    #[error("the command, an argument or the environment holds a NUL byte")]
    Nul,
    /// The name is not UTF-8.
    #[error("the name is not UTF-8")]
    Name,
    /// The size has no columns or no rows.
    #[error(transparent)]
    Size(#[from] ZeroSize),
    /// An argument of `transom start-fd` is not encoded as it must be.
    #[error("an argument must be the letter `a` followed by unpadded URL-safe base64")]
    Encoding,
}

impl From<bytes::TryGetError> for BadStart {
    fn from(_: bytes::TryGetError) -> Self {
        Self::Short
    }
}

impl Start {
    /// The whole frame, with its length in front.
    pub fn encode(&self) -> Result<Vec<u8>, BadStart> {
        self.check()?;
        let mut body = vec![VERSION];
        body.put_u64(self.device);
        body.put_u64(self.inode);
        body.put_u32(self.runtime);
        put_counted(&mut body, &self.command);
        body.put_u32(self.arguments.len() as u32);
        for argument in &self.arguments {
            put_counted(&mut body, argument);
        }
        let mut option = |tag: u8, value: &[u8]| {
            body.put_u8(tag);
            put_counted(&mut body, value);
        };
        if let Some(name) = &self.name {
            option(NAME, name.as_bytes());
        }
        if let Some(size) = self.size {
            option(SIZE, &[size.cols.to_be_bytes(), size.rows.to_be_bytes()].concat());
        }
        if let Some(environment) = &self.environment {
            option(ENVIRONMENT, &environment.join(&0));
        }
        let mut frame = Vec::with_capacity(4 + body.len());
        put_counted(&mut frame, &body);
        Ok(frame)
    }

    /// Reads a frame's body, which follows its length.
    pub fn decode(mut body: &[u8]) -> Result<Self, BadStart> {
        let version = body.try_get_u8()?;
        if version != VERSION {
            return Err(BadStart::Version(version));
        }
        let mut start = Self {
            device: body.try_get_u64()?,
            inode: body.try_get_u64()?,
            runtime: body.try_get_u32()?,
            command: get_counted(&mut body)?.to_vec(),
            ..Self::default()
        };
        let count = body.try_get_u32()? as usize;
        if count > limits::START_ARGUMENTS {
            return Err(BadStart::ArgumentCount);
        }
        for _ in 0..count {
            start.arguments.push(get_counted(&mut body)?.to_vec());
        }
        while let Ok(tag) = body.try_get_u8() {
            start.read_option(tag, get_counted(&mut body)?)?;
        }
        start.check().map(|()| start)
    }

    /// Whether it is within the limits.
    pub fn check(&self) -> Result<(), BadStart> {
        let environment = self.environment.as_deref().unwrap_or_default();
        let total = |items: &[Vec<u8>]| items.iter().map(Vec::len).sum::<usize>();
        let mut texts = self.arguments.iter().chain([&self.command]).chain(environment);
        let faults = [
            (u64::from(self.runtime) > limits::RUNTIME.as_secs(), BadStart::Runtime),
            (self.command.is_empty(), BadStart::NoCommand),
            (self.command.len() > limits::START_COMMAND, BadStart::Command),
            (self.arguments.len() > limits::START_ARGUMENTS, BadStart::ArgumentCount),
            (self.arguments.iter().any(|a| a.len() > limits::START_ARGUMENT), BadStart::Argument),
            (total(&self.arguments) > limits::START_ARGUMENTS_TOTAL, BadStart::ArgumentsTotal),
            (
                total(environment) + environment.len() > limits::START_ENVIRONMENT,
                BadStart::Environment,
            ),
            (texts.any(|text| text.contains(&0)), BadStart::Nul),
        ];
        faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    fn read_option(&mut self, tag: u8, mut value: &[u8]) -> Result<(), BadStart> {
        match tag {
            NAME => self.name = Some(str::from_utf8(value).map_err(|_| BadStart::Name)?.into()),
            SIZE => {
                let (cols, rows) = (value.try_get_u16()?, value.try_get_u16()?);
                self.size = Some(Size::clamped(cols.into(), rows.into())?);
            }
            ENVIRONMENT => {
                let entries = value.split(|&byte| byte == 0).filter(|entry| !entry.is_empty());
                self.environment = Some(entries.map(<[u8]>::to_vec).collect());
            }
            _ => {}
        }
        Ok(())
    }
}

/// Decodes the command or an argument as `transom start-fd` is given it.
pub fn decode_argument(text: &[u8]) -> Result<Vec<u8>, BadStart> {
    let encoded = text.strip_prefix(b"a").ok_or(BadStart::Encoding)?;
    if encoded.len() > (limits::START_ARGUMENT * 4).div_ceil(3) {
        return Err(BadStart::Argument);
    }
    // This engine refuses padding and stray trailing bits, so each value has one spelling.
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| BadStart::Encoding)?;
    if bytes.contains(&0) { Err(BadStart::Nul) } else { Ok(bytes) }
}

fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    out.put_u32(bytes.len() as u32);
    out.put_slice(bytes);
}

fn get_counted<'a>(body: &mut &'a [u8]) -> Result<&'a [u8], BadStart> {
    let length = body.try_get_u32()? as usize;
    body.split_off(..length).ok_or(BadStart::Short)
}
