//! The C interface of boardcache.
