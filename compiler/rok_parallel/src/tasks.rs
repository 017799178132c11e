//! The tasks and groups of the `async` dialect. Both live on the collector's heap.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::iter::successors;
use std::ptr::{self, from_ref, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicPtr, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::per_process::PerProcess;
use crate::runtime::{Root, Tasks, collected, rok_alloc};
use crate::waits::{self, announce};
use crate::{Environment, Region, loops, panics, pool};

pub(crate) static FOR_RUNTIME: Tasks = Tasks { wait_for_all, are_any_unfinished, wait_for_zero };
static BACKLOG: PerProcess<Backlog> = PerProcess::new();

#[derive(Default)]
struct Backlog {
    /// The tasks that have not started. The pool has one job for each, and a job takes whichever is first.
    queue: Mutex<VecDeque<Root<Task>>>,
    unfinished: AtomicUsize,
}

impl Backlog {
    fn queue(&self) -> MutexGuard<'_, VecDeque<Root<Task>>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_next(&self) -> Option<Root<Task>> {
        self.queue().pop_front()
    }
}

/// Gives whether there was a task to start. A sleeping worker may be waiting for what it adds to a group.
pub(crate) fn start_next_on_spare() -> bool {
    let mut queued = std::iter::from_fn(|| BACKLOG.get().take_next());
    let next = queued.find(|task| !task.get().environment.load(Acquire).is_null());
    next.map(|task| pool::spawn_spare(move || task.get().run_unless_taken())).is_some()
}

pub struct Task {
    body: Region,
    /// Null once a thread has taken the task, so that an ended task keeps nothing alive.
    environment: AtomicPtr<c_void>,
    has_ended: AtomicBool,
    /// The catch that it was spawned under, which waits for it, and the panic that ended it.
    boundary: AtomicPtr<c_void>,
    panic: AtomicPtr<c_void>,
    /// The backlog of the process that spawned it, which differs after a `fork`.
    backlog: &'static Backlog,
}

impl Task {
    fn run_unless_taken(&self) {
        let environment = self.environment.swap(null_mut(), AcqRel);
        if environment.is_null() {
            return;
        }
        let boundary = self.boundary.load(Relaxed);
        // SAFETY: the promise made to `rok_parallel_spawn`, and the boundary counts this task.
        let panic = unsafe { panics::catch_for(boundary, || (self.body)(environment)) };
        self.panic.store(panic, Relaxed);
        announce(|| {
            // SAFETY: a task is run once.
            unsafe { panics::rok_task_ends(boundary, panic) };
            self.has_ended.store(true, Release);
            self.backlog.unfinished.fetch_sub(1, Release);
        });
    }
}

/// Memory for the environment or a result of a task.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_allocate(size: usize) -> *mut c_void {
    rok_alloc(size)
}

/// # Safety
/// `body` may be called once with `environment`, which is from [`rok_parallel_allocate`], on any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_spawn(body: Region, environment: Environment) -> &'static Task {
    let backlog = BACKLOG.get();
    let (environment, [boundary, panic]) = (environment.into(), Default::default());
    let task = collected(Task { body, environment, has_ended: false.into(), boundary, panic, backlog });
    let root = Root::new(task);
    task.boundary.store(panics::rok_task_begins(), Relaxed);
    backlog.unfinished.fetch_add(1, Relaxed);
    backlog.queue().push_back(root);
    pool::spawn(|| backlog.take_next().iter().for_each(|task| task.get().run_unless_taken()));
    task
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_await(task: &Task) {
    // If every worker slept here, none would be left to run the task. Other threads leave it to the pool, which
    // takes a long chain of tasks from its start instead of recursing from its end. After a `fork`, the child's
    // pool knows nothing of the parent's tasks.
    if pool::is_worker() || !ptr::eq(task.backlog, BACKLOG.get()) {
        task.run_unless_taken();
    }
    waits::for_work(|| task.has_ended.load(Acquire));
    // SAFETY: the task caught it, and keeps it alive.
    unsafe { panics::resume_if_any(task.panic.load(Relaxed)) };
}

extern "C" fn wait_for_zero(count: &AtomicUsize) {
    waits::for_work(|| count.load(Acquire) == 0);
}

extern "C" fn wait_for_all() {
    waits::for_work(|| !are_any_unfinished());
}

extern "C" fn are_any_unfinished() -> bool {
    BACKLOG.get().unfinished.load(Acquire) != 0
}

pub struct Group {
    size: isize,
    added: AtomicIsize,
    newest: AtomicPtr<Member>,
}

struct Member {
    task: &'static Task,
    older: AtomicPtr<Member>,
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_create_group(size: isize) -> &'static Group {
    collected(Group { size, added: 0.into(), newest: AtomicPtr::default() })
}

/// Gives the number of members before this one.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_add_to_group(task: &'static Task, group: &Group) -> isize {
    let member = collected(Member { task, older: AtomicPtr::default() });
    announce(|| {
        member.older.store(group.newest.load(Relaxed), Relaxed);
        group.newest.store(from_ref(member).cast_mut(), Release);
        group.added.fetch_add(1, Release)
    })
}

/// Waits until the group has as many members as its size, and they have all ended.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_await_all(group: &Group) {
    let is_full = || group.added.load(Acquire) >= group.size;
    // The second test ends the wait even while another thread is busy with what has nothing to do with tasks.
    let is_settled = || is_full() || !(are_any_unfinished() || loops::are_any_running());
    if !waits::for_group(is_settled) || !is_full() {
        let (size, added) = (group.size, group.added.load(Relaxed));
        // This thread waits no longer, and so must not be counted among those that do.
        announce(|| ());
        panics::panic(&format!(
            "`async.await_all` would never end: a group of size {size} was given {added}"
        ));
    }
    // SAFETY: each link is null, or a member that the group keeps alive.
    let follow = |link: &AtomicPtr<Member>| unsafe { link.load(Acquire).as_ref() };
    let members: Vec<_> = successors(follow(&group.newest), |member| follow(&member.older)).collect();
    members.iter().rev().for_each(|member| rok_parallel_await(member.task));
    // The collector does not scan the vector.
    std::hint::black_box(group);
}
