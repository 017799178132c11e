// Float structs: five bodies that attract each other.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { double x, y, z; } Vec3;
typedef struct { Vec3 position, velocity; double mass; } Body;

static Vec3 plus(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vec3 minus(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vec3 times(Vec3 a, double factor) { return (Vec3){a.x * factor, a.y * factor, a.z * factor}; }
static double square(Vec3 a) { return a.x * a.x + a.y * a.y + a.z * a.z; }

static void advance(Body *bodies, size_t count, double step) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            Vec3 apart = minus(bodies[i].position, bodies[j].position);
            double squared = square(apart);
            double pull = step / (squared * sqrt(squared));
            bodies[i].velocity = minus(bodies[i].velocity, times(apart, bodies[j].mass * pull));
            bodies[j].velocity = plus(bodies[j].velocity, times(apart, bodies[i].mass * pull));
        }
    }
    for (size_t i = 0; i < count; i++) bodies[i].position = plus(bodies[i].position, times(bodies[i].velocity, step));
}

static double energy(const Body *bodies, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += 0.5 * bodies[i].mass * square(bodies[i].velocity);
        for (size_t j = i + 1; j < count; j++)
            total -= bodies[i].mass * bodies[j].mass / sqrt(square(minus(bodies[i].position, bodies[j].position)));
    }
    return total;
}

int main(void) {
    volatile size_t hidden_count = 5;
    size_t count = hidden_count;
    Body *bodies = calloc(count, sizeof(Body));
    bodies[0].mass = 40;
    for (size_t planet = 1; planet < count; planet++) {
        double radius = 5.0 * planet;
        bodies[planet] = (Body){{radius, 0, 0.1 * radius}, {0, sqrt(40 / radius), 0}, 0.01};
    }
    for (int turn = 0; turn < 2000000; turn++) advance(bodies, count, 0.01);
    printf("%.6f\n", energy(bodies, count));
}
