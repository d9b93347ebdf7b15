#include "particles.h"

/// Moves each particle on by `dt` seconds. The floor is where z is zero.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void advance(global Particle *particles, uint count, World world, float dt) {
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    Particle p = particles[i];
    p.position += dt * (p.velocity + 0.5f * dt * world.gravity);
    p.velocity += dt * world.gravity;
    if (p.position.z < 0 && p.velocity.z < 0) {
        p.velocity.z *= world.floor_kind == ELASTIC ? -1.0f : 0.0f;
        p.bounces++;
    }
    particles[i] = p;
}
