"""The word lists of search."""

_STOP = """
a about after again all also am an and any are as at be because been before being between both but
by can could did do does doing during each for from had has have having he her here hers herself him
himself his how i if in into is it its itself just me mine more most my myself no nor not of off on
once only or other our ours out over own same shall she should so some such than that the their
theirs them themselves then there these they this those through to too under until up us very was we
were what when where which while who whom whose why will with would you your yours yourself
а бы был была были было в вы где да для до если же за и из или к как какая какие каком какой когда
кто ли мы на не но о он она они от по с то у что это я
"""  # noqa: RUF001

# Said in questions about anything, so a match on these alone shows no common subject.
_LIGHT = """
always anything ask bad best better big come day describe ever everything feel find first get give
go good great happen help kind know last let like likely long look lot make many may mean mention
might much must need never new next now often old one people please put really recently right say
see something sort still take tell thank thing think time today try two type use usually want way
well work year
什么 怎么 么样 如何 哪里 时候 我们 你们 他们 我的 你的
这个 那个 一个 可以 应该 需要 使用 没有 不要 今天 现在 为什 是什 是否
"""

# A stemmer only cuts endings.
_IRREGULAR = """
become became; begin began begun; break broke broken; bring brought; build built; buy bought;
catch caught; child children; choose chose chosen; come came; dig dug; draw drew drawn;
drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt;
fight fought; find found; fly flew flown; foot feet; forget forgot forgotten; freeze froze frozen;
get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard;
hide hid hidden; hold held; index indices; keep kept; know knew known; lead led; learn learnt;
leave left; lend lent; lose lost; make made; man men; mean meant; meet met; mouse mice; pay paid;
rebuild rebuilt; rewrite rewrote rewritten; ride rode ridden; run ran; say said; see saw seen;
seek sought; sell sold; send sent; shoot shot; show shown; sing sang sung; sit sat; sleep slept;
speak spoke spoken; spend spent; stand stood; steal stole stolen; swim swam swum; take took taken;
teach taught; tell told; think thought; throw threw thrown; tooth teeth; understand understood;
wake woke woken; wear wore worn; win won; woman women; write wrote written
"""

STOP_WORDS = frozenset(_STOP.split())
LIGHT_WORDS = frozenset(_LIGHT.split())
BASE_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(";")) for form in forms
}
