//! What compiled programs link: collector glue, panics, I/O and number formatting.
