// Sets `c` to the product of `a` and `b`, which have `n` rows and columns.
kernel void multiply(global float *c, global const float *a, global const float *b, uint n,
                     local float *a_tile, local float *b_tile) {
    size_t column = get_global_id(0), row = get_global_id(1);
    size_t x = get_local_id(0), y = get_local_id(1), tile = get_local_size(0);
    float sum = 0;
    for (size_t start = 0; start < n; start += tile) {
        a_tile[y * tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y * tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < tile; k++)
            sum += a_tile[y * tile + k] * b_tile[k * tile + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}
