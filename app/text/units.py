"""Units of measure: each spelling, with what it measures and its size in that measure's base unit."""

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
    Unit("data", 1e3): "kb|kilobyte|kilobytes",
    Unit("data", 1e6): "mb|megabyte|megabytes",
    Unit("data", 1e9): "gb|gigabyte|gigabytes",
    Unit("data", 1e12): "tb|terabyte|terabytes",
    Unit("power", 1e3): "kw|kilowatt|kilowatts",
    Unit("power", 1e6): "mw|megawatt|megawatts",
    Unit("power", 1e9): "gw|gigawatt|gigawatts",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split("|")}
