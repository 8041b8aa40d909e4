"""Irregular verbs, which a stemmer cannot join: "what did we choose?" must find "we chose"."""

_FAMILIES = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought,
catch caught, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten,
fall fell fallen, feel felt, find found, fly flew flown, forget forgot forgotten,
freeze froze frozen, get got gotten, give gave given, go went gone, grow grew grown, hang hung,
hear heard, hide hid hidden, hold held, keep kept, know knew known, lose lost, make made,
mean meant, meet met, pay paid, override overrode overridden, overwrite overwrote overwritten,
rebuild rebuilt, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent,
speak spoke spoken, spend spent, stick stuck, take took taken, teach taught, tell told,
think thought, throw threw thrown, understand understood, win won, write wrote written
"""

FORMS = {form: forms for forms in map(str.split, _FAMILIES.split(",")) for form in forms}
