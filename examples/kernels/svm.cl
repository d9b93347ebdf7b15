typedef struct Node {
    global const struct Node *smaller, *larger;
    uint key, value;
} Node;

// Sets each value to that of the node whose key is its index, or to zero.
kernel void look_up(global uint *values, global const Node *root) {
    uint key = get_global_id(0);
    global const Node *node = root;
    while (node && node->key != key)
        node = key < node->key ? node->smaller : node->larger;
    values[key] = node ? node->value : 0;
}
