//! The Python extension of boardcache.
