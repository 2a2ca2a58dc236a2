"""The service's routers. Each module named here has `router`, or a list of them as `routers`.

What must start and stop with the service is a router's `lifespan`.
"""

PARTS = (
    "refl.serve.counting",
    "refl.serve.page.routes",
    "refl.serve.reflexio",
    "refl.serve.routes.changes",
    "refl.serve.routes.decisions",
    "refl.serve.routes.export",
    "refl.serve.routes.health",
    "refl.serve.routes.me",
    "refl.serve.routes.memories",
    "refl.serve.routes.recall",
    "refl.serve.routes.sessions",
    "refl.serve.routes.users",
)
