//! The tasks and groups of the `async` dialect. Both live on the collector's heap.

use std::ffi::c_void;
use std::iter::successors;
use std::ptr::{from_ref, null_mut};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicPtr, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::runtime::{Root, collected, fail, rok_alloc};
use crate::{Environment, Region, loops, pool};

static UNFINISHED: AtomicUsize = AtomicUsize::new(0);

/// Held to make a change that a thread may be waiting for.
static CHANGING: Mutex<()> = Mutex::new(());
static CHANGED: Condvar = Condvar::new();

fn lock() -> MutexGuard<'static, ()> {
    CHANGING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn announce<T>(change: impl FnOnce() -> T) -> T {
    let _guard = lock();
    CHANGED.notify_all();
    change()
}

fn wait_until(holds: impl Fn() -> bool) {
    if !holds() {
        drop(CHANGED.wait_while(lock(), |()| !holds()));
    }
}

pub struct Task {
    body: Region,
    /// Null once a thread has taken the task, so that an ended task keeps nothing alive.
    environment: AtomicPtr<c_void>,
    has_ended: AtomicBool,
}

impl Task {
    fn run_unless_taken(&self) {
        let environment = self.environment.swap(null_mut(), AcqRel);
        if environment.is_null() {
            return;
        }
        // SAFETY: the promise made to `rok_parallel_spawn`.
        unsafe { (self.body)(environment) };
        announce(|| {
            self.has_ended.store(true, Release);
            UNFINISHED.fetch_sub(1, Release);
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
    let task = collected(Task { body, environment: environment.into(), has_ended: false.into() });
    UNFINISHED.fetch_add(1, Relaxed);
    let root = Root::new(task);
    pool::spawn(move || root.get().run_unless_taken());
    task
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_await(task: &Task) {
    // If every worker slept here, none would be left to run the task. Other threads leave it to the pool, which
    // takes a long chain of tasks from its start instead of recursing from its end.
    if pool::is_worker() {
        task.run_unless_taken();
    }
    wait_until(|| task.has_ended.load(Acquire));
}

pub(crate) extern "C" fn wait_for_all() {
    wait_until(|| UNFINISHED.load(Acquire) == 0);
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
    wait_until(|| is_full() || (UNFINISHED.load(Acquire) == 0 && !loops::are_any_running()));
    if !is_full() {
        let (size, added) = (group.size, group.added.load(Relaxed));
        fail(&format!("panic: `async.await_all` would never end: a group of size {size} was given {added}"));
    }
    // SAFETY: each link is null, or a member that the group keeps alive.
    let follow = |link: &AtomicPtr<Member>| unsafe { link.load(Acquire).as_ref() };
    let members: Vec<_> = successors(follow(&group.newest), |member| follow(&member.older)).collect();
    members.iter().rev().for_each(|member| rok_parallel_await(member.task));
    // The collector does not scan the vector.
    std::hint::black_box(group);
}
