// Each value of CHANGE makes the program differ from its generated code in one way.

#ifndef CHANGE
#define CHANGE 0
#endif

#define LIMIT (CHANGE == 1 ? 20 : 10)

enum Mode { SLOW, FAST = CHANGE == 2 ? 5 : 1 };

typedef struct {
#if CHANGE == 3
    float second, first;
#else
    float first, second;
#endif
#if CHANGE == 4
    int ratio;
#elif CHANGE == 5
    float proportion;
#else
    float ratio;
#endif
    struct {
        short ids[CHANGE == 6 ? 2 : 1];
        int last;
        char tail;
#if CHANGE == 15
        char in_the_inner_padding;
#endif
    } inner;
    float4 wide;
    char flag;
#if CHANGE == 7
    char in_the_padding;
#endif
} Record;

#if CHANGE == 8
kernel void run(global Record *records, enum Mode mode, int width, uint height, global const int *in)
#elif CHANGE == 9
kernel void run(global Record *records, enum Mode mode, int height, int width, global const int *in)
#elif CHANGE == 10
kernel void run(global Record *records, enum Mode mode, int width, int height, global int *in)
#elif CHANGE == 11
kernel void run(global Record *records, enum Mode mode, int width, int height)
#elif CHANGE == 12
kernel void walk(global Record *records, enum Mode mode, int width, int height, global const int *in)
#else
#if CHANGE == 13
__attribute__((reqd_work_group_size(2, 1, 1)))
#endif
kernel void run(global Record *records, enum Mode mode, int width, int height, global const int *in)
#endif
{
#if CHANGE == 14
    undeclared();
#endif
    records->flag = LIMIT;
}
