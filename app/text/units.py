"""Units of measure: each spelling, with what it measures and its size in that measure's base unit."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    measure: str
    size: float = 1.0


_SPELLINGS = {
    Unit("percent"): "%|percent|per cent|pct",
    Unit("dollars"): "$|us$|usd|dollar|dollars",
    Unit("euros"): "€|eur|euro|euros",
    Unit("sterling"): "£|gbp",
    Unit("yen"): "¥|jpy|yen",
    Unit("rupees"): "₹|inr|rupee|rupees",
    Unit("celsius"): "°c|° c|degrees celsius|degrees c|celsius",
    Unit("fahrenheit"): "°f|° f|degrees fahrenheit|degrees f|fahrenheit",
    Unit("length", 0.001): "mm|millimetre|millimetres|millimeter|millimeters",
    Unit("length", 0.01): "cm|centimetre|centimetres|centimeter|centimeters",
    Unit("length", 0.0254): "inch|inches",
    Unit("length", 0.3048): "ft|foot|feet",
    Unit("length", 0.9144): "yd|yard|yards",
    Unit("length"): "m|metre|metres|meter|meters",
    Unit("length", 1000): "km|kilometre|kilometres|kilometer|kilometers",
    Unit("length", 1609.344): "mi|mile|miles",
    Unit("speed"): "km/h|kph|kilometres per hour|kilometers per hour",
    Unit("speed", 1.609344): "mph|miles per hour",
    Unit("mass", 1e-9): "mcg|µg|microgram|micrograms",
    Unit("mass", 1e-6): "mg|milligram|milligrams",
    Unit("mass", 0.001): "g|gram|grams",
    Unit("mass", 0.0283495): "oz|ounce|ounces",
    Unit("mass", 0.453592): "lb|lbs|pound|pounds",
    Unit("mass"): "kg|kilo|kilos|kilogram|kilograms",
    Unit("mass", 1000): "tonne|tonnes|ton|tons",
    Unit("volume", 0.001): "ml|millilitre|millilitres|milliliter|milliliters",
    Unit("volume"): "litre|litres|liter|liters",
    Unit("time", 0.001): "ms|millisecond|milliseconds",
    Unit("time"): "sec|second|seconds",
    Unit("time", 60): "min|mins|minute|minutes",
    Unit("time", 3600): "hr|hrs|hour|hours",
    Unit("time", 86_400): "day|days",
    Unit("time", 604_800): "week|weeks",
    Unit("time", 2_629_800): "month|months",
    Unit("time", 31_557_600): "yr|yrs|year|years",
    Unit("time", 315_576_000): "decade|decades",
}
_NAMES = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split("|")}

# With an SI prefix, case matters: mW is not MW, nor Mb MB.
_PREFIXES = {"µ micro": 1e-6, "m milli": 1e-3, "k kilo": 1e3, "M mega": 1e6, "G giga": 1e9, "T tera": 1e12}
_BASES = {
    "B byte": Unit("data"),
    "b bit": Unit("data", 1 / 8),
    "bps": Unit("bit rate"),
    "W watt": Unit("power"),
    "Wh watt-hour": Unit("energy"),
    "V volt": Unit("voltage"),
    "A amp": Unit("current"),
    "Ah amp-hour": Unit("charge"),
    "Hz hertz": Unit("frequency"),
    "Pa pascal": Unit("pressure"),
}
_SYMBOLS = {"KB": Unit("data", 1e3)}
for _base, _unit in _BASES.items():
    _symbol, _, _name = _base.partition(" ")
    for _prefix, _size in {" ": 1.0, **_PREFIXES}.items():
        _short, _long = _prefix.split(" ")
        _scaled = Unit(_unit.measure, _unit.size * _size)
        # A lone letter is too often something else, and nobody means a fraction of a bit.
        if len(_short + _symbol) > 1 and not (_symbol[0] in "Bb" and _size < 1):
            _SYMBOLS[_short + _symbol] = _scaled
        if _name:
            _NAMES |= {_long + _name: _scaled, f"{_long}{_name}s": _scaled}
_SYMBOLS |= {"W": _BASES["W watt"], "V": _BASES["V volt"]}
# Typed all in lower case, "gb" is a gigabyte and "mw" a megawatt.
_NAMES = {symbol.lower(): unit for symbol, unit in sorted(_SYMBOLS.items(), reverse=True)} | _NAMES

UNIT_PATTERN = "|".join(re.escape(spelling) for spelling in sorted(_NAMES, key=len, reverse=True))


def unit_named(spelling: str) -> Unit | None:
    return _SYMBOLS.get(spelling) or _NAMES.get(spelling.lower())
