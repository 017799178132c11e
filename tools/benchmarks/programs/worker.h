// The C side of a worker: it times as many repetitions as each line of input asks for.

#include <stdio.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void serve(void (*work)(void)) {
    fflush(stdout);
    for (long count; scanf("%ld", &count) == 1; fflush(stdout)) {
        double start = now();
        while (count--) work();
        printf("%.9f\n", now() - start);
    }
}
