"""What is drawn with Rich: a change in full, and the screens of `refl review`."""
