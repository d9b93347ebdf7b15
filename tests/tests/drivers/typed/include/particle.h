#pragma once

#include "../real.h"

/// A point with a mass.
typedef struct {
    float3 position, velocity;
    real mass; // In kilograms.
} Particle;
