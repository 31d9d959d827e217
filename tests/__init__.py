"""A regular package, since one of Chainlit's dependencies installs a `tests` package that would otherwise win."""
