//! Worker processes, which can be measured and ended whatever they are doing.
//!
//! A worker answers one request at a time on its standard streams, and is reused until it breaks
//! a limit. It ends with all its descendants when its input closes, so a killed run leaves nothing.

mod serve;
mod tree;

use std::collections::hash_map::Entry;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::HumanBytes;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use serve::serve;

use super::file::Limits;
use super::host::Host;
use super::job::{Failure, Halt, SamplingJob};
use super::packed::{PackedModel, PackedSample};
use super::plan::SettingValues;
use super::results::Status;
use super::store::{Key, decode, encode};
use crate::coverage::Criterion;
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result, bail, error};

/// A worker's first message.
const GREETING: &str = concat!("sampline worker ", env!("CARGO_PKG_VERSION"));

/// Memory is sampled often at first, since a process may grow fast, and then less often.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Makes this the model of the requests that follow.
    Load(PackedModel),
    Draw {
        sampler: String,
        settings: SettingValues,
        criterion: Criterion,
        job: SamplingJob,
        earlier: Option<PackedSample>,
    },
    Check {
        sample: PackedSample,
        criterion: Criterion,
        must_be_complete: bool,
    },
    Launch(Launch),
}

/// An outside program to run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// The folder around all its files, which the worker removes if the run is killed.
    pub scratch: PathBuf,
    pub stdout: Option<PathBuf>,
    pub stderr: PathBuf,
}

/// What a request took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Usage {
    pub seconds: Option<f64>,
    pub peak_bytes: Option<u64>,
}

type Reply<T> = (Usage, Result<T, Failure>);

/// A child's peak memory starts at its parent's, so a worker that launches programs does nothing else.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Compute,
    Launch,
}

/// The workers of one thread. There is one for each memory limit, since a process may keep
/// memory that an earlier job was allowed.
#[derive(Default)]
pub(super) struct Workers(FxHashMap<(Role, Option<u64>), Worker>);

struct Worker {
    process: Child,
    replies: Receiver<Vec<u8>>,
    model: Option<Key>,
}

impl Workers {
    /// The key of the model that the computing worker for these limits holds, if it is running.
    pub fn model(&mut self, limits: &Limits) -> Option<&mut Option<Key>> {
        self.0.get_mut(&(Role::Compute, limits.memory_limit)).map(|worker| &mut worker.model)
    }

    pub fn call<T: DeserializeOwned>(
        &mut self,
        host: &Host,
        role: Role,
        limits: &Limits,
        request: &Request,
        usage: &mut Usage,
        control: &Control,
    ) -> Result<T, Halt> {
        let place = (role, limits.memory_limit);
        let worker = match self.0.entry(place) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(vacant) => vacant.insert(Worker::start(host)?),
        };
        let reply = worker.call(role, limits, request, usage, control);
        reply.inspect_err(|_| drop(self.0.remove(&place)))?.map_err(Halt::Job)
    }
}

impl Worker {
    fn start(host: &Host) -> Result<Self> {
        let Some((program, arguments)) = &host.worker else { bail!(BadRequest, "the host has no worker command") };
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
        let worker = Self { process, replies, model: None };
        match worker.replies.recv_timeout(Duration::from_secs(120)) {
            Ok(greeting) if greeting == GREETING.as_bytes() => Ok(worker),
            _ => Err(error!(Io, "this does not answer as a {GREETING}").in_file(program)),
        }
    }

    /// The worker's answer. After an outer error, the worker is of no more use.
    fn call<T: DeserializeOwned>(
        &mut self,
        role: Role,
        limits: &Limits,
        request: &Request,
        usage: &mut Usage,
        control: &Control,
    ) -> Result<Result<T, Failure>, Halt> {
        let activity = match request {
            Request::Load(_) => "analysing the model",
            Request::Check { .. } => "checking the sample",
            Request::Draw { .. } | Request::Launch(_) => "sampling",
        };
        let enforce = |usage: &Usage| match (limits.time_limit, limits.memory_limit) {
            (_, Some(limit)) if usage.peak_bytes > Some(limit) => {
                Err(Failure::new(Status::OutOfMemory, format!("{activity} took more than {}", HumanBytes(limit))))
            }
            (Some(limit), _) if usage.seconds >= Some(limit.as_secs_f64()) => {
                let limit = humantime::format_duration(limit);
                Err(Failure::new(Status::Timeout, format!("{activity} took more than {limit}")))
            }
            _ => Ok(()),
        };
        // If the worker has died, its closed output tells so below.
        _ = send(self.process.stdin.as_mut().expect("the input is piped"), &encode(request));
        let start = Instant::now();
        loop {
            let left = limits.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
            let answer =
                self.replies.recv_timeout((start.elapsed() / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(left));
            usage.seconds = Some(start.elapsed().as_secs_f64());
            match answer {
                Ok(message) => {
                    let (measured, reply): Reply<T> = decode(&message)?;
                    usage.seconds = measured.seconds.or(usage.seconds);
                    usage.peak_bytes = measured.peak_bytes.max(usage.peak_bytes);
                    enforce(usage)?;
                    return Ok(reply);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    self.end();
                    return Err(ended_by(self.process.wait().map_err(Error::from)?).into());
                }
                Err(RecvTimeoutError::Timeout) => {
                    control.checkpoint(activity, 0, 0)?;
                    let resident = match role {
                        Role::Compute => tree::memory_of(self.process.id()),
                        Role::Launch => tree::memory_below(self.process.id()),
                    };
                    usage.peak_bytes = usage.peak_bytes.max(Some(resident));
                    enforce(usage)?;
                }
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

/// The failure that the end of a process stands for.
fn ended_by(status: ExitStatus) -> Failure {
    /// Hangup, interrupt, kill and terminate come from a user, a scheduler or the kernel.
    const FROM_OUTSIDE: [i32; 4] = [1, 2, 9, 15];
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    // Shells and the JVM report a signal as an exit status above 128.
    let is_killed = signal
        .or(status.code().map(|code| code.wrapping_sub(128)))
        .is_some_and(|signal| FROM_OUTSIDE.contains(&signal));
    Failure::new(if is_killed { Status::Killed } else { Status::Crashed }, format!("ended with {status}"))
}

fn send(out: &mut impl Write, message: &[u8]) -> io::Result<()> {
    out.write_all(&(message.len() as u64).to_le_bytes())?;
    out.write_all(message)?;
    out.flush()
}

fn receive(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut message) = ([0; 8], Vec::new());
    source.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    match source.take(length).read_to_end(&mut message)? as u64 == length {
        true => Ok(message),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
