#define TEXT(name) #name
#define HEADER(name) TEXT(name.h)
#include HEADER(drag) // The name comes from a macro.

kernel void get_drag(global float *out) { *out = DRAG; }
