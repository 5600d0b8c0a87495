//! Progress on standard error: a bar on a terminal, and now and then a line in a log.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::support::control::{Control, Progress};

/// The bar, while one is shown.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A control that shows progress once work has lasted long enough to wonder about it.
pub fn control() -> Control {
    let (show, pause): (fn(Progress), _) = match std::io::stderr().is_terminal() {
        true => (draw, Duration::from_millis(200)),
        false => (log, Duration::from_secs(15)),
    };
    let last_shown = Mutex::new(Instant::now());
    Control::observed_by(move |progress| {
        if let Ok(mut last_shown) = last_shown.try_lock()
            && last_shown.elapsed() >= pause
        {
            *last_shown = Instant::now();
            show(progress);
        }
    })
}

/// Removes the bar, so that other output starts on a clean line.
pub fn clear() {
    if let Some(bar) = BAR.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

fn draw(progress: Progress) {
    let template = match progress.total {
        0 => "{spinner} {msg} {human_pos}",
        _ => "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left",
    };
    let mut bar = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    let bar = bar.get_or_insert_with(ProgressBar::no_length);
    bar.set_style(ProgressStyle::with_template(template).expect("both templates are well-formed"));
    bar.set_length(progress.total);
    bar.set_position(progress.done);
    bar.set_message(progress.activity.to_owned());
}

fn log(Progress { activity, done, total }: Progress) {
    match total {
        0 => super::say!("{activity}: {done}"),
        _ => super::say!("{activity}: {done} of {total}"),
    }
}
