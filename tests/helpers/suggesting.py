from refl.propose import suggestions
from refl.propose.memories import draft_memory
from refl.propose.origin import Origin
from refl.store.change import Evaluator, Evidence
from refl.store.entry import Entry


def suggestion(text, score=0.5, session="s1", turn="t1", before="", quote=None, **fields):
    origin = Origin(
        author="learn:refl",
        session=session,
        evaluator=Evaluator("rules", "classifier"),
        evidence=(Evidence(session, turn, quote or text),),
    )
    return suggestions.Suggestion(draft_memory(Entry(text, **fields), origin), score, before)


def offer(store, *found):
    with store._users_workspace() as workspace:
        return suggestions.offer(workspace, found)
