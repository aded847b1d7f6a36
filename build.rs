//! Tells `src/ros/common/distribution.rs` which of Nav2's interfaces the nodes are built against.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(humble, lyrical)");
    if cfg!(feature = "ros") {
        println!("cargo::rerun-if-env-changed=ROS_DISTRO");
        match std::env::var("ROS_DISTRO").as_deref() {
            Ok("humble") => println!("cargo::rustc-cfg=humble"),
            Ok("lyrical" | "rolling") => println!("cargo::rustc-cfg=lyrical"),
            _ => {}
        }
    }
}
