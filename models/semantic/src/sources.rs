//! Finds and reads the source files of a folder.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
    sync::Arc,
};

use ignore::WalkBuilder;
use phog_syntax::{Dialect, MAX_FILE_BYTES, ParseError, Parser};
use serde_json::Value;

use crate::{
    Aliases, Module,
    paths::{folder_of, join},
};

const CONFIGURATIONS: [&str; 3] = ["tsconfig.json", "jsconfig.json", "package.json"];
const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "bower_components", "dist"];
const BUILT_SUFFIXES: [&str; 4] = [".min", "-min", ".bundle", ".chunk"];
/// People write shorter files, with shorter lines.
pub(crate) const LARGEST_WRITTEN: usize = 1 << 20;
const LONGEST_MEAN_LINE: usize = 250;
const LONGEST_EXTENDS_CHAIN: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is not UTF-8; save it as UTF-8")]
    NotUtf8,
    #[error("this is not a JavaScript or TypeScript file")]
    NotSource,
    #[error(transparent)]
    Parse(#[from] ParseError),
}

/// What a walk found, sorted by path.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub aliases: Vec<Aliases>,
}

/// The name by which the index knows a file.
pub fn key_of(path: &Path) -> Arc<str> {
    path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/").into()
}

/// Lists a folder, leaving out what git ignores, hidden and installed files, bundles, and links.
pub fn list(root: &Path) -> Listing {
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| {
        entry.file_name().to_str().is_some_and(|name| !SKIPPED_FOLDERS.contains(&name))
    });
    let mut listing = Listing::default();
    for entry in
        walk.build().filter_map(|entry| entry.inspect_err(|error| tracing::debug!("{error}")).ok())
    {
        let Some(file_type) = entry.file_type() else { continue };
        let path = entry.into_path();
        if file_type.is_dir() {
            listing.folders.push(path);
        } else if file_type.is_file() && is_configuration(&path) {
            listing.aliases.extend(read_aliases(&path, root));
        } else if file_type.is_file()
            && Dialect::of_path(&path).is_some()
            && !is_named_as_built(&path)
        {
            listing.files.push(path);
        }
    }
    listing
}

pub fn is_configuration(path: &Path) -> bool {
    // Such as `tsconfig.app.json`, which the main file refers to.
    let is_part = |name: &str| name.starts_with("tsconfig.") && name.ends_with(".json");
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| CONFIGURATIONS.contains(&name) || is_part(name))
}

/// The nearest folder above a file that has a `package.json` or the like, or is a repository; else the file's own.
pub fn project_root(path: &Path) -> &Path {
    let is_root = |folder: &&Path| {
        CONFIGURATIONS.iter().chain(&[".git"]).any(|marker| folder.join(marker).exists())
    };
    let mut folders = path.ancestors().skip(usize::from(!path.is_dir()));
    folders.clone().find(is_root).or(folders.next()).unwrap_or(path)
}

/// Editors drop a byte order mark, so positions count without it.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let file = fs::metadata(path)?;
    if !file.is_file() {
        return Err(ReadError::NotSource);
    } else if file.len() > MAX_FILE_BYTES as u64 {
        return Err(ParseError::TooLarge.into());
    }
    let text = String::from_utf8(fs::read(path)?).map_err(|_| ReadError::NotUtf8)?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// Reads and parses a file for the index; `None` if a tool wrote it.
pub fn read_module(path: &Path, is_counted: bool) -> Result<Option<Module>, ReadError> {
    let dialect = Dialect::of_path(path).ok_or(ReadError::NotSource)?;
    let text = read_text(path)?;
    if looks_built(&text) {
        return Ok(None);
    }
    let module = Module::new(key_of(path), dialect, Parser::new(dialect).parse(&text)?);
    if is_counted {
        module.keep_tokens(&text);
    }
    Ok(Some(module))
}

pub fn looks_built(text: &str) -> bool {
    let last_line = text.trim_end().rsplit('\n').next().unwrap_or_default();
    text.len() > LARGEST_WRITTEN
        || looks_minified(text)
        || last_line.starts_with("//# sourceMappingURL=")
}

pub fn looks_minified(text: &str) -> bool {
    let line_ends = (text.len() / LONGEST_MEAN_LINE).saturating_sub(5);
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).take(line_ends).count() < line_ends
}

fn is_named_as_built(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    BUILT_SUFFIXES.iter().any(|suffix| stem.ends_with(suffix))
}

fn read_aliases(path: &Path, root: &Path) -> Option<Aliases> {
    let folder = folder_of(&key_of(path)).to_owned();
    if path.ends_with("package.json") {
        return package_aliases(&read_json(path)?, &folder, root);
    }
    let read = |path: &str| Some((folder_of(path).to_owned(), read_json(Path::new(path))?));
    let base_of = |(folder, json): &(String, Value)| {
        let base = json["extends"].as_str().filter(|base| base.starts_with('.'))?;
        read(&(join(folder, base.trim_end_matches(".json")) + ".json"))
    };
    let chain: Vec<_> =
        std::iter::successors(read(&key_of(path)), base_of).take(LONGEST_EXTENDS_CHAIN).collect();
    let option = |name| {
        chain.iter().find_map(|(folder, json)| Some((folder, json["compilerOptions"].get(name)?)))
    };
    let base_url = option("baseUrl").and_then(|(folder, url)| Some(join(folder, url.as_str()?)));

    let mut patterns = Vec::new();
    if let Some((folder, Value::Object(paths))) = option("paths") {
        for (pattern, targets) in paths {
            let targets = targets.as_array().into_iter().flatten().filter_map(Value::as_str);
            patterns.extend(targets.map(|target| {
                (pattern.clone(), join(base_url.as_ref().unwrap_or(folder), target))
            }));
        }
    }
    // TypeScript prefers the pattern with the longest part before its star.
    patterns.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.find('*').unwrap_or(usize::MAX)));
    patterns.extend(base_url.map(|folder| ("*".to_owned(), folder + "/*")));
    (!patterns.is_empty()).then_some(Aliases { folder, patterns })
}

/// A package of the workspace is known by its name everywhere in it.
fn package_aliases(package: &Value, folder: &str, root: &Path) -> Option<Aliases> {
    let name = package["name"].as_str()?;
    let entries = package["main"].as_str().into_iter().chain(["src", "."]);
    let whole = entries.map(|entry| (name.to_owned(), join(folder, entry)));
    let patterns = whole.chain([(format!("{name}/*"), format!("{folder}/*"))]).collect();
    Some(Aliases { folder: key_of(root).trim_end_matches('/').to_owned(), patterns })
}

fn read_json(path: &Path) -> Option<Value> {
    let mut text = read_text(path).ok()?;
    json_strip_comments::strip(&mut text).ok()?;
    serde_json::from_str(&text).ok()
}
