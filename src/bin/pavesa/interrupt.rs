//! Tidies up when the user, a closed terminal or a job scheduler ends the program.

use std::sync::{Mutex, MutexGuard, PoisonError};

type Tidy = Box<dyn FnMut() + Send>;

static PENDING: Mutex<Vec<Option<Tidy>>> = Mutex::new(Vec::new());

fn pending() -> MutexGuard<'static, Vec<Option<Tidy>>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lives, an interruption runs its tidying.
pub struct OnInterrupt(usize);

impl OnInterrupt {
    /// `begin` makes something, and says how to undo that. No interruption comes between the two.
    pub fn guard<T, E>(begin: impl FnOnce() -> Result<(T, Tidy), E>) -> Result<(T, Self), E> {
        let mut pending = pending();
        let (made, tidy) = begin()?;
        pending.push(Some(tidy));
        Ok((made, Self(pending.len() - 1)))
    }
}

impl Drop for OnInterrupt {
    fn drop(&mut self) {
        let mut pending = pending();
        pending[self.0] = None;
        while pending.pop_if(|last| last.is_none()).is_some() {}
    }
}

/// The program still dies of the signal, at once, so its caller sees the usual status.
#[cfg(unix)]
pub fn listen() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    // `nohup` has the program ignore a closed terminal, and a handler would undo that.
    if !is_ignored(SIGHUP) {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let mut pending = pending();
        pending.iter_mut().rev().flatten().for_each(|tidy| tidy());
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Here an interruption leaves a hidden draft behind, but never a damaged file.
#[cfg(not(unix))]
pub fn listen() -> std::io::Result<()> {
    Ok(())
}
