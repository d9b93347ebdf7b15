// Replaces each number with its whole square root.
kernel void square_roots(global uint *numbers) {
    uint number = numbers[get_global_id(0)], root = 0;
    for (uint bit = 1 << 15; bit > 0; bit >>= 1)
        if ((root | bit) * (root | bit) <= number)
            root |= bit;
    numbers[get_global_id(0)] = root;
}
