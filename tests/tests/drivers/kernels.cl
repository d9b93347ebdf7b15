// The kernels that the tests share. Each work item touches only the elements of its own id.

kernel void add(global uint *y, uint amount) { y[get_global_id(0)] += amount; }

kernel void add_from(global uint *y, global const uint *x) {
    y[get_global_id(0)] += x[get_global_id(0)];
}

// Long enough for the host to get ahead of it.
kernel void add_slowly(global volatile uint *y, uint rounds) {
    for (uint round = 0; round < rounds; round++) y[get_global_id(0)] += 1;
}

kernel void place(global uint4 *ids, global uint4 *groups) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1),
           z = get_global_id(2) - get_global_offset(2);
    size_t i = x + get_global_size(0) * (y + get_global_size(1) * z);
    ids[i] = (uint4)(get_global_id(0), get_global_id(1), get_global_id(2), get_work_dim());
    groups[i] = (uint4)(get_local_size(0), get_local_size(1), get_local_size(2), 0);
}

kernel void reverse_groups(global int *data, local int *scratch) {
    scratch[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void weigh(global int *out, constant int *weight, global const int *optional) {
    *out = *weight * (optional ? *optional : -1);
}

typedef struct { float3 a, b; float c; } Point;
typedef float real;

kernel void shift(global Point *points, Point by, global real *layout) {
    global Point *point = points + get_global_id(0);
    point->a += by.a;
    point->b += by.b;
    point->c += by.c;
    if (get_global_id(0) == 0) {
        layout[0] = sizeof(Point);
        layout[1] = (global char *)&point->b - (global char *)point;
        layout[2] = (global char *)&point->c - (global char *)point;
    }
}

kernel void store_half(global half *out, float value) { vstore_half(value, 0, out); }

#define TEN(p) int p##0, int p##1, int p##2, int p##3, int p##4, int p##5, int p##6, int p##7, int p##8, int p##9
#define STORE(p) *out++ = p##0; *out++ = p##1; *out++ = p##2; *out++ = p##3; *out++ = p##4; \
                 *out++ = p##5; *out++ = p##6; *out++ = p##7; *out++ = p##8; *out++ = p##9;
kernel void many(global int *out, TEN(a), TEN(b), TEN(c), int last) {
    STORE(a) STORE(b) STORE(c)
    *out = last;
}

#define ECHO(T) \
    kernel void echo_##T(global T *out, global uint *layout, T a, T##2 b, T##3 c, T##4 d, T##8 e, T##16 f) { \
        out[0] = a; vstore2(b, 0, out + 1); vstore3(c, 0, out + 3); vstore4(d, 0, out + 6); \
        vstore8(e, 0, out + 10); vstore16(f, 0, out + 18); \
        LAYOUT(T) LAYOUT(T##2) LAYOUT(T##3) LAYOUT(T##4) LAYOUT(T##8) LAYOUT(T##16) \
    }
#define LAYOUT(T) *layout++ = sizeof(T); *layout++ = __alignof__(T);
ECHO(char) ECHO(uchar) ECHO(short) ECHO(ushort) ECHO(int) ECHO(uint) ECHO(long) ECHO(ulong) ECHO(float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ECHO(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
ECHO(half)
#endif

#ifdef __IMAGE_SUPPORT__
kernel void sample(global float4 *out, read_only image2d_t image, sampler_t sampler, float2 at) {
    *out = read_imagef(image, sampler, at);
}

kernel void paint(write_only image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(image, at, (uint4)(at.x, at.y, 7, 9));
}

kernel void peek(global uint4 *out, read_only image1d_t a, read_only image1d_array_t b,
                 read_only image1d_buffer_t c, read_only image2d_t d, read_only image2d_array_t e,
                 read_only image3d_t f) {
    out[0] = read_imageui(a, 1);
    out[1] = read_imageui(b, (int2)(1, 2));
    out[2] = read_imageui(c, 1);
    out[3] = read_imageui(d, (int2)(1, 2));
    out[4] = read_imageui(e, (int4)(1, 2, 1, 0));
    out[5] = read_imageui(f, (int4)(1, 2, 1, 0));
}
#endif
