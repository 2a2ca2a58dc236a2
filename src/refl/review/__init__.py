"""What a person reads and decides: approve, reject, edit, refresh, roll back, blame."""
