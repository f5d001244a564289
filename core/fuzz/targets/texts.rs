#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| boardcache_fuzz::texts(bytes));
