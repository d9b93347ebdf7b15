#pragma once

/// How many particles a work-group moves.
#define GROUP_SIZE 32

/// A ball that is too small to meet another.
typedef struct {
    float3 position;
    float3 velocity;
    uint bounces; // How often it has met the floor.
} Particle;

/// What the floor does to a particle.
typedef enum { STICKY, ELASTIC } Floor;

/// All that is the same for each particle.
typedef struct {
    float3 gravity;
    Floor floor_kind;
} World;
