#ifndef cl_khr_fp64
#define T float
#endif

typedef T real;
typedef struct { uint first, count; } Span;

kernel void scale(global real *values, Span span, real factor) {
    for (uint i = span.first; i < span.first + span.count; i++) values[i] *= factor;
}
