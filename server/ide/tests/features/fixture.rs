use std::{path::Path, sync::Arc};

use phog_completion::{CompletionModel, line::LineModel, text::TextModel};
use phog_ide::{Host, Models, OpenFile, Snapshot};
use phog_store::ModelFile;
use phog_syntax::{Dialect, Text};
use phog_types::TypeModel;

/// A workspace, of which the last file is open.
pub struct Fixture {
    pub host: Host,
    pub file: OpenFile,
    pub text: Arc<Text>,
    pub cursor: u32,
}

pub fn models() -> Models {
    let file = |bytes, name| ModelFile::embedded(bytes, name).unwrap();
    Models {
        completion: CompletionModel::read(&file(phog_pretrained::COMPLETION, "completion"))
            .unwrap(),
        lines: LineModel::read(&file(phog_pretrained::LINES, "lines")).unwrap(),
        text: TextModel::read(&file(phog_pretrained::TEXT, "text")).unwrap(),
        types: TypeModel::read(&file(phog_pretrained::TYPES, "types")).unwrap(),
    }
}

pub fn open(name: &str) -> OpenFile {
    OpenFile::new(format!("/app/{name}").into(), Dialect::of_path(Path::new(name)).unwrap())
}

impl Fixture {
    pub fn new(source: &str) -> Fixture {
        Fixture::with(models(), source)
    }

    pub fn with(models: Models, source: &str) -> Fixture {
        let files: Vec<_> = match source.strip_prefix("//- ") {
            Some(files) => files.split("//- ").map(|file| file.split_once('\n').unwrap()).collect(),
            None => vec![("main.js", source)],
        };
        let host = Host::new(models);
        let mut opened = files.into_iter().map(|(name, marked)| {
            let (file, text) = (open(name), Arc::new(Text::new(marked.replace("$0", ""))));
            host.insert_open(&file, &text).unwrap();
            (file, text, marked.find("$0").unwrap_or(0) as u32)
        });
        let (file, text, cursor) = opened.by_ref().reduce(|_, last| last).unwrap();
        Fixture { host, file, text, cursor }
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot { host: &self.host, file: &self.file, text: &self.text }
    }

    pub fn whole(&self) -> std::ops::Range<u32> {
        0..self.text.as_str().len() as u32
    }

    pub fn labels(&self) -> Vec<&'static str> {
        let completions = self.snapshot().completions(self.cursor).unwrap();
        completions.into_iter().flat_map(|list| list.items).map(|item| item.label).collect()
    }
}
