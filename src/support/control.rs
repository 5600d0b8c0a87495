//! The line between long work and its caller: a stop signal one way, progress the other.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::support::error::{Result, bail};

/// How often work without steps of its own shows that it goes on.
const TICK: Duration = Duration::from_millis(500);

/// Lets a caller stop long work and watch it. Clones share the stop signal.
#[derive(Clone, Default)]
pub struct Control {
    stopped: Arc<AtomicBool>,
    /// Whether any work has seen that signal.
    heard: Arc<AtomicBool>,
    /// Whether the work holds a result that it could return.
    has_result: Arc<AtomicBool>,
    observer: Option<Arc<Observer>>,
    deadline: Option<Instant>,
    /// When a search has to hand in the best that it has, and whether any search knows.
    end_of_search: Option<(Instant, Arc<AtomicBool>)>,
}

type Observer = dyn Fn(Progress) + Send + Sync;

/// How far some work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done, in a few words.
    pub activity: &'a str,
    /// Units finished.
    pub done: u64,
    /// Units in all, or 0 if that is unknown.
    pub total: u64,
}

impl Control {
    /// A control that passes progress to `observer`, from any thread.
    pub fn observed_by(observer: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..Self::default() }
    }

    /// The same stop signal without the observer, for the parts of a larger piece of work.
    #[must_use]
    pub fn silenced(&self) -> Self {
        Self { observer: None, ..self.clone() }
    }

    /// The same control, which also counts as stopped from `deadline` on.
    #[must_use]
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline: deadline.into_iter().chain(self.deadline).min(), ..self.clone() }
    }

    /// The same control, which asks searches to end at some time. Work that has no result by then goes on.
    #[must_use]
    pub fn ending_searches_at(&self, end: Option<Instant>) -> Self {
        Self { end_of_search: end.map(|end| (end, Arc::default())), ..self.clone() }
    }

    /// The control for a search that holds a usable result. It also stops when searches have to end.
    #[must_use]
    pub fn for_search(&self) -> Self {
        let Some((end, is_known)) = &self.end_of_search else { return self.clone() };
        is_known.store(true, Ordering::Relaxed);
        self.until(Some(*end))
    }

    /// Whether there was a [search](Self::for_search), and its time is up.
    pub fn has_cut_short(&self) -> bool {
        let is_up =
            |(end, is_known): &(Instant, Arc<AtomicBool>)| is_known.load(Ordering::Relaxed) && Instant::now() >= *end;
        self.end_of_search.as_ref().is_some_and(is_up)
    }

    /// Asks the work to end. Work that holds a usable result returns it; other work fails.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    /// Whether [`stop`](Self::stop) was called, or the deadline has passed.
    pub fn is_stopped(&self) -> bool {
        if self.stopped.load(Ordering::Relaxed) {
            self.heard.store(true, Ordering::Relaxed);
            return true;
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether any work has asked [`is_stopped`](Self::is_stopped) since the call of [`stop`](Self::stop).
    pub(crate) fn is_heard(&self) -> bool {
        self.heard.load(Ordering::Relaxed)
    }

    /// Tells the caller that the work could end with a result from now on.
    pub(crate) fn note_result(&self) {
        self.has_result.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_result(&self) -> bool {
        self.has_result.load(Ordering::Relaxed)
    }

    /// Reports progress.
    pub fn report(&self, activity: &str, done: usize, total: usize) {
        if let Some(observer) = &self.observer {
            observer(Progress { activity, done: done as u64, total: total as u64 });
        }
    }

    /// Reports progress of work that has no result yet, and fails if it was stopped.
    pub fn checkpoint(&self, activity: &str, done: usize, total: usize) -> Result<()> {
        self.report(activity, done, total);
        if self.is_stopped() {
            bail!(Interrupted, "interrupted while {activity}");
        }
        Ok(())
    }

    /// Reports the seconds that pass during `work`, which cannot tell how far it has come.
    pub(crate) fn waiting_for<T>(&self, activity: &str, work: impl FnOnce() -> T) -> T {
        if self.observer.is_none() {
            return work();
        }
        let (start, activity) = (Instant::now(), format!("{activity}, seconds"));
        std::thread::scope(|scope| {
            // Dropping the sender ends the other thread, even after a panic.
            let (_sender, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                    self.report(&activity, start.elapsed().as_secs() as usize, 0);
                }
            });
            work()
        })
    }

    /// Counts the steps of work that several threads share.
    pub(crate) fn counter<'a>(&'a self, activity: &'a str, total: usize) -> Counter<'a> {
        Counter { control: self, activity, done: AtomicUsize::new(0), total }
    }
}

/// See [`Control::counter`].
pub(crate) struct Counter<'a> {
    control: &'a Control,
    activity: &'a str,
    done: AtomicUsize,
    total: usize,
}

impl Counter<'_> {
    /// A [checkpoint](Control::checkpoint) one step further.
    pub fn step(&self) -> Result<()> {
        self.control.checkpoint(self.activity, self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total)
    }
}
