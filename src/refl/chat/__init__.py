"""A long-running agent on a store: `refl chat`, and the class `refl.Agent`."""
