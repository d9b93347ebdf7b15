#define ROTATE_RIGHT(x, n) rotate((uint)(x), 32u - (n))

// Sets `found` to the work item's id if the SHA-256 of that id, as 4 big-endian bytes, is `wanted`.
kernel void search(global uint *found, uint8 wanted, uint8 initial, constant uint *rounds) {
    uint number = get_global_id(0);
    // One block: the message, a set bit, zeros, and the message's length in bits.
    uint w[64] = {number, 0x80000000, [15] = 32};
    for (int i = 16; i < 64; i++) {
        uint far = w[i - 15], near = w[i - 2];
        w[i] = w[i - 16] + (ROTATE_RIGHT(far, 7) ^ ROTATE_RIGHT(far, 18) ^ far >> 3)
             + w[i - 7] + (ROTATE_RIGHT(near, 17) ^ ROTATE_RIGHT(near, 19) ^ near >> 10);
    }
    uint8 s = initial;
    for (int i = 0; i < 64; i++) {
        uint first = s.s7 + rounds[i] + w[i] + bitselect(s.s6, s.s5, s.s4)
                   + (ROTATE_RIGHT(s.s4, 6) ^ ROTATE_RIGHT(s.s4, 11) ^ ROTATE_RIGHT(s.s4, 25));
        uint second = bitselect(s.s0, s.s1, s.s0 ^ s.s2)
                    + (ROTATE_RIGHT(s.s0, 2) ^ ROTATE_RIGHT(s.s0, 13) ^ ROTATE_RIGHT(s.s0, 22));
        s = (uint8)(first + second, s.s0, s.s1, s.s2, s.s3 + first, s.s4, s.s5, s.s6);
    }
    if (all(initial + s == wanted))
        *found = number;
}
