"""Everything around the engine: the turn, the reader, models, the store and the interfaces."""
