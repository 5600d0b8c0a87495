//! The processes that descend from one.

use itertools::Itertools;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

fn snapshot(which: ProcessesToUpdate) -> System {
    let mut system = System::new();
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks().with_memory());
    system
}

/// The living descendants of a process.
fn below(system: &System, root: u32) -> Vec<&Process> {
    let mut children = system.processes().values().into_group_map_by(|process| process.parent());
    let mut found = children.remove(&Some(Pid::from_u32(root))).unwrap_or_default();
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children.remove(&Some(parent.pid())).unwrap_or_default());
        next += 1;
    }
    found.retain(|process| process.status() != ProcessStatus::Zombie);
    found
}

/// The resident bytes of a process.
pub(super) fn memory_of(id: u32) -> u64 {
    let id = Pid::from_u32(id);
    snapshot(ProcessesToUpdate::Some(&[id])).process(id).map_or(0, Process::memory)
}

/// The resident bytes of all descendants of a process.
pub(super) fn memory_below(root: u32) -> u64 {
    below(&snapshot(ProcessesToUpdate::All), root).into_iter().map(Process::memory).sum()
}

/// Kills all descendants of a process, and those that they start meanwhile.
pub(super) fn end_below(root: u32) {
    // A process that is stuck in the kernel must not hold up the run.
    for _ in 0..200 {
        let system = snapshot(ProcessesToUpdate::All);
        if below(&system, root).into_iter().filter(|process| process.kill()).count() == 0 {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}
