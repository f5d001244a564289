fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Thread-local destructors outlive `dlclose`, so the code has to stay mapped.
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete,-soname,libboardcache.so"),
        Ok("macos") => println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libboardcache.dylib"),
        _ => {}
    }
}
