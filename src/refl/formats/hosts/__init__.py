"""The files in which other agents keep their memories."""
