"""Whether the paths, scripts and make targets that an entry names are still there.

A name is an anchor if the thing existed when the entry was approved. An entry's file says nothing
of that: it is worked out from the project's history. `doubts` is the hook's way in, and runs no git
unless a name is absent and its cache has no answer.
"""
