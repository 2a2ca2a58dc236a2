"""What a person typed in answer to an agent's question. An option is the agent's wording."""

from refl.formats.transcripts.model import Record, label, mapping, objects

# What the hosts put in an answer's place, or before it.
_NO_ANSWER = ("None of the above", "[No preference]")
_NOTE = "user_note: "
_BETWEEN_PICKS = ", "


def typed_answers(questions: object, answers: object) -> str:
    """`answers` is keyed by each question's id or text, as the hosts have it."""
    typed = []
    by_key = {key.strip(): given for key, given in mapping(answers).items()}
    for question in objects(questions):
        given = by_key.get(label(question.get("id"), question.get("question")) or "")
        given = mapping(given).get("answers", given)
        if question.get("isSecret"):
            continue
        for answer in given if isinstance(given, list) else [given]:
            typed.append(_without_picks(label(answer) or "", question))
    return "\n\n".join(filter(None, typed))


def _without_picks(answer: str, question: Record) -> str:
    options = [label(option.get("label")) or "" for option in objects(question.get("options"))]
    if question.get("multiSelect"):  # the picks are one text, with any typed words at its end
        rest = answer + _BETWEEN_PICKS
        for option in sorted(options, key=lambda each: (answer.find(each), -len(each))):
            rest = rest.removeprefix(option + _BETWEEN_PICKS)
        answer = rest.removesuffix(_BETWEEN_PICKS)
    return "" if answer in (*options, *_NO_ANSWER) else answer.removeprefix(_NOTE)
