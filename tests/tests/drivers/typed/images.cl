typedef read_only image2d_t Picture;

kernel void look_at(Picture in) {}

kernel void mirror(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
    int x = get_global_id(0);
    write_imageui(out, (int2)(x, 0), read_imageui(in, sampler, (int2)(get_image_width(in) - 1 - x, 0)));
}
