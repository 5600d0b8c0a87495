//! Refusing work that cannot fit in memory before it starts, and sharing memory between jobs.

use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

use indicatif::HumanBytes;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::support::error::{Result, bail};

/// Smaller needs fit on any machine, so that start-up need not ask the system.
const ALWAYS_FITS: f64 = (256 << 20) as f64;

/// The bytes that this process may use: the machine's memory, or less under `ulimit -v` or where a
/// container, Slurm or systemd limits one of the control groups around it.
pub(crate) fn capacity() -> u64 {
    static CAPACITY: LazyLock<u64> = LazyLock::new(|| {
        let mut system = System::new();
        system.refresh_memory();
        let own = sysinfo::get_current_pid().ok().and_then(|pid| {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
            system.process(pid)?.cgroup_limits()
        });
        // A container may show only its own group, as the root.
        let groups = [own, system.cgroup_limits()].into_iter().flatten().map(|limits| limits.total_memory);
        groups.chain(address_space()).fold(system.total_memory(), u64::min)
    });
    *CAPACITY
}

/// The limit that `ulimit -v` sets.
fn address_space() -> Option<u64> {
    #[cfg(all(unix, not(target_os = "openbsd")))]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(all(unix, not(target_os = "openbsd"))))]
    None
}

/// Fails if `work` is estimated to need more `bytes` than there are.
pub(crate) fn ensure_room(bytes: f64, work: &str) -> Result<()> {
    if bytes > ALWAYS_FITS && bytes > capacity() as f64 {
        let (needed, capacity) = (HumanBytes(bytes as u64), HumanBytes(capacity()));
        bail!(OutOfMemory, "{work} needs about {needed} of memory, but this machine has {capacity} for it");
    }
    Ok(())
}

/// Memory that concurrent jobs share. They are admitted in the order in which they ask, so that
/// small jobs cannot starve a large one.
pub(crate) struct Budget {
    bytes: u64,
    /// Held by the job that is next.
    turn: Mutex<()>,
    reserved: Mutex<u64>,
    released: Condvar,
}

/// A share of a [`Budget`], until it is dropped.
pub(crate) struct Reservation<'a>(&'a Budget, u64);

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self { bytes, turn: Mutex::default(), reserved: Mutex::default(), released: Condvar::new() }
    }

    /// Waits until `bytes` are free. A job that needs more than the whole budget runs alone.
    pub fn reserve(&self, bytes: u64) -> Reservation<'_> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let reserved = self.reserved.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |reserved: &mut u64| *reserved > 0 && reserved.saturating_add(bytes) > self.bytes;
        *self.released.wait_while(reserved, is_full).unwrap_or_else(PoisonError::into_inner) += bytes;
        Reservation(self, bytes)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        *self.0.reserved.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.released.notify_one();
    }
}
