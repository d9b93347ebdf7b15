// Every work item stays within the bytes that the model has checked. FACTOR tells builds apart.

#ifndef IMAGES

// The delay lies between a read and a write, where another command on the same byte would be lost.
kernel void add(global uchar *to, uchar value, uint delay) {
    size_t i = get_global_id(0);
    uchar old = ((volatile global uchar *)to)[i];
    if (i == get_global_offset(0)) {
        for (volatile uint step = 0; step < delay; step++) {}
    }
    to[i] = old + value * FACTOR;
}

kernel void add_from(global const uchar *from, ulong start, global uchar *to, local uchar *term) {
    *term = from[start + get_global_id(0) - get_global_offset(0)];
    to[get_global_id(0)] += *term * FACTOR;
}

kernel void print(uint delay) {
    for (volatile uint step = 0; step < delay; step++) {}
    printf("a kernel has run\n");
}

#else

#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))
#define INDEX ((uint)(X + get_global_size(0) * (Y + get_global_size(1) * Z)))

#define SAMPLE(name, type, pixel)                                                           \
    kernel void name(read_only type image, sampler_t sampler, global uchar *to, ulong start) { \
        vstore4(convert_uchar4(pixel), INDEX, to + start);                                  \
    }

#define PAINT(name, type, place)                                                   \
    kernel void name(write_only type image, uchar value) {                         \
        write_imageui(image, place, (uint4)(INDEX & 255, INDEX >> 8 & 255, value, 1)); \
    }

SAMPLE(sample_image1d, image1d_t, read_imageui(image, sampler, X + 1))
SAMPLE(sample_image1d_array, image1d_array_t, read_imageui(image, sampler, (int2)(X + 1, Y)))
SAMPLE(sample_image1d_buffer, image1d_buffer_t,
       read_imageui(image, min(X + 1, (int)get_global_size(0) - 1)))
SAMPLE(sample_image2d, image2d_t, read_imageui(image, sampler, (int2)(X + 1, Y)))
SAMPLE(sample_image2d_array, image2d_array_t, read_imageui(image, sampler, (int4)(X + 1, Y, Z, 0)))
SAMPLE(sample_image3d, image3d_t, read_imageui(image, sampler, (int4)(X + 1, Y, Z, 0)))

PAINT(paint_image1d, image1d_t, X)
PAINT(paint_image1d_array, image1d_array_t, (int2)(X, Y))
PAINT(paint_image1d_buffer, image1d_buffer_t, X)
PAINT(paint_image2d, image2d_t, (int2)(X, Y))
PAINT(paint_image2d_array, image2d_array_t, (int4)(X, Y, Z, 0))

#ifdef WRITES_3D_IMAGES
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
PAINT(paint_image3d, image3d_t, (int4)(X, Y, Z, 0))
#endif

#endif
