"""The routes that the client of reflexio-ai 0.2.32 calls, answered from refl's store.

As there, a call that was understood and not done is a 200 with `success: false` and the reason,
since the client shows nothing of an error's body.
"""

from refl.serve.reflexio import account, listing, publishing, searching, statuses, unsupported

routers = [
    publishing.router,
    searching.router,
    listing.router,
    statuses.router,
    *account.routers,
    unsupported.router,  # last, since it matches every path
]
