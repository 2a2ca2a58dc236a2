"""All that refl knows of each agent: one interface, one registry, and a package for each."""
