typedef struct { float3 velocity; float mass; } Particle;

kernel void push(global Particle *particles, float3 force, float dt) {
    size_t i = get_global_id(0);
    particles[i].velocity += dt * force / particles[i].mass;
}
