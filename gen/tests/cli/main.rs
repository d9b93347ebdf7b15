//! Runs the program as a user does, in a folder far from any checkout.

mod folder;
mod install;
mod kernels;
mod registry;
