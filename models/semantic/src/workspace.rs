//! The index of a workspace: its modules, and which of them mention a name.

use std::{
    collections::{BTreeSet, hash_map::Entry},
    iter,
    sync::Arc,
};

use phog_syntax::{Kind, Symbol, sub_words};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{
    Aliases, Code, Module, defining_class, function_name, is_local,
    paths::{folder_of, join, without_extension},
};

type FileId = u32;

#[derive(Default)]
pub struct Workspace {
    modules: Vec<Option<Arc<Module>>>,
    free: Vec<FileId>,
    /// By path without extension.
    files: FxHashMap<Box<str>, SmallVec<[FileId; 2]>>,
    /// Each list is sorted by path, so that neighbours in it are near each other on disk, whatever the order of indexing.
    postings: FxHashMap<Topic, SmallVec<[FileId; 4]>>,
    aliases: Vec<Aliases>,
}

/// What a file is listed under.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    /// It has the name as a member's or a top-level one.
    Mentions(Symbol),
    /// It gives the instances of a class a member of this name.
    Defines(Symbol),
    /// It has a class whose name ends with this word.
    Class(u32),
}

/// A module with its topics, which take time to find and need no lock.
pub struct Indexed {
    module: Arc<Module>,
    topics: FxHashSet<Topic>,
}

/// A workspace as one file sees it. That file may be newer than the workspace's copy, which it hides.
#[derive(Clone, Copy)]
pub struct World<'w> {
    pub workspace: &'w Workspace,
    pub current: &'w Module,
}

impl Indexed {
    pub fn new(module: Arc<Module>) -> Indexed {
        let mut topics = FxHashSet::default();
        for node in module.root().and_descendants() {
            match node.kind() {
                Kind::Binding if is_local(node) && defining_class(node).is_none() => {}
                Kind::Property | Kind::Key | Kind::Binding => {
                    topics.insert(Topic::Mentions(node.value()));
                    topics.extend(defining_class(node).map(|_| Topic::Defines(node.value())));
                }
                Kind::Class | Kind::ClassDeclaration => {
                    topics.extend(last_word(node).map(Topic::Class))
                }
                _ => {}
            }
        }
        Indexed { module, topics }
    }
}

impl Workspace {
    /// Adds a module in place of any with its path, and returns that one.
    pub fn insert(&mut self, Indexed { module, topics }: Indexed) -> Option<Arc<Module>> {
        let replaced = self.remove(module.path());
        let id = self.free.pop().unwrap_or_else(|| {
            self.modules.push(None);
            self.modules.len() as FileId - 1
        });
        let namesakes = self.files.entry(without_extension(module.path()).into()).or_default();
        namesakes.insert(place_among(&self.modules, namesakes, module.path()), id);
        for topic in topics {
            let files = self.postings.entry(topic).or_default();
            files.insert(place_among(&self.modules, files, module.path()), id);
        }
        self.modules[id as usize] = Some(module);
        replaced
    }

    pub fn remove(&mut self, path: &str) -> Option<Arc<Module>> {
        let id = self.id_of(path)?;
        let module = self.modules[id as usize].take()?;
        self.free.push(id);
        if let Entry::Occupied(mut namesakes) = self.files.entry(without_extension(path).into()) {
            namesakes.get_mut().retain(|other| *other != id);
            if namesakes.get().is_empty() {
                namesakes.remove();
            }
        }
        for topic in Indexed::new(module.clone()).topics {
            if let Entry::Occupied(mut files) = self.postings.entry(topic) {
                files.get_mut().retain(|other| *other != id);
                if files.get().is_empty() {
                    files.remove();
                }
            }
        }
        Some(module)
    }

    pub fn set_aliases(&mut self, mut aliases: Vec<Aliases>) {
        // The nearest configuration comes first.
        aliases.sort_by(|one, other| other.folder.cmp(&one.folder));
        self.aliases = aliases;
    }

    pub fn get(&self, path: &str) -> Option<&Arc<Module>> {
        self.id_of(path).map(|id| self.module(id))
    }

    pub fn modules(&self) -> impl Iterator<Item = &Arc<Module>> {
        self.modules.iter().flatten()
    }

    fn id_of(&self, path: &str) -> Option<FileId> {
        self.files
            .get(without_extension(path))?
            .iter()
            .copied()
            .find(|&id| **self.module(id).path() == *path)
    }

    fn module(&self, id: FileId) -> &Arc<Module> {
        listed(&self.modules, id)
    }
}

impl<'w> World<'w> {
    /// The module that `importer` means by `specifier`, if it is in the workspace.
    pub fn imported(self, importer: &Module, specifier: &str) -> Option<&'w Module> {
        let file_or_index =
            |path: String| self.module_at(&path).or_else(|| self.module_at(&(path + "/index")));
        if specifier.starts_with('.') {
            return file_or_index(join(folder_of(importer.path()), specifier));
        }
        self.workspace
            .aliases
            .iter()
            .flat_map(|aliases| aliases.expand(importer.path(), specifier))
            .find_map(file_or_index)
    }

    /// The specifiers, without extensions, of the files and folders in the folder that `start` ends in, such as `./lib/`.
    /// Each tells whether it is a folder.
    pub fn specifiers_beside(self, start: &str) -> BTreeSet<(String, bool)> {
        let Some((head, _)) = start.rsplit_once('/') else { return BTreeSet::new() };
        let importer = self.current.path();
        let folders: Vec<String> = if head.starts_with('.') {
            vec![join(folder_of(importer), head) + "/"]
        } else {
            let whole = format!("{head}/");
            self.workspace
                .aliases
                .iter()
                .flat_map(|aliases| aliases.expand(importer, &whole))
                .collect()
        };
        let others =
            self.workspace.files.keys().filter(|stem| ***stem != *without_extension(importer));
        let inside =
            others.filter_map(|stem| folders.iter().find_map(|folder| stem.strip_prefix(folder)));
        let specifier = |rest: &str| {
            (format!("{head}/{}", rest.split('/').next().unwrap_or(rest)), rest.contains('/'))
        };
        inside.map(specifier).collect()
    }

    /// The nodes that have a name which other files can see, starting with the files nearest to `near`.
    pub fn mentions(self, name: Symbol, near: &'w Module) -> impl Iterator<Item = Code<'w>> {
        self.listed_under(Topic::Mentions(name), near)
            .flat_map(move |module| module.occurrences(name))
    }

    /// The other files that have such a name, the nearest first.
    pub fn files_mentioning(self, name: Symbol) -> impl Iterator<Item = &'w Module> {
        self.listed_under(Topic::Mentions(name), self.current).skip(1)
    }

    /// The definitions that give some class's instances a member of this name, each with that class.
    pub fn definitions(
        self,
        name: Symbol,
        near: &'w Module,
    ) -> impl Iterator<Item = (Code<'w>, Code<'w>)> {
        let named = self
            .listed_under(Topic::Defines(name), near)
            .flat_map(move |module| module.occurrences(name));
        named.filter_map(|definition| Some((definition, defining_class(definition)?)))
    }

    pub fn files_defining(self, name: Symbol) -> usize {
        self.workspace.postings.get(&Topic::Defines(name)).map_or(0, SmallVec::len)
    }

    /// The classes whose name ends with the word, which is one of [`sub_words`].
    pub fn classes_ending_with(self, word: u32) -> impl Iterator<Item = Code<'w>> {
        let modules = self.listed_under(Topic::Class(word), self.current);
        modules.flat_map(Module::classes).filter(move |&class| last_word(class) == Some(word))
    }

    /// `near` and the current file, and then the listed ones, outward from `near`.
    fn listed_under(self, topic: Topic, near: &'w Module) -> impl Iterator<Item = &'w Module> {
        let World { workspace, current } = self;
        let files = workspace.postings.get(&topic).map_or(&[][..], SmallVec::as_slice);
        let (before, after) = files.split_at(place_among(&workspace.modules, files, near.path()));
        let outward = (0..before.len().max(after.len()))
            .flat_map(move |step| [after.get(step), before.iter().nth_back(step)]);
        let others = outward.flatten().map(move |&id| &**workspace.module(id));
        let first = iter::once(near).chain((near.path() != current.path()).then_some(current));
        first.chain(
            others.filter(move |module| {
                module.path() != near.path() && module.path() != current.path()
            }),
        )
    }

    fn module_at(self, path: &str) -> Option<&'w Module> {
        let stem = without_extension(path);
        let Some(namesakes) = self.workspace.files.get(stem) else {
            return (without_extension(self.current.path()) == stem).then_some(self.current);
        };
        let module = self.workspace.module(self.workspace.id_of(path).unwrap_or(namesakes[0]));
        Some(if module.path() == self.current.path() { self.current } else { module })
    }
}

fn listed(modules: &[Option<Arc<Module>>], id: FileId) -> &Arc<Module> {
    modules[id as usize].as_ref().expect("a listed file is present")
}

fn place_among(modules: &[Option<Arc<Module>>], files: &[FileId], path: &str) -> usize {
    files.partition_point(|&id| **listed(modules, id).path() < *path)
}

fn last_word(class: Code) -> Option<u32> {
    sub_words(function_name(class)?.value().as_str()).last()
}
