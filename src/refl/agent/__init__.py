"""What runs code or talks to a model: the sandbox, evaluators, bisect, solve and chat."""
