"""The deterministic core: it alone changes a case. No I/O, clock or randomness."""
