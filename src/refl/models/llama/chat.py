"""A prompt in a model's own chat format, as tokens before and after the input."""

from jinja2 import TemplateError
from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter

from refl.errors import Failed
from refl.models.interface import Prompt
from refl.models.llama.model import Model
from refl.models.llama.runtime import api

_INPUT = "REFL-INPUT-GOES-HERE"


def frame(model: Model, prompt: Prompt) -> tuple[list[int], list[int]]:
    """The input is tokenized apart from these, so it can never close its turn or open another."""
    vocabulary = model.vocabulary
    start, end = api.llama_vocab_bos(vocabulary), api.llama_vocab_eos(vocabulary)
    template = api.llama_model_chat_template(model.handle, None)
    system, first, *rest = messages = prompt.messages(_INPUT)
    without_system = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
    for attempt in (messages, without_system):  # some templates have no system turn
        try:
            formatter = Jinja2ChatFormatter(
                template.decode() if template else CHATML_CHAT_TEMPLATE,
                bos_token=model.piece(start, markup=True).decode() if start >= 0 else "",
                eos_token=model.piece(end, markup=True).decode() if end >= 0 else "",
            )
            text = formatter(messages=attempt, enable_thinking=False).prompt
        except (TemplateError, ValueError, TypeError):
            continue
        if _INPUT in text and prompt.instructions.strip() in text:
            before, after = (model.tokenize(part, markup=True) for part in text.split(_INPUT, 1))
            if api.llama_vocab_get_add_bos(vocabulary) and before[:1] != [start]:
                before.insert(0, start)
            return before, after
    raise Failed(f"The chat template of {model.file.name} cannot be used", "Choose another model.")
