"""Write exports/ and shops.csv: invented daily sales of four bakeries, exported every Monday.

In the last export, the thermometer at Harbour switches from °F to °C.
"""

import csv
import math
import random
from datetime import date, timedelta
from pathlib import Path

SHOPS = {"S1": ("Harbour", 1450), "S2": ("Market Square", 2100), "S3": ("Old Town", 980), "S4": ("Station", 1720)}
LAST, WEEKS = date(2026, 3, 9), 12
FOLDER = Path(__file__).parent
rng = random.Random(7)


def rows(day, in_celsius):
    temperature = 52 - 14 * math.cos((day - date(2026, 1, 20)).days / 58) + rng.gauss(0, 5)
    kind = "weekend" if day.weekday() >= 5 else "weekday"
    for code, (name, usual) in SHOPS.items():
        promotion = rng.random() < 0.3
        change = -0.007 * (temperature - 32) + 0.25 * (kind == "weekend") + 0.18 * promotion + rng.gauss(0, 0.06)
        reading = (temperature - 32) / 1.8 if name in in_celsius else temperature
        yield day, code, round(usual * math.exp(change)), round(reading, 1), kind, "on" if promotion else "off"


def write(name, lines):
    with (FOLDER / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)


(FOLDER / "exports").mkdir(exist_ok=True)
write("shops.csv", [("code", "shop"), *((code, name) for code, (name, _) in SHOPS.items())])
for monday in (LAST - timedelta(weeks=weeks) for weeks in reversed(range(WEEKS))):
    days = (monday - timedelta(back) for back in reversed(range(7)))
    week = [row for day in days for row in rows(day, ["Harbour"] if monday == LAST else [])]
    write(f"exports/week-{monday}.csv", [("date", "code", "sales", "temperature", "day", "promotion"), *week])
