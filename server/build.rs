use std::env;

fn main() {
    println!("cargo::rerun-if-changed=server/build.rs");
    // Set by torch-sys, so only with the `torch` feature.
    let Ok(libraries) = env::var("DEP_TCH_LIBTORCH_LIB") else { return };
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // A runpath, unlike an rpath, still lets LD_LIBRARY_PATH choose a libtorch with CUDA.
        println!("cargo::rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{libraries}");
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=mkl_serv_intel_cpu_true");
    } else if env::var("CARGO_CFG_UNIX").is_ok() {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{libraries}");
    }
}
