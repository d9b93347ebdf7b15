#include <particle.h>
#include "include/particle.h"

#ifdef WITH_DRAG
#include "drag.h"
#else
#define DRAG 1.0f
#endif

#ifndef GROUP
#define GROUP (8 / 2)
#endif

/// Moves each particle on by one step.
kernel void advance(global Particle *particles, global const float3 *forces, real dt, uint count) {
    size_t i = get_global_id(0);
    if (i < count) {
        particles[i].velocity += DRAG * dt * forces[i] / particles[i].mass;
        particles[i].position += dt * particles[i].velocity;
    }
}

// Sums each group's masses: out[g] = m[0] + ... + m[GROUP - 1]
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void sumMasses(constant Particle *in, local real *scratch, global real *out) {
    scratch[get_local_id(0)] = in[get_global_id(0)].mass;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        real sum = 0;
        for (size_t i = 0; i < get_local_size(0); i++) sum += scratch[i];
        out[get_group_id(0)] = sum;
    }
}
