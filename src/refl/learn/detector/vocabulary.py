"""Word lists, as pattern fragments, that the cues and the wording share. English only."""

import re


def any_of(words: str) -> str:
    """Alternatives divided by white space; an underscore stands for a space within one."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


def none_of(words: str) -> str:
    """What comes next is none of these words."""
    return rf"(?!{any_of(words)}\b)"


VERB = any_of(
    """add address answer ask assume avoid be bill book branch build bump call capitali[sz]e cc
    charge check cite commit confirm convert copy create default delete deploy document do drop edit
    email end escalate explain export follow format give go greet handle import include incorporate
    indent install keep label leave link lint list log look make mark mention merge move name offer
    open pass pin place prefer prefix print push put quote raise read rebase refer remove reply
    report mock respond return review round run save schedule send set ship show sign skip sort
    spell squash start state stay stick store suggest summari[sz]e tag talk tell test touch treat
    try update use validate verify wait wrap write"""
)
QUOTED = re.compile(r"""(`[^`]*`|"[^"]*")""")
_SWEAR_WORD = any_of(
    r"""\w*fuck\w* f\*+\w* fkn fking frigging freaking effing goddamn\w* damn(?:ed|it)? dammit
    bloody_hell (?:bull)?shit\w* crap(?:py)? wtf ffs omfg stfu idiot moron dumbass asshole jfc"""
)
SWEARING = rf"(?<![\w./-]){_SWEAR_WORD}(?![\w/-]|\.\w)"  # but not inside a name or a path
_INTERJECTION = any_of(
    r"""no+(?=[,.!:;]|\s+(?:no|this|we|i|you|use|don|never|always|it|that|the|our|please)\b)
    nope nah ok(?:ay)? alright wait(?!_for|_until) hold_on hang_on ugh+ argh+ hmm* oh hey dude
    bro yeah yes yep so and but also actually btw by_the_way fyi just_so_you_know omg jesus
    christ seriously come_on please pls plz thanks thank_you sorry one_more_thing for_the_record
    heads_up scratch_that i_mean(?=,) additionally furthermore moreover honestly firstly secondly
    (?:now|first|second|finally|lastly|likewise|similarly|however|in_addition)(?=,)
    (?:look|listen|man|well|hell|great|good|perfect|cool|again|stop|wrong)(?=[,.!:])
    (?:note|important|reminder|here's_(?:what_i_want|the_(?:thing|deal|rule)))(?=:)"""
)
# A list marker, and the noises that people make before they get to the point.
OPENING = re.compile(
    rf"(?i)^(?:[-*•]\s+|\d+[.)]\s+)?(?:(?:{_INTERJECTION}|{SWEARING})(?:[\s,.!:;—]+(?:- )?|$))*"
)

FROM_NOW_ON = any_of(
    """from_now_on going_forwards? moving_forward in_(?:the_)?future for_future_reference
    for_the_future from_here_on(?:_out)? henceforth (?:for_)?next_time as_a_(?:general_)?rule"""
)
# Polite ways into an instruction.
ASKING = any_of(
    r"""(?:can|could|would|will)_you i(?:'d|_would)?(?:_now|_also)?_(?:want|need|like|expect)_you_to
    it(?:'s|_is)_(?:important|essential|crucial)_(?:to|that_you)
    (?:make_sure|be_sure|ensure)_(?:to|(?:that_)?you(?!'))"""
)
REMEMBER = any_of(
    """remember(?:_that|_to|_this)? keep_in_mind(?:_that)? bear_in_mind(?:_that)?
    don'?t_forget_that (?:make_a_)?note_that note_to_self"""
)
TOLD_YOU = any_of(
    r"""i(?:'ve|_have)?_(?:already_|just_)?(?:told|asked)_you(?:_(?:before|already|\w+_times))*
    (?:as_|like_)i_(?:already_)?said(?:_before)? i_keep_telling_you
    how_many_times_(?:do|must|have)_i_(?:have_to_|need_to_)?(?:tell_you|told_you|say(?:_it|_this)?)
    for_the_(?:last|second|third|\w+th)_time"""
)
