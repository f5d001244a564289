/// Whether to behave as on macOS. A Linux build for tests can be made to, as far as Linux allows.
pub fn is_macos() -> bool {
    cfg!(target_os = "macos")
        || (cfg!(feature = "imitate-macos") && std::env::var_os("BOARDCACHE_IMITATE_MACOS").is_some())
}
