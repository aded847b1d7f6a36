//! Generates and compiles the C++ half of the bridge.

fn main() {
    cxx_build::bridge("src/lib.rs").include(".").std("c++17").compile("astar_bridge_glue");
    println!("cargo::rerun-if-changed=src/lib.rs");
    println!("cargo::rerun-if-changed=cancellation.hpp");
}
