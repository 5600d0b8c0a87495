//! The worker's side.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use serde::Serialize;
use wait4::Wait4;

use super::{GREETING, Launch, Request, Usage, ended_by, receive, send, tree};
use crate::coverage::Judge;
use crate::experiment::host::Host;
use crate::experiment::job::{self, Failure};
use crate::experiment::packed::PackedSample;
use crate::experiment::store::{decode, encode};
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result, error};

/// Makes this process a worker for the run that started it, and exits when that run ends.
/// See [`Host::with_worker`].
pub fn serve(host: &Host) -> Result<()> {
    // A process that a tool leaves behind becomes our child, and so stays in view.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true).map_err(Error::new)?;
    let mut replies = take_stdout()?;
    let (sender, requests) = mpsc::channel();
    let listener = std::thread::spawn(move || {
        let mut scratch = None;
        while let Some(request) = receive(&mut std::io::stdin()).ok().and_then(|message| decode(&message).ok()) {
            if let Request::Launch(launch) = &request {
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
    let mut judge = None;
    let served = pool.install(|| {
        requests.into_iter().try_for_each(|request| Ok(send(&mut replies, &answer(request, host, &mut judge))?))
    });
    // A reply fails when the run has died, and the listener must then get to clean up.
    _ = listener.join();
    served
}

fn answer(request: Request, host: &Host, loaded: &mut Option<Judge>) -> Vec<u8> {
    fn reply<T: Serialize>(work: impl FnOnce(&mut Usage) -> Result<T, Failure>) -> Vec<u8> {
        let mut usage = Usage::default();
        let result = work(&mut usage);
        encode(&(usage, result))
    }
    let (control, judge) = (Control::default(), loaded.as_ref().ok_or_else(|| error!("no model is loaded")));
    match request {
        Request::Load(model) => reply(|_| {
            *loaded = None;
            *loaded = Some(job::judge(Arc::new(model.unpack()?))?);
            Ok(())
        }),
        Request::Draw { sampler, settings, criterion, job, earlier } => reply(|usage| {
            let (sampler, earlier) = (host.sampler(&sampler, &settings)?, earlier.map(PackedSample::unpack));
            let is_reset = reset_peak();
            let (sample, seconds) = job.draw(&*sampler, judge?.model(), &criterion, earlier.as_ref(), &control)?;
            *usage = Usage { seconds: Some(seconds), peak_bytes: peak().filter(|_| is_reset) };
            Ok(PackedSample::new(&sample))
        }),
        Request::Check { sample, criterion, must_be_complete } => {
            reply(|_| job::check(judge?, &sample.unpack(), &criterion, must_be_complete, &control))
        }
        Request::Launch(launch) => reply(|usage| run(&launch, usage)),
    }
}

fn run(launch: &Launch, usage: &mut Usage) -> Result<(), Failure> {
    let create = |path| File::create(path).map(Stdio::from).in_file(path);
    let mut command = Command::new(&launch.program);
    command.args(&launch.arguments).current_dir(&launch.folder).env("TMPDIR", &launch.folder).stdin(Stdio::null());
    command.stdout(launch.stdout.as_ref().map_or(Ok(Stdio::null()), create)?).stderr(create(&launch.stderr)?);
    let start = Instant::now();
    let ended = command.spawn().and_then(|child| child.wait4()).in_file(&launch.program)?;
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

/// Makes Linux forget this process's peak memory. Elsewhere, the run's own sampling has to do.
fn reset_peak() -> bool {
    std::fs::write("/proc/self/clear_refs", "5").is_ok()
}

fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
