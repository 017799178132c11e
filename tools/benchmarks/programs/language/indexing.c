// List indexing: a sieve, a table of edit distances, and a product of matrices that are lists of rows.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static size_t hidden(volatile size_t value) { return value; }
static int least(int a, int b) { return a < b ? a : b; }

static size_t count_primes(size_t limit) {
    bool *is_composite = calloc(limit, sizeof(bool));
    size_t count = 0;
    for (size_t n = 2; n < limit; n++) {
        if (is_composite[n]) continue;
        count++;
        for (size_t multiple = n * n; multiple < limit; multiple += n) is_composite[multiple] = true;
    }
    free(is_composite);
    return count;
}

static int edit_distance(const uint8_t *from, size_t from_length, const uint8_t *to, size_t to_length) {
    int *row = malloc((to_length + 1) * sizeof(int));
    for (size_t j = 0; j <= to_length; j++) row[j] = j;
    for (size_t i = 0; i < from_length; i++) {
        int diagonal = row[0];
        row[0] = i + 1;
        for (size_t j = 0; j < to_length; j++) {
            int replaced = from[i] == to[j] ? diagonal : diagonal + 1;
            diagonal = row[j + 1];
            row[j + 1] = least(replaced, least(diagonal, row[j]) + 1);
        }
    }
    int distance = row[to_length];
    free(row);
    return distance;
}

static uint8_t *letters(size_t count, size_t stride) {
    uint8_t *letters = malloc(count);
    for (size_t i = 0; i < count; i++) letters[i] = i * i * stride % 23;
    return letters;
}

static int64_t **matrix(size_t size, size_t seed) {
    int64_t **rows = malloc(size * sizeof(int64_t *));
    for (size_t i = 0; i < size; i++) {
        rows[i] = malloc(size * sizeof(int64_t));
        for (size_t j = 0; j < size; j++) rows[i][j] = (i * seed + j) % 17;
    }
    return rows;
}

static int64_t product_trace(size_t size) {
    int64_t **a = matrix(size, 3), **b = matrix(size, 5), **c = matrix(size, 7);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            int64_t sum = 0;
            for (size_t k = 0; k < size; k++) sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
    }
    int64_t trace = 0;
    for (size_t i = 0; i < size; i++) trace += c[i][i];
    return trace;
}

int main(void) {
    size_t primes = 0, from = hidden(5000), to = hidden(5000);
    for (int turn = 0; turn < 20; turn++) primes += count_primes(hidden(1000000));
    int distance = edit_distance(letters(from, 3), from, letters(to, 5), to);
    printf("%zu %d %ld\n", primes, distance, product_trace(hidden(360)));
}
