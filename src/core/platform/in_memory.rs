//! A file system that is only a table, for where there is no disk.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Result, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Entry, FileSystem, NewFile, OpenFile, Process, Scratch, Stamp, System, TemporaryFile, changed};
use crate::message;

/// Clones share their files. The working folder is the root, unless another is given.
#[derive(Clone, Default)]
pub struct InMemory(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    /// By absolute path, so that a folder comes just before all that it holds.
    items: BTreeMap<PathBuf, Item>,
    files_written: i128,
    working_folder: PathBuf,
}

#[derive(Clone)]
enum Item {
    File(Arc<Vec<u8>>, Stamp),
    Folder,
}

impl InMemory {
    pub fn working_in(folder: &Path) -> Result<InMemory> {
        let memory = InMemory::default();
        memory.create_folder(folder)?;
        memory.0.lock().working_folder = folder.into();
        Ok(memory)
    }
}

impl Table {
    fn absolute(&self, path: &Path) -> PathBuf {
        let mut absolute = PathBuf::from("/");
        for step in self.working_folder.join(path).components() {
            match step {
                Component::Normal(name) => absolute.push(name),
                Component::ParentDir => drop(absolute.pop()),
                _ => {}
            }
        }
        absolute
    }

    fn get(&self, path: &Path) -> Result<Item> {
        let path = self.absolute(path);
        if path.parent().is_none() {
            return Ok(Item::Folder);
        }
        Ok(self.items.get(&path).cloned().ok_or(ErrorKind::NotFound)?)
    }

    fn check_folder(&self, path: &Path) -> Result<()> {
        if let Item::Folder = self.get(path)? { Ok(()) } else { Err(ErrorKind::NotADirectory.into()) }
    }

    /// Takes out what is at a path, and all below it. Each comes with its path from there.
    fn remove(&mut self, path: &Path) -> Vec<(PathBuf, Item)> {
        let top = self.absolute(path);
        let removed = self.items.extract_if(top.clone().., |path, _| path.starts_with(&top));
        removed.map(|(path, item)| (path.iter().skip(top.iter().count()).collect(), item)).collect()
    }
}

impl FileSystem for InMemory {
    fn entry(&self, path: &Path) -> Result<Entry> {
        Ok(match self.0.lock().get(path)? {
            Item::File(_, stamp) => Entry::File(stamp),
            Item::Folder => Entry::Folder,
        })
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let table = self.0.lock();
        table.check_folder(folder)?;
        let parent = table.absolute(folder);
        let inside = table.items.keys().filter(|path| path.parent() == Some(&parent));
        Ok(inside.filter_map(|path| path.file_name()).map(|name| folder.join(name)).collect())
    }

    fn open(&self, path: &Path, stamp: Stamp) -> Result<Arc<dyn OpenFile>> {
        match self.0.lock().get(path)? {
            Item::File(bytes, own) if own == stamp => Ok(bytes),
            _ => Err(changed()),
        }
    }

    fn create(&self, path: &Path) -> Result<Box<dyn NewFile>> {
        let table = self.0.lock();
        table.check_folder(&path.join(".."))?;
        if table.check_folder(path).is_ok() {
            return Err(ErrorKind::IsADirectory.into());
        }
        Ok(Box::new(Draft { files: self.clone(), path: table.absolute(path), bytes: Vec::new() }))
    }

    fn create_folder(&self, path: &Path) -> Result<()> {
        let mut table = self.0.lock();
        let mut folder = PathBuf::from("/");
        for name in table.absolute(path).iter().skip(1) {
            folder.push(name);
            table.items.entry(folder.clone()).or_insert(Item::Folder);
            table.check_folder(&folder)?;
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let mut table = self.0.lock();
        table.get(from)?;
        table.check_folder(&to.join(".."))?;
        if table.check_folder(to).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        for (rest, item) in table.remove(from) {
            let path = table.absolute(&to.join(rest));
            table.items.insert(path, item);
        }
        Ok(())
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        if self.0.lock().remove(path).is_empty() { Err(ErrorKind::NotFound.into()) } else { Ok(()) }
    }

    fn scratch(&self, parent: &Path) -> Result<Scratch> {
        let folder = Scratch::path_in(parent);
        self.create_folder(&folder)?;
        let files = self.clone();
        Ok(Scratch::new(folder, move |folder| drop(files.0.lock().remove(folder))))
    }

    fn absolute(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.0.lock().absolute(path))
    }

    /// Standard input is empty.
    fn open_pipe(&self, _: Option<&Path>) -> Result<Option<Box<dyn Read + Send>>> {
        Ok(Some(Box::new(io::empty())))
    }
}

impl OpenFile for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn append_exactly(&self, offset: u64, count: usize, out: &mut Vec<u8>) -> Result<()> {
        out.extend_from_slice(&self[offset as usize..][..count]);
        Ok(())
    }
}

struct Draft {
    files: InMemory,
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl NewFile for Draft {
    fn close(self: Box<Self>) -> Result<()> {
        let mut table = self.files.0.lock();
        table.files_written += 1;
        let stamp = Stamp { size: self.bytes.size(), modified: table.files_written };
        table.items.insert(self.path, Item::File(Arc::new(self.bytes), stamp));
        Ok(())
    }
}

impl System for InMemory {
    fn temporary_file(&self) -> Result<Box<dyn TemporaryFile>> {
        Ok(Box::new(Mutex::new(Vec::new())))
    }

    fn temporary_folder(&self) -> Result<Scratch> {
        self.scratch(Path::new("/"))
    }

    fn temporary_place(&self) -> String {
        "memory".into()
    }

    fn start(&self, _: &[String]) -> Result<Box<dyn Process>> {
        Err(io::Error::new(ErrorKind::Unsupported, message!("there are no other programs here").english()))
    }
}

impl TemporaryFile for Mutex<Vec<u8>> {
    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()> {
        let mut all = self.lock();
        let run = offset as usize..offset as usize + bytes.len();
        if all.len() < run.end {
            all.resize(run.end, 0);
        }
        all[run].copy_from_slice(bytes);
        Ok(())
    }

    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        self.lock().get(offset as usize..).unwrap_or_default().read_exact(bytes)
    }
}
