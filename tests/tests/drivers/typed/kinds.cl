// One kernel for each kind of parameter, and a type for each kind of layout.

#include "include/particle.h"

#define MASK 0xFF00u // The second byte.
#define HALF_TURN 3.14159265f
#define WIDE (1L << 40)
#define NOT_A_NUMBER "text"
#define NOR_THIS 1, 2
#define OPEN {
#define AFTER_THE_BRACE (-7)
constant float gravity = 9.81f;
enum { FIRST_SLOT = 2, SECOND_SLOT };

typedef enum { ADD, SUBTRACT = -3, PLUS = ADD } Operation;

typedef union {
    uint bits;
    float value;
    struct { ushort low, high; };
} Word;

struct __attribute__((packed)) Tight { char tag; int4 lanes; };
typedef struct { short side; } __attribute__((aligned(16))) Roomy;

typedef struct node_s {
    bool is_leaf;
    int keys[40];
    union { float weight; int count; };
    struct { char type; long length; } edges[2];
    struct Tight tight;
    Roomy roomy;
    global struct node_s *next;
} Node;

kernel void fill_node(global Node *node, Operation operation, Word word) {
    node->is_leaf = true;
    node->keys[39] = operation;
    node->weight = word.value;
    node->edges[1].length = word.high;
    node->tight.lanes = (int4)(1, 2, 3, 4);
    node->roomy.side = SECOND_SLOT;
}

kernel void sum_rows(global const int (*rows)[3], global int sums[], int step) {
    size_t i = get_global_id(0);
    sums[i] = rows[i][0] + rows[i][1] + step * rows[i][2];
}

kernel void first_byte(global const void *any, global const Particle *unused, global int *out) {
    *out = any ? *(global const uchar *)any : -1;
}

kernel void widen(global const half *in, global float *out) {
    *out = vload_half(0, in);
}

kernel void keywords(global int *self, int type, int N, int n, int fn) {
    *self = ((type * 10 + N) * 10 + n) * 10 + fn;
}

#define EIGHT(p) int p##0, int p##1, int p##2, int p##3, int p##4, int p##5, int p##6, int p##7
kernel void many(global int *out, EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d), int last) {
    *out = a0 + d7 + last;
}

// It would rewrite the checks of `Node`.
#define keys nothing
