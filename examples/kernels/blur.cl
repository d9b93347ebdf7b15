// Sets each pixel to the weighted sum of those within `radius` of it.
kernel void blur(write_only image2d_t out, read_only image2d_t in, sampler_t sampler,
                 constant float *weights, int radius) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            sum += weights[radius + x] * weights[radius + y]
                 * read_imagef(in, sampler, at + (int2)(x, y));
    write_imagef(out, at, sum);
}
