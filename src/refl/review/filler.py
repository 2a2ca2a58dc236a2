"""Words that say nothing of a rule's subject, beyond those that `refl.claims` leaves out."""

# A paragraph each: English; Spanish and Portuguese; French and Italian; German and Dutch; Russian;
# Chinese and Japanese.
_WORDS = """
about above after against around before behind below between during over under until unless upon
once twice first last next new old same more less most least many much few several own good bad
better best right wrong just now later today now never yes don see look say said tell told know
think try work start stop end get show leave part case place real full small large ask begin change
check come create delete edit finish fix implement modify move open pass read remove return send
touch update verify code file item point issue problem current existing actual proper properly
different separate present app repo repository project need make sure stuff option solution

al antes ao aos cada como con cuando da das de debe deben del después deve do dos el ella em en
entre es esa ese eso esta está este esto estos evita evitar favor hacer hay haz isso la las le lo
los mais mas más me mi muy na nada não nas ni no nos nunca os ou para pero por porque quando que
qué se sem sempre ser si siempre sin sobre solo son su sus são também también toda todas todo todos
tu um uma un una usa usar use usamos utiliza vez ya

au aux avant avec ce ces cette che dans degli dei della delle des di doit du est et faut gli il
jamais je le les mai ne nei nel nella non nous ogni par pas pour prima qui sans senza sont sur
toujours tous tout une utilise utiliser utilisez vous

aber alle als altijd auf aus bei benutze bitte das dass dem den der die een ein eine einen einem
für gebruik het ich im immer ist kein keine met mit muss nach nicht nie niemals niet nooit nur oder
ohne sind soll statt und van verwende vom von voor vor wenn werden wir wird zu zum zur

без все всегда для до если же за из или используй использовать как на надо не никогда но нужно от
перед по после при только что это

使用 不要 必须 总是 始终 需要 应该 可以 一个 所有 之前 之后 场合 場合 必要 絶対 禁止
"""

FILLER = frozenset(_WORDS.split())
