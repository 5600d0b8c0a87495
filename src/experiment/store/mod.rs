//! Values by key, in a folder that many processes on many machines may write to at once.
//!
//! Each process appends to a segment of its own, so writers need no lock, which network file
//! systems do not keep reliably. Values are MessagePack with named fields.

mod key;
mod segment;

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use key::Key;
use segment::Record;

use crate::support::error::{Error, ErrorKind, Locate, Result, bail, error};
use crate::support::msgpack::{decode, encode};

/// The version of the stored format. It ends the name of each segment, where damage cannot reach it.
pub(super) const FORMAT: u32 = 1;

/// Values up to this size stay in memory: all but samples and logs.
const SMALL: usize = 400;

/// A power cut loses at most the jobs that ended within this time of each other.
const SYNC_EVERY: Duration = Duration::from_secs(5);

pub(super) struct Store {
    folder: PathBuf,
    index: RwLock<FxHashMap<Key, Entry>>,
    writer: Mutex<Option<Writer>>,
    damaged: usize,
    busy_nanoseconds: AtomicU64,
}

#[derive(Clone)]
struct Entry {
    stamp: u64,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Removed,
    Memory(Arc<[u8]>),
    Disk { segment: Arc<Path>, offset: u64 },
}

struct Writer {
    path: Arc<Path>,
    file: Arc<File>,
    length: u64,
    synced: Instant,
}

impl Entry {
    fn new(record: &Record, segment: &Arc<Path>, offset: u64) -> Self {
        let place = match record.value.len() {
            0 => Place::Removed,
            1..=SMALL => Place::Memory(record.value.into()),
            _ => Place::Disk { segment: segment.clone(), offset },
        };
        Self { stamp: record.stamp, place }
    }
}

/// The segments in a folder, oldest first.
pub(super) fn segments(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.is_dir().then(|| fs::read_dir(folder)).transpose().in_file(folder)?.into_iter().flatten() {
        let path = entry.in_file(folder)?.path();
        match path.extension().and_then(|extension| extension.to_str()?.strip_prefix("v")?.parse().ok()) {
            Some(FORMAT) => found.push(path),
            Some(other) => return Err(unknown_format(other).in_file(path)),
            None => {}
        }
    }
    found.sort();
    Ok(found)
}

pub(super) fn unknown_format(format: u32) -> Error {
    error!(Unsupported, "this is format {format}, but this Sampline knows only format {FORMAT}; upgrade Sampline")
}

impl Store {
    /// Reads and verifies all records. Nothing is created before the first write.
    pub fn open(folder: &Path) -> Result<Self> {
        let start = Instant::now();
        let (mut index, mut damaged) = (FxHashMap::<Key, Entry>::default(), 0);
        for path in segments(folder)?.into_iter().map(Arc::<Path>::from) {
            let keep_latest = |record: Record, offset| {
                if index.get(&record.key).is_none_or(|known| known.stamp < record.stamp) {
                    index.insert(record.key, Entry::new(&record, &path, offset));
                }
            };
            damaged += segment::scan(&path, keep_latest).in_file(&path)?;
        }
        let busy_nanoseconds = AtomicU64::new(start.elapsed().as_nanos() as u64);
        Ok(Self { folder: folder.to_owned(), index: index.into(), writer: Mutex::default(), damaged, busy_nanoseconds })
    }

    /// How many damaged stretches were skipped.
    pub fn damaged(&self) -> usize {
        self.damaged
    }

    /// The time that all threads together have spent in the store.
    pub fn busy(&self) -> Duration {
        Duration::from_nanos(self.busy_nanoseconds.load(Ordering::Relaxed))
    }

    pub fn contains(&self, key: Key) -> bool {
        self.entry(key).is_some_and(|entry| !matches!(entry.place, Place::Removed))
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Result<Option<T>> {
        self.timed(|| match self.entry(key).map(|entry| entry.place) {
            None | Some(Place::Removed) => Ok(None),
            Some(Place::Memory(value)) => decode(&value).map(Some).in_file(&self.folder),
            Some(Place::Disk { segment, offset }) => read_at(&segment, offset, key).map(Some).in_file(&segment),
        })
    }

    /// The value that another record refers to.
    pub fn require<T: DeserializeOwned>(&self, key: Key) -> Result<T> {
        self.get(key)?.ok_or_else(|| error!("a record is missing; run the experiment again").in_file(&self.folder))
    }

    pub fn put(&self, key: Key, value: &impl Serialize) -> Result<()> {
        self.timed(|| self.append(key, &encode(value)))
    }

    /// Stores a value under the key of its content, once.
    pub fn intern(&self, value: &impl Serialize) -> Result<Key> {
        self.timed(|| {
            let value = encode(value);
            let key = Key(xxhash_rust::xxh3::xxh3_128(&value));
            if !self.contains(key) {
                self.append(key, &value)?;
            }
            Ok(key)
        })
    }

    pub fn remove(&self, key: Key) -> Result<()> {
        if self.contains(key) { self.append(key, &[]) } else { Ok(()) }
    }

    /// Waits until all that was written is on the disk.
    pub fn sync(&self) -> Result<()> {
        let writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        self.timed(|| writer.as_ref().map_or(Ok(()), |writer| writer.file.sync_data().in_file(&writer.path)))
    }

    fn entry(&self, key: Key) -> Option<Entry> {
        self.index.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }

    fn timed<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.busy_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }

    fn append(&self, key: Key, value: &[u8]) -> Result<()> {
        // A record beats the one that it replaces, whatever the clocks of their machines say.
        let stamp = now().max(self.entry(key).map_or(0, |replaced| replaced.stamp + 1));
        let record = Record { key, stamp, value };
        let bytes = record.to_bytes();

        let mut slot = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        // A segment whose write fails is not put back, since its length is unknown.
        let mut writer = slot.take().map_or_else(|| Writer::create(&self.folder), Ok)?;
        (&*writer.file).write_all(&bytes).map_err(|error| {
            let cause = format!("{error}; the finished jobs are kept, so make room and run again");
            Error::of(ErrorKind::Io, cause).in_file(&writer.path)
        })?;
        let entry = Entry::new(&record, &writer.path, writer.length);
        self.index.write().unwrap_or_else(PoisonError::into_inner).insert(key, entry);
        writer.length += bytes.len() as u64;
        let unsynced = (writer.synced.elapsed() > SYNC_EVERY).then(|| {
            writer.synced = Instant::now();
            writer.file.clone()
        });
        *slot = Some(writer);
        drop(slot);
        unsynced.map_or(Ok(()), |file| file.sync_data().in_file(&self.folder))
    }
}

impl Writer {
    fn create(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).in_file(folder)?;
        let (prefix, suffix) = (format!("{}-", now()), format!(".v{FORMAT}"));
        let draft =
            tempfile::Builder::new().prefix(&prefix).suffix(&suffix).make_in(folder, |name| File::create_new(name));
        let (file, path) = draft.and_then(|draft| Ok(draft.keep()?)).in_file(folder)?;
        Ok(Self { path: path.into(), file: file.into(), length: 0, synced: Instant::now() })
    }
}

fn read_at<T: DeserializeOwned>(segment: &Path, offset: u64, key: Key) -> Result<T> {
    let mut file = File::open(segment)?;
    file.seek(SeekFrom::Start(offset))?;
    match segment::read(&mut std::io::BufReader::new(file), u64::MAX, &mut Vec::new())? {
        Some(record) if record.key == key => decode(record.value),
        _ => bail!("a record changed while it was in use; run again"),
    }
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_to_any_byte_loses_one_record_and_a_cut_only_those_after_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let values = ["a".to_owned(), "\u{f5}SLr".repeat(90), "c".repeat(20)];
        let keys = values.each_ref().map(|value| store.intern(value).unwrap());
        let path = segments(folder.path()).unwrap().remove(0);
        let sound = fs::read(&path).unwrap();
        let survivors = |bytes: &[u8]| {
            fs::write(&path, bytes).unwrap();
            let store = Store::open(folder.path()).unwrap();
            let kept = keys.map(|key| store.get::<String>(key).unwrap());
            assert!(kept.iter().zip(&values).all(|(kept, value)| kept.as_ref().is_none_or(|kept| kept == value)));
            kept.map(|kept| kept.is_some())
        };
        assert_eq!(survivors(&sound), [true; 3]);
        for at in 0..sound.len() {
            let mut damaged = sound.clone();
            damaged[at] ^= 0xf5;
            assert_eq!(survivors(&damaged).iter().filter(|&&kept| kept).count(), 2, "byte {at}");
            let ends = [46, sound.len() - 65, sound.len()];
            assert_eq!(survivors(&sound[..at]), ends.map(|end| end <= at), "cut at {at}");
        }
    }
}
