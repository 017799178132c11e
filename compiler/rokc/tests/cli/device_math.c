// Runs the math functions that kernels get, compiled for the CPU, beside the C library's. Prints each that is
// further off than the manual allows, or has the wrong sign.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_UNITS 5
#define FUNCTIONS(F) F(exp) F(exp2) F(tanh) F(log) F(log2) F(log10) F(sin) F(cos) F(tan)
#define DECLARE(name) double device_##name(double) __asm__("rok.device." #name);
FUNCTIONS(DECLARE)
double device_pow(double, double) __asm__("rok.device.pow");

static const double EDGES[] = {0, 5e-324, 1e-300, 0.5, 1, 2, 3, M_PI, 709.7, 745, 1024, 1e12, 1e300, INFINITY, NAN};
enum { EDGE_COUNT = 2 * sizeof EDGES / sizeof *EDGES };

// The edges with both signs, and then random numbers of every size that matters.
static double sample(int n) {
    return n < EDGE_COUNT ? (n % 2 ? -1 : 1) * EDGES[n / 2] : ldexp(2 * drand48() - 1, lrand48() % 50 - 10);
}

static void compare(const char *name, double x, double found, double exact, double unit) {
    int is_close = (found == exact || fabs(found - exact) <= MAX_UNITS * unit) && !signbit(found) == !signbit(exact);
    if (isnan(exact) ? !isnan(found) : !is_close) printf("%s(%a) is %a, not %a\n", name, x, found, exact);
}

static void check(const char *name, double (*device)(double), double (*host)(double)) {
    int is_periodic = host == sin || host == cos || host == tan;
    for (int n = 0; n < 200000; n++) {
        double x = sample(n), exact = host(x);
        if (is_periodic && x == copysign(1e300, x)) continue;
        compare(name, x, device(x), exact, nextafter(fabs(exact), INFINITY) - fabs(exact));
    }
}

int main(void) {
#define CHECK(name) check(#name, device_##name, name);
    FUNCTIONS(CHECK)
    for (int n = 0; n < 200000; n++) {
        float x = sample(n % 400), y = sample(n / 400), exact = powf(x, y);
        compare("pow", x, (float)device_pow(x, y), exact, nextafterf(fabsf(exact), INFINITY) - fabsf(exact));
    }
    puts("checked");
}
