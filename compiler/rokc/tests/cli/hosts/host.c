// Uses copies of library.rok in the way that its argument names. It exits with 0 if all went well.
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct library {
    void *handle;
    int (*in_parallel)(int);
    int (*digits_around)(int, void (*)(void));
};

static struct library first, second, third;
static atomic_bool is_done;

static struct library load(const char *path) {
    void *handle = dlopen(path, RTLD_NOW);
    assert(handle);
    return (struct library){handle, dlsym(handle, "in_parallel"), dlsym(handle, "digits_around")};
}

static void nothing(void) {}

// The numbers below 1,000 have 10 + 180 + 2,700 digits.
static void count_around(struct library *library, void (*meanwhile)(void)) {
    assert(library->digits_around(1000, meanwhile) == 2890);
}

static void *count(void *library) {
    count_around(library, nothing);
    return NULL;
}

static void *work(void *library) {
    for (int round = 0; round < 4; round++) {
        assert(((struct library *)library)->in_parallel(1000000) == 2000000);
        count(library);
    }
    return NULL;
}

static void *count_until_done(void *library) {
    while (!is_done) count(library);
    return NULL;
}

static pthread_t start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static void join(pthread_t thread) { assert(pthread_join(thread, NULL) == 0); }

static void in_child(void (*body)(void)) {
    pid_t child = fork();
    if (child == 0) {
        body();
        _exit(0);
    }
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void work_on_two_threads(void) {
    pthread_t other = start(work, &first);
    work(&first);
    join(other);
}

static void work_with_grandchild(void) {
    work(&first);
    in_child(work_on_two_threads);
}

static void count_first(void) { count(&first); }
static void fork_and_count(void) { in_child(count_first); }

static void forks(void) {
    work(&first);
    pthread_t busy = start(count_until_done, &first);
    in_child(work_with_grandchild);
    for (int round = 0; round < 10; round++) count_around(&first, fork_and_count);
    is_done = 1;
    join(busy);
}

static void count_second(void) { count(&second); }

// Each of these threads is inside both libraries, whose collectors then want to stop each other.
static void *cross(void *is_reversed) {
    for (int round = 0; round < 20; round++) {
        count_around(is_reversed ? &second : &first, is_reversed ? count_first : count_second);
    }
    return NULL;
}

static void several_libraries(void) {
    second = load("./libsecond.so");
    third = load("./libthird.so");
    pthread_t threads[] = {start(work, &first), start(work, &second), start(work, &third),
                           start(cross, NULL), start(cross, &second)};
    for (int index = 0; index < 5; index++) join(threads[index]);
}

static atomic_int received[NSIG];
static void note(int signal) { received[signal]++; }

static void handlers(void) {
    for (int round = 1; round <= 2; round++) {
        // In the second round, the library has already stopped threads.
        int is_handled[NSIG];
        for (int number = 1; number < NSIG; number++) is_handled[number] = signal(number, note) != SIG_ERR;
        work_on_two_threads();
        for (int number = 1; number < NSIG; number++) {
            assert(!is_handled[number] || (raise(number) == 0 && received[number] == round));
        }
    }
    // glibc signals every thread for this, and waits for its own handler to have run on each.
    assert(setegid(getegid()) == 0);
}

static void block_signals(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void *block_during_call(void *library) {
    count_around(library, block_signals);
    return work(library);
}

static void blocked_signals(void) {
    work(&first);
    pthread_t other = start(block_during_call, &first);
    block_signals();
    work(&first);
    join(other);
    // This would end the process if a thread of the pool took it.
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    kill(getpid(), SIGTERM);
    work(&first);
    assert(sigwaitinfo(&wanted, NULL) == SIGTERM);
}

static void linger(int signal) { poll(NULL, 0, 1); }
static void raise_signal(void) { raise(SIGUSR1); }

static void handler_on_spare_stack(void) {
    static char room[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = linger, .sa_flags = SA_ONSTACK}, NULL);
    pthread_t busy = start(count_until_done, &first);
    for (int round = 0; round < 30; round++) count_around(&first, raise_signal);
    is_done = 1;
    join(busy);
}

static pthread_t suspended;
static sem_t has_suspended, may_resume;

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {}
}

static void suspend(int signal) {
    sem_post(&has_suspended);
    wait_for(&may_resume);
}

// What a collector of the host's does, which may catch the other thread in a collection of the library's.
static void stop_other_thread(void) {
    for (int round = 0; round < 100; round++) {
        pthread_kill(suspended, SIGPWR);
        wait_for(&has_suspended);
        sem_post(&may_resume);
    }
}

static void other_collector(void) {
    sem_init(&has_suspended, 0, 0);
    sem_init(&may_resume, 0, 0);
    signal(SIGPWR, suspend);
    suspended = start(count_until_done, &first);
    for (int round = 0; round < 10; round++) count_around(&first, stop_other_thread);
    is_done = 1;
    join(suspended);
}

// Any signal would interrupt `poll`.
static void *count_and_sleep(void *library) {
    while (!is_done) {
        count(library);
        assert(poll(NULL, 0, 2) == 0);
    }
    return NULL;
}

static void undisturbed_sleep(void) {
    pthread_t sleeper = start(count_and_sleep, &first);
    for (int round = 0; round < 100; round++) count(&first);
    is_done = 1;
    join(sleeper);
}

static void end_thread(void) { pthread_exit(NULL); }
static void count_on_new_thread(void) { join(start(count, &first)); }

static void *end_during_call(void *library) {
    count_around(library, end_thread);
    abort();
}

static void passing_threads(void) {
    for (int round = 0; round < 10; round++) {
        pthread_t threads[] = {start(count, &first), start(end_during_call, &first)};
        count_around(&first, count_on_new_thread);
        for (int index = 0; index < 2; index++) join(threads[index]);
    }
}

static sem_t has_counted, is_unloaded;

static void *outlive(void *library) {
    count(library);
    sem_post(&has_counted);
    wait_for(&is_unloaded);
    return NULL;
}

static void unloading(void) {
    sem_init(&has_counted, 0, 0);
    sem_init(&is_unloaded, 0, 0);
    pthread_t user = start(outlive, &first);
    wait_for(&has_counted);
    dlclose(first.handle);
    assert(!dlopen("./libfirst.so", RTLD_NOW | RTLD_NOLOAD));
    sem_post(&is_unloaded);
    join(user);
    in_child(nothing);

    second = load("./libsecond.so");
    count_around(&second, nothing);
    for (int round = 0; round < 2; round++) {
        first = load("./libfirst.so");
        work_on_two_threads();
        dlclose(first.handle);
        pthread_t other = start(work, &second);
        work(&second);
        join(other);
        assert(setegid(getegid()) == 0);
    }
}

int main(int count, char **arguments) {
#define SCENARIO(name) {#name, name}
    struct { const char *name; void (*run)(void); } scenarios[] = {
        SCENARIO(forks), SCENARIO(several_libraries), SCENARIO(handlers), SCENARIO(blocked_signals),
        SCENARIO(handler_on_spare_stack), SCENARIO(undisturbed_sleep), SCENARIO(passing_threads),
        SCENARIO(other_collector), SCENARIO(unloading),
    };
    first = load("./libfirst.so");
    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++) {
        if (strcmp(scenarios[index].name, arguments[1]) == 0) return scenarios[index].run(), 0;
    }
    return 2;
}
