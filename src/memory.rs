//! Refusing work that cannot fit in memory, before it starts.

use std::sync::LazyLock;

use indicatif::HumanBytes;
use sysinfo::System;

use crate::error::{Result, bail};

/// Smaller needs fit on any machine, so that start-up need not ask the system.
const ALWAYS_FITS: f64 = (256 << 20) as f64;

/// The bytes that this process may use: the machine's memory, or its container's if that is less.
pub(crate) fn capacity() -> u64 {
    static CAPACITY: LazyLock<u64> = LazyLock::new(|| {
        let mut system = System::new();
        system.refresh_memory();
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
    });
    *CAPACITY
}

/// Fails if `work` is estimated to need more `bytes` than there are.
pub(crate) fn ensure_room(bytes: f64, work: &str) -> Result<()> {
    if bytes > ALWAYS_FITS && bytes > capacity() as f64 {
        let (needed, capacity) = (HumanBytes(bytes as u64), HumanBytes(capacity()));
        bail!("{work} needs about {needed} of memory, but this machine has {capacity}");
    }
    Ok(())
}
