"""What only the page asks for. The answers are worded for it, and may change with it."""

from refl.serve.page.routes import approved, changes, files, overview, queue, report, suggestions

routers = [each.router for each in (files, overview, queue, changes, suggestions, approved, report)]
