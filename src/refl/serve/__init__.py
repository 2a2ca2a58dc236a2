"""The HTTP service and the review page. All of it needs the extra `serve`."""
