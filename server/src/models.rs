//! The options that choose the models, and their loading.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use phog_completion::{
    CompletionModel,
    line::{self, LineModel},
    text::{self, TextModel},
};
use phog_store::{Aligned, ModelError, ModelFile};
use phog_types::{Device, TypeModel};

#[derive(clap::Args)]
pub struct ModelOptions {
    /// A folder that `phog train` wrote. A model that it lacks is taken from the shipped ones.
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    #[command(flatten)]
    pub device: DeviceOption,
}

#[derive(clap::Args)]
pub struct DeviceOption {
    /// Where the type network runs: cpu, cuda or auto. cuda needs a build with the `torch` feature.
    #[arg(long, value_name = "DEVICE")]
    device: Option<Device>,
}

/// A model, and where it came from.
pub struct Loaded<T> {
    pub model: T,
    /// `None` for a shipped one.
    pub path: Option<PathBuf>,
    pub bytes: usize,
}

pub fn file_name(model: &str) -> String {
    format!("{model}.model")
}

impl DeviceOption {
    pub fn resolve(&self) -> Result<Device> {
        Ok(self.device.unwrap_or_default().resolve()?)
    }
}

impl ModelOptions {
    pub fn all(&self) -> Result<phog_ide::Models> {
        Ok(phog_ide::Models {
            completion: self.completion()?.model,
            lines: self.lines()?.model,
            text: self.text()?.model,
            types: self.types()?.model,
        })
    }

    pub fn lines(&self) -> Result<Loaded<LineModel>> {
        self.load(line::MODEL_NAME, phog_pretrained::LINES, LineModel::read)
    }

    pub fn text(&self) -> Result<Loaded<TextModel>> {
        self.load(text::MODEL_NAME, phog_pretrained::TEXT, TextModel::read)
    }

    pub fn completion(&self) -> Result<Loaded<CompletionModel>> {
        self.load(phog_completion::MODEL_NAME, phog_pretrained::COMPLETION, CompletionModel::read)
    }

    pub fn types(&self) -> Result<Loaded<TypeModel>> {
        let mut loaded =
            self.load(phog_types::MODEL_NAME, phog_pretrained::TYPES, TypeModel::read)?;
        loaded.model.move_to(self.device.resolve()?)?;
        Ok(loaded)
    }

    fn load<T>(
        &self,
        name: &'static str,
        shipped: &'static Aligned<[u8]>,
        read: fn(&ModelFile) -> Result<T, ModelError>,
    ) -> Result<Loaded<T>> {
        if let Some(folder) = &self.models {
            let names = [
                phog_completion::MODEL_NAME,
                line::MODEL_NAME,
                text::MODEL_NAME,
                phog_types::MODEL_NAME,
            ]
            .map(file_name);
            let has_one = names.iter().any(|name| folder.join(name).exists());
            ensure!(
                has_one,
                "{} has none of {}; give --models a folder that `phog train --out` wrote",
                folder.display(),
                names.join(", ")
            );
        }
        let path = self
            .models
            .as_ref()
            .map(|folder| folder.join(file_name(name)))
            .filter(|path| path.exists());
        let file = path
            .as_ref()
            .map_or_else(|| ModelFile::embedded(shipped, name), |path| ModelFile::read(path, name));
        let loaded = file.and_then(|file| {
            Ok(Loaded { model: read(&file)?, path: path.clone(), bytes: file.size() })
        });
        loaded.with_context(|| {
            path.map_or(format!("the shipped {name} model"), |path| path.display().to_string())
        })
    }
}
