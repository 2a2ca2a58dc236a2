"""Taking in sessions, and the workers that learn from them. The queue is `refl.learn.jobs`."""
