kernel void saxpy(global float *y, global const float *x, float a, uint len) {
    size_t i = get_global_id(0);
    if (i < len) y[i] += a * x[i];
}
