//! Safe, complete OpenCL bindings, generated from the Khronos registry.
