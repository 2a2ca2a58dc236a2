# Shared settings of this refl store. `refl config` lists them.
format: 1
id: store-82d9d05761d2
