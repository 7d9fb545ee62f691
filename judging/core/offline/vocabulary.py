"""The English word lists that the offline judge uses. Other languages match as written."""


def _words(text: str) -> list[str]:
    return text.split()


STOP_WORDS = frozenset(
    _words("""
    a about also am an and any are around as at be because been being both but by can could did do
    does doing during e eg either etc for from g had has have having he her here his how i ie if in
    into is it its itself just ll may me might must my of on onto or our re s shall she should so
    some such t than that the their them then there these they this those through thus to upon us
    ve very via was we were what when where whether which while who whom whose will with within
    would you your approximately roughly nearly
    """)
)

# All of these become one term, so "never read" matches "isn't read".
NEGATIONS = frozenset(
    _words("""
    no not never none nothing nobody nowhere neither nor without cannot aren couldn didn doesn don
    hadn hasn haven isn shouldn wasn weren wouldn
    """)
)

_NUMBERS = _words("zero one two three four five six seven eight nine ten eleven twelve")
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_NUMBERS)}

MONTHS = _words(
    "january february march april may june july august september october november december"
)
