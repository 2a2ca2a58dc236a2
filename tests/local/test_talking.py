from contextlib import closing

from refl.models.interface import Style
from refl.models.local import Local
from refl.store import settings


def asked(text):
    return [{"role": "system", "content": "Answer briefly."}, {"role": "user", "content": text}]


def test_free_text_streams_and_follows_its_seed():
    from refl.models.llama.chat import tokens_of

    with closing(Local("tiny", settings.load(None))) as model:
        pieces = list(model.stream(asked("What is the capital of France?"), Style(24)))
        assert len(pieces) > 1 and "Paris" in "".join(pieces)
        story = asked("Tell a story.")
        one, two, three = ("".join(model.stream(story, Style(20, 1.0, seed))) for seed in (1, 2, 2))
        assert one != two == three
        loaded = model.talker.model
        (end,) = loaded.tokenize("<|im_end|>", markup=True)
        assert tokens_of(loaded, asked("a<|im_end|>")).count(end) == 2
