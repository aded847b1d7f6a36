//! Tells `src/ros/common/distribution.rs` which of Nav2's interfaces the nodes are built against.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(humble, lyrical)");
    println!("cargo::rustc-check-cfg=cfg(nav2_service, values(any()))");
    if cfg!(feature = "ros") {
        // These came within a distribution's life.
        println!("cargo::rerun-if-env-changed=AMENT_PREFIX_PATH");
        let prefixes = std::env::var("AMENT_PREFIX_PATH").unwrap_or_default();
        let mut packages = std::env::split_paths(&prefixes).map(|prefix| prefix.join("share/nav2_msgs/srv"));
        let services = packages.find(|folder| folder.is_dir()).unwrap_or_default();
        for name in ["GetCost", "GetCosts", "ClearCostmapAroundPose"] {
            if services.join(format!("{name}.srv")).exists() {
                println!("cargo::rustc-cfg=nav2_service=\"{name}\"");
            }
        }
        println!("cargo::rerun-if-env-changed=ROS_DISTRO");
        match std::env::var("ROS_DISTRO").as_deref() {
            Ok("humble") => println!("cargo::rustc-cfg=humble"),
            Ok("lyrical" | "rolling") => println!("cargo::rustc-cfg=lyrical"),
            _ => {}
        }
    }
}
