"""A model that says what a test tells it to."""


class Scripted:
    name, sha256, batch_size = "scripted", None, 1

    def __init__(self, *replies):
        """A reply is a text, an error, or a function of the messages. The last one repeats."""
        self.replies, self.asked = list(replies), []

    def stream(self, messages, style):
        self.asked.append("\n".join(each["content"] for each in messages))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        text = reply(self.asked[-1]) if callable(reply) else reply
        yield from (text[: len(text) // 2], text[len(text) // 2 :])

    def close(self):
        pass
