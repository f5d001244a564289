//! The Node addon of boardcache.
