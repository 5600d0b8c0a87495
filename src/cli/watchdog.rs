//! Ending the process where the work is too deep in a step, such as solving, to hear that it should.
//! Outputs are replaced whole, so no exit harms them.

use std::time::Duration;

use super::output::say;
use crate::samplers::out_of_time;
use crate::support::control::Control;

/// The exit status of a process that Ctrl-C ended, by the shell's convention.
pub const INTERRUPTED: u8 = 130;

/// How long work may take to notice Ctrl-C, or that its time is up.
const TIME_TO_HEAR: Duration = Duration::from_millis(700);

/// The first Ctrl-C lets the work end in good order, if it hears. A second one does not wait.
pub fn interrupt(signal: &Control) {
    if !signal.is_stopped() {
        signal.stop();
        std::thread::sleep(TIME_TO_HEAR);
        if signal.is_heard() {
            return;
        }
    }
    say!("error: interrupted");
    std::process::exit(INTERRUPTED.into())
}

pub fn exit_unless_result_within(time: Duration, control: &Control) {
    let control = control.clone();
    std::thread::spawn(move || {
        std::thread::sleep(time.saturating_add(TIME_TO_HEAR));
        if !control.has_result() {
            say!("error: {}", out_of_time(time));
            std::process::exit(2)
        }
    });
}
