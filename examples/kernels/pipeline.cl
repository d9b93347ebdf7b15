// Replaces each number with how many steps of the Collatz sequence take it to 1.
kernel void count_steps(global uint *numbers) {
    ulong number = numbers[get_global_id(0)];
    uint steps = 0;
    for (; number > 1; steps++)
        number = number % 2 == 0 ? number / 2 : 3 * number + 1;
    numbers[get_global_id(0)] = steps;
}
