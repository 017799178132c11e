// Small objects: many short-lived binary trees beside one that lives long.

#include <stdio.h>
#include <stdlib.h>

typedef struct Tree {
    size_t length;
    struct Tree *children[];
} Tree;

static Tree *grow(int depth) {
    size_t length = depth == 0 ? 0 : 2;
    Tree *tree = malloc(sizeof(Tree) + length * sizeof(Tree *));
    tree->length = length;
    for (size_t i = 0; i < length; i++) tree->children[i] = grow(depth - 1);
    return tree;
}

static long count(const Tree *tree) {
    long nodes = 1;
    for (size_t i = 0; i < tree->length; i++) nodes += count(tree->children[i]);
    return nodes;
}

static void release(Tree *tree) {
    for (size_t i = 0; i < tree->length; i++) release(tree->children[i]);
    free(tree);
}

int main(void) {
    enum { DEEPEST = 16 };
    Tree *old = grow(DEEPEST);
    long total = 0;
    for (int depth = 4; depth <= DEEPEST; depth += 4) {
        for (int turn = 0; turn < 1 << (DEEPEST - depth + 4); turn++) {
            Tree *tree = grow(depth);
            total += count(tree);
            release(tree);
        }
    }
    printf("%ld %ld\n", total, count(old));
}
