//! Starting a worker, and holding it to limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::HumanBytes;

use super::limits::{Limits, Usage};
use super::protocol::{Abort, Cause, GREETING, Launch, Order, Reply, ended_by, receive, send};
use super::tree;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, error};
use crate::support::msgpack::{decode, encode};

/// Memory is sampled often at first, since a process may grow fast, and then less often.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// A command that calls [`serve`](super::serve).
#[derive(Clone)]
pub(crate) struct WorkerCommand {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// The watch over one order.
pub(crate) struct Watch<'a> {
    /// What messages call the work.
    pub activity: &'a str,
    pub limits: Limits,
    /// What it has taken, however it ends.
    pub usage: &'a mut Usage,
    pub control: &'a Control,
}

/// A running worker. A child's peak memory starts at its parent's, so one that launches programs
/// should not also compute.
pub(crate) struct Worker {
    process: Child,
    replies: Receiver<Vec<u8>>,
}

impl Watch<'_> {
    fn broken_limit(&self) -> Option<Abort> {
        let abort = |cause, limit: &dyn std::fmt::Display| Abort {
            cause,
            reason: format!("{} took more than {limit}", self.activity),
        };
        match (self.limits.time_limit, self.limits.memory_limit) {
            (_, Some(limit)) if self.usage.peak_bytes > Some(limit) => {
                Some(abort(Cause::MemoryLimit, &HumanBytes(limit)))
            }
            (Some(limit), _) if self.usage.seconds >= Some(limit.as_secs_f64()) => {
                Some(abort(Cause::TimeLimit, &humantime::format_duration(limit)))
            }
            _ => None,
        }
    }
}

impl Worker {
    pub fn start(WorkerCommand { program, arguments }: &WorkerCommand) -> Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C is for the run, which then ends its workers itself.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn().in_file(program)?;
        let mut output = process.stdout.take().expect("the output is piped");
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| receive(&mut output).ok()).try_for_each(|message| sender.send(message))
        });
        let worker = Self { process, replies };
        match worker.replies.recv_timeout(Duration::from_secs(120)) {
            Ok(greeting) if greeting == GREETING.as_bytes() => Ok(worker),
            _ => Err(error!(Io, "this does not answer as a {GREETING}").in_file(program)),
        }
    }

    /// Whether it can take another order.
    pub fn is_running(&self) -> bool {
        self.process.stdin.is_some()
    }

    /// The answer of the worker's own code to a question.
    pub fn compute(&mut self, question: Vec<u8>, watch: Watch) -> Result<Result<Vec<u8>, Abort>> {
        self.order(&Order::Compute(question.into()), watch, tree::memory_of)
    }

    /// Runs a program to its end.
    pub fn launch(&mut self, launch: &Launch, watch: Watch) -> Result<Result<(), Abort>> {
        Ok(self.order(&Order::Launch(launch.clone()), watch, tree::memory_below)?.map(drop))
    }

    fn order(&mut self, order: &Order, watch: Watch, resident_bytes: fn(u32) -> u64) -> Result<Result<Vec<u8>, Abort>> {
        // If the worker has died, its closed output tells so below.
        self.process.stdin.as_mut().map(|input| send(input, &encode(order)));
        let start = Instant::now();
        loop {
            let left = watch.limits.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
            let answer =
                self.replies.recv_timeout((start.elapsed() / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(left));
            watch.usage.seconds = Some(start.elapsed().as_secs_f64());
            let reply = match answer {
                Ok(message) => {
                    let (measured, reply): Reply = decode(&message)?;
                    watch.usage.seconds = measured.seconds.or(watch.usage.seconds);
                    watch.usage.peak_bytes = measured.peak_bytes.max(watch.usage.peak_bytes);
                    Some(reply)
                }
                Err(RecvTimeoutError::Disconnected) => {
                    self.end();
                    return Ok(Err(ended_by(self.process.wait()?)));
                }
                Err(RecvTimeoutError::Timeout) => {
                    watch.control.checkpoint(watch.activity, 0, 0).inspect_err(|_| self.end())?;
                    watch.usage.peak_bytes = watch.usage.peak_bytes.max(Some(resident_bytes(self.process.id())));
                    None
                }
            };
            if let Some(abort) = watch.broken_limit() {
                self.end();
                return Ok(Err(abort));
            } else if let Some(reply) = reply {
                return Ok(reply.map(serde_bytes::ByteBuf::into_vec));
            }
        }
    }

    /// Ends it with its descendants. This comes before any wait, after which its id may be reused.
    fn end(&mut self) {
        // While its input is open, the worker stays, and keeps the tool's folder.
        if let Some(_open) = self.process.stdin.take() {
            tree::end_below(self.process.id());
            #[cfg(unix)]
            {
                use nix::sys::signal::{Signal, killpg};
                _ = killpg(nix::unistd::Pid::from_raw(self.process.id() as i32), Signal::SIGKILL);
            }
            _ = self.process.kill();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
        _ = self.process.wait();
    }
}
