//! A program of its own, since it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use boardcache::{Cache, Options};
use boardcache_testkit::Project;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_quiet_read_allocates_nothing() {
    let project = Project::new();
    project.node("app", "");
    for watch in [false, cfg!(target_os = "linux")] {
        let cache = Cache::open(&project.root, Options::new().home(project.home()).index(false).watch(watch)).unwrap();
        let allocations = || {
            let before = ALLOCATIONS.get();
            assert!(cache.get_board().unwrap().json().contains("app"));
            ALLOCATIONS.get() - before
        };
        assert!(allocations() > 0);
        // A read may be the one to drain an event about some other file in a watched folder, which does allocate.
        assert!((0..100).filter(|_| allocations() == 0).count() > 90);
    }
}
