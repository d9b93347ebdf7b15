//! What the OpenCL API is: parses, resolves and validates the registry.
