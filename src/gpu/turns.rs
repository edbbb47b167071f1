//! Lets only so many threads work at once, and the most urgent of those that wait go next.

use std::{
    collections::BinaryHeap,
    panic::{self, AssertUnwindSafe},
    sync::{Condvar, Mutex},
};

use super::pipelines::locked;

pub(super) struct Turns {
    queue: Mutex<Queue>,
    on_change: Condvar,
}

struct Queue {
    vacancies: usize,
    /// The urgency of each thread that waits.
    waiting: BinaryHeap<usize>,
}

impl Turns {
    pub fn new(vacancies: usize) -> Self {
        Self { queue: Mutex::new(Queue { vacancies, waiting: BinaryHeap::new() }), on_change: Condvar::new() }
    }

    /// `None` if `work` panics.
    pub fn take<T>(&self, urgency: usize, work: impl FnOnce() -> T) -> Option<T> {
        self.wait(urgency);
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        locked(&self.queue).vacancies += 1;
        self.on_change.notify_all();
        outcome.ok()
    }

    fn wait(&self, urgency: usize) {
        let mut queue = locked(&self.queue);
        queue.waiting.push(urgency);
        let must_wait = |queue: &mut Queue| queue.vacancies == 0 || queue.waiting.peek() != Some(&urgency);
        let mut queue = self.on_change.wait_while(queue, must_wait).expect("no panic holds the lock");
        queue.waiting.pop();
        queue.vacancies -= 1;
        // The next may have looked before this one had gone.
        if queue.vacancies > 0 {
            self.on_change.notify_all();
        }
    }
}
