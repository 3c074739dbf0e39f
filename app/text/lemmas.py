"""Word forms that a stemmer does not bring together."""

from app.text.words import stem

_IRREGULAR = """
    bear bore born borne, beat beaten, become became, begin began begun, break broke broken, bring brought,
    build built, buy bought, catch caught, child children, choose chose chosen, come came, deal dealt,
    die death dead, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
    feed fed, feel felt, fight fought, flee fled, fly flew flown, foot feet, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown, hear heard,
    hide hid hidden, hold held, keep kept, know knew known, lead led, leave left, lose lost, make made,
    man men, mean meant, meet met, mouse mice, pay paid, person people, ride rode ridden, rise rose risen,
    run ran, say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown,
    sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
    steal stole stolen, strike struck, swim swam, take took taken, teach taught, tell told, think thought,
    throw threw thrown, tooth teeth, understand understood, wear wore worn, win won winner, woman women,
    write wrote written
"""
_LEMMAS = {stem(form): stem(forms.split()[0]) for forms in _IRREGULAR.split(",") for form in forms.split()}


def lemma(term: str) -> str:
    return _LEMMAS.get(term, term)
