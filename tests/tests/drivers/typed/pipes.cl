typedef struct { int id; float weight; } Packet;

kernel void produce(write_only pipe Packet out) {
    Packet packet = { 7, 0.5f };
    write_pipe(out, &packet);
}

kernel void consume(read_only pipe Packet in, global Packet *out) {
    read_pipe(in, out);
}

kernel void built_in_packets(read_only pipe int a, write_only pipe float4 b, read_only pipe uint c) {}
