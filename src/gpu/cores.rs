//! How loading shares the processor with a game that plays on meanwhile.

use std::{panic, sync::LazyLock, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads may be compiling at once, and how many preparing assets.
pub(crate) fn spare_cores() -> usize {
    const CORES_LEFT: usize = 2;

    thread::available_parallelism().map_or(1, usize::from).saturating_sub(CORES_LEFT).max(2)
}

/// Runs `work` so that its parallel iterators take those cores, and not rayon's global pool, which is the host's.
pub(crate) fn on_spare_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
        let builder = ThreadPoolBuilder::new().num_threads(spare_cores()).thread_name(|_| "pavesa loader".to_owned());
        builder.build().expect("a few threads can be started")
    });

    // If a thread of another rayon pool called this itself, it would run that pool's jobs meanwhile. One of those could
    // want the very sprite that it is making, and wait for ever.
    let outcome = thread::scope(|scope| scope.spawn(|| POOL.install(work)).join());
    outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
}
