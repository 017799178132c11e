// The loops that a C programmer would write in place of closures and iterator chains.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { double a, b; } Parabola;

static double parabola(const void *context, double x) {
    const Parabola *curve = context;
    return curve->a * x * x + curve->b;
}

static double integrate(double (*f)(const void *, double), const void *context, int steps) {
    double width = 1.0 / steps, total = 0;
    for (int i = 0; i < steps; i++) total += f(context, (i + 0.5) * width) * width;
    return total;
}

int main(void) {
    volatile int64_t hidden_count = 10000;
    int64_t count = hidden_count, total = 0;
    int64_t *values = malloc(count * sizeof(int64_t));
    for (int64_t i = 0; i < count; i++) values[i] = i * i % 1009;
    double area = 0;
    for (int64_t round = 0; round < 3000; round++) {
        int64_t low = round % 100, scale = round % 7 + 1;
        for (int64_t i = 0; i < count; i++)
            if (values[i] > low) total += values[i] * scale + low;
        for (int64_t i = 0; i + 1 < count; i++)
            if (values[i] < values[i + 1] + low) total++;
        for (int64_t i = 0; i < count && values[i] != 1000 + scale; i++) total += values[i] ^ round;
        area += integrate(parabola, &(Parabola){scale, low}, 10000);
    }
    printf("%ld %.3f\n", total, area);
}
