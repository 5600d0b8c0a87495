//! The worker's side.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

use serde_bytes::ByteBuf;
use wait4::Wait4;

use super::limits::Usage;
use super::protocol::{Abort, Cause, GREETING, Launch, Order, Reply, ended_by, receive, send};
use super::tree;
use crate::support::error::{Error, Locate, Result};
use crate::support::msgpack::{decode, encode};

/// Makes this process a worker for the one that started it, and exits when that one ends. It gives
/// each question to `answer`, on a single thread.
pub(crate) fn serve(mut answer: impl FnMut(Vec<u8>, &mut Usage) -> Vec<u8> + Send) -> Result<()> {
    // A process that a tool leaves behind becomes our child, and so stays in view.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true).map_err(Error::new)?;
    let mut replies = take_stdout()?;
    let (sender, requests) = mpsc::channel();
    let listener = std::thread::spawn(move || {
        let mut scratch = None;
        while let Some(request) = receive(&mut std::io::stdin()).ok().and_then(|message| decode(&message).ok()) {
            if let Order::Launch(launch) = &request {
                scratch = Some(launch.scratch.clone());
            }
            _ = sender.send(request);
        }
        tree::end_below(std::process::id());
        _ = scratch.map(std::fs::remove_dir_all);
        std::process::exit(0);
    });
    send(&mut replies, GREETING.as_bytes())?;

    // The run has a worker for each of its threads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::new)?;
    let mut reply_to = |order| -> Reply {
        let mut usage = Usage::default();
        let result = match order {
            Order::Compute(question) => Ok(answer(question.into_vec(), &mut usage).into()),
            Order::Launch(launch) => run(&launch, &mut usage).map(|()| ByteBuf::new()),
        };
        (usage, result)
    };
    let served =
        pool.install(|| requests.into_iter().try_for_each(|order| Ok(send(&mut replies, &encode(&reply_to(order)))?)));
    // A reply fails when the run has died, and the listener must then get to clean up.
    _ = listener.join();
    served
}

fn run(launch: &Launch, usage: &mut Usage) -> Result<(), Abort> {
    let no_start = |error: Error| Abort { cause: Cause::NoStart, reason: error.to_string() };
    let create = |path| File::create(path).map(Stdio::from).in_file(path).map_err(no_start);
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).current_dir(&launch.folder).env("TMPDIR", &launch.folder).stdin(Stdio::null());
    command.stdout(launch.stdout.as_ref().map_or(Ok(Stdio::null()), create)?).stderr(create(&launch.stderr)?);
    let start = Instant::now();
    let ended = command.spawn().and_then(|child| child.wait4()).in_file(&launch.program).map_err(no_start)?;
    *usage = Usage { seconds: Some(start.elapsed().as_secs_f64()), peak_bytes: Some(ended.rusage.maxrss) };
    end_leftovers();
    if ended.status.success() { Ok(()) } else { Err(ended_by(ended.status)) }
}

/// Ends what a tool left running, so that it cannot disturb the next job.
fn end_leftovers() {
    #[cfg(unix)]
    {
        use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
        let has_children = || loop {
            match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
                Ok(WaitStatus::StillAlive) => break true,
                Ok(_) => {}
                Err(_) => break false,
            }
        };
        if has_children() {
            tree::end_below(std::process::id());
            has_children();
        }
    }
}

/// Standard output for our use alone: what a sampler prints goes to standard error.
fn take_stdout() -> Result<impl Write + Send> {
    #[cfg(unix)]
    {
        let private = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned()?;
        nix::unistd::dup2_stdout(std::io::stderr()).map_err(Error::new)?;
        Ok(File::from(private))
    }
    #[cfg(not(unix))]
    Ok(std::io::stdout())
}

/// Does work, and returns the most memory that this process held meanwhile. Only Linux can forget an
/// earlier peak; elsewhere, the supervisor's sampling has to do.
pub(crate) fn measuring_peak<T>(work: impl FnOnce() -> T) -> (T, Option<u64>) {
    let is_reset = std::fs::write("/proc/self/clear_refs", "5").is_ok();
    (work(), peak().filter(|_| is_reset))
}

fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
