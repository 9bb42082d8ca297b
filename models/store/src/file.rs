//! A model file: a versioned header, then named sections that are used in place.
//!
//! | bytes | |
//! |---|---|
//! | 8 | `PHOGMODL` |
//! | 4 | the format version |
//! | 4 | the CRC-32 of all that follows |
//! | 4 | the length of the header |
//! | … | the header, in JSON; then the sections, each at a multiple of 64 |
//!
//! Numbers are little-endian.

use std::{collections::BTreeMap, fs, io, path::Path};

use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub const FORMAT_VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"PHOGMODL";
const CHECKED_FROM: usize = 16;
const HEADER_START: usize = 20;
const ALIGNMENT: usize = 64;

const _: () = assert!(cfg!(target_endian = "little"), "model files are read in place");

/// Gives embedded bytes the alignment that sections need.
#[repr(C, align(64))]
pub struct Aligned<T: ?Sized>(pub T);

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("this is not a phog model; make one with `phog train`")]
    NotAModel,
    #[error(
        "the model has format version {0}, and this phog reads version {FORMAT_VERSION}; update phog, or train the model again"
    )]
    Version(u32),
    #[error("this is a {found} model, where a {wanted} model is needed; check the file's name")]
    WrongModel { found: String, wanted: &'static str },
    #[error("the model is damaged ({0}); copy it or train it again")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
struct Header {
    model: String,
    /// The start and length of each, counted from the first.
    sections: BTreeMap<String, (usize, usize)>,
}

pub struct ModelFile {
    header: Header,
    body: &'static [u8],
}

pub struct ModelWriter {
    header: Header,
    body: Vec<u8>,
}

impl ModelFile {
    /// Skips the checksum, which would read every page of a file that the build has already fixed.
    pub fn embedded(
        bytes: &'static Aligned<[u8]>,
        model: &'static str,
    ) -> Result<ModelFile, ModelError> {
        ModelFile::parse(&bytes.0, model)
    }

    pub fn read(path: &Path, model: &'static str) -> Result<ModelFile, ModelError> {
        ModelFile::from_bytes(&fs::read(path)?, model)
    }

    /// A model serves until the process ends, so its copy of the bytes is never freed.
    pub fn from_bytes(bytes: &[u8], model: &'static str) -> Result<ModelFile, ModelError> {
        let words = vec![0_u64; bytes.len().div_ceil(8)].leak();
        let aligned = &mut bytemuck::cast_slice_mut(words)[..bytes.len()];
        aligned.copy_from_slice(bytes);
        let file = ModelFile::parse(aligned, model)?;
        if number_at(bytes, 12) != Some(crc32fast::hash(&bytes[CHECKED_FROM..])) {
            return Err(ModelError::Damaged("its checksum is wrong".into()));
        }
        Ok(file)
    }

    pub fn section<T: Pod>(&self, name: &str) -> Result<&'static [T], ModelError> {
        let bytes = self
            .header
            .sections
            .get(name)
            .and_then(|&(start, length)| self.body.get(start..)?.get(..length));
        bytes.and_then(|bytes| bytemuck::try_cast_slice(bytes).ok()).ok_or_else(|| unreadable(name))
    }

    pub fn text(&self, name: &str) -> Result<&'static str, ModelError> {
        str::from_utf8(self.section(name)?).map_err(|_| unreadable(name))
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, ModelError> {
        serde_json::from_slice(self.section(name)?).map_err(|_| unreadable(name))
    }

    pub fn size(&self) -> usize {
        self.body.len()
    }

    fn parse(bytes: &'static [u8], model: &'static str) -> Result<ModelFile, ModelError> {
        match number_at(bytes, MAGIC.len()).filter(|_| bytes.starts_with(MAGIC)) {
            None => return Err(ModelError::NotAModel),
            Some(FORMAT_VERSION) => {}
            Some(other) => return Err(ModelError::Version(other)),
        }
        let parts = number_at(bytes, CHECKED_FROM).and_then(|length| {
            let end = HEADER_START + length as usize;
            let header: Header = serde_json::from_slice(bytes.get(HEADER_START..end)?).ok()?;
            Some((header, bytes.get(end.next_multiple_of(ALIGNMENT)..)?))
        });
        let (header, body) = parts.ok_or_else(|| unreadable("header"))?;
        if header.model != model {
            return Err(ModelError::WrongModel { found: header.model, wanted: model });
        }
        Ok(ModelFile { header, body })
    }
}

impl ModelWriter {
    pub fn new(model: &str) -> ModelWriter {
        ModelWriter {
            header: Header { model: model.into(), sections: BTreeMap::new() },
            body: Vec::new(),
        }
    }

    pub fn section<T: Pod>(&mut self, name: &str, values: &[T]) {
        self.body.resize(self.body.len().next_multiple_of(ALIGNMENT), 0);
        self.header.sections.insert(name.into(), (self.body.len(), size_of_val(values)));
        self.body.extend(bytemuck::cast_slice(values));
    }

    pub fn json(&mut self, name: &str, value: &impl Serialize) {
        self.section(name, &serde_json::to_vec(value).expect("models hold plain data"));
    }

    pub fn finish(self) -> Vec<u8> {
        let header = serde_json::to_vec(&self.header).expect("the header is plain data");
        let mut bytes = [
            MAGIC,
            &FORMAT_VERSION.to_le_bytes()[..],
            &[0; 4],
            &(header.len() as u32).to_le_bytes(),
            &header,
        ]
        .concat();
        bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        bytes.extend(self.body);
        let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
        bytes[12..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }
}

fn number_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn unreadable(part: &str) -> ModelError {
    ModelError::Damaged(format!("its part `{part}` cannot be read"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Vec<u8> {
        let mut writer = ModelWriter::new("example");
        writer.json("note", &"text");
        writer.section("numbers", &[1.5_f32, 2.5]);
        writer.finish()
    }

    fn error(bytes: &[u8], model: &'static str) -> String {
        ModelFile::from_bytes(bytes, model).err().unwrap().to_string()
    }

    #[test]
    fn sections_come_back() {
        let file = ModelFile::from_bytes(&example(), "example").unwrap();
        assert_eq!(file.section::<f32>("numbers").unwrap(), [1.5, 2.5]);
        assert_eq!(file.json::<String>("note").unwrap(), "text");
        assert!(file.section::<f32>("absent").is_err());
    }

    #[test]
    fn errors_name_the_cause() {
        let mut newer = example();
        newer[8] = 9;
        assert!(error(&newer, "example").contains("format version 9"));
        assert!(error(&example(), "other").contains("example model"));
        assert!(error(b"#!/bin/sh\nexit 0\n", "example").contains("not a phog model"));
    }

    #[test]
    fn any_cut_or_changed_byte_is_refused() {
        let bytes = example();
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 0x41;
            assert!(ModelFile::from_bytes(&changed, "example").is_err());
            assert!(ModelFile::from_bytes(&bytes[..at], "example").is_err());
        }
    }
}
