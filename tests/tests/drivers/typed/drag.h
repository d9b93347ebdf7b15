#define DRAG 0.5f
