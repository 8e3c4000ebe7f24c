"""Write sales.csv: invented daily sales of four bakeries. From February, promotions at Harbour stop working."""

import csv
import math
import random
from datetime import date, timedelta
from pathlib import Path

SHOPS = {"Harbour": 1450, "Market Square": 2100, "Old Town": 980, "Station": 1720}
FIRST, LAST = date(2025, 9, 1), date(2026, 3, 2)


def rows():
    rng = random.Random(7)
    for offset in range((LAST - FIRST).days + 1):
        day = FIRST + timedelta(offset)
        temperature = round(9 + 7 * math.cos(offset / 58) + rng.gauss(0, 3), 1)
        kind = "weekend" if day.weekday() >= 5 else "weekday"
        for shop, usual in SHOPS.items():
            promotion = rng.random() < 0.3
            lift = 0.18 if shop != "Harbour" or day < date(2026, 2, 1) else 0
            change = -0.012 * temperature + 0.25 * (kind == "weekend") + lift * promotion + rng.gauss(0, 0.06)
            yield day, shop, round(usual * math.exp(change)), temperature, kind, "on" if promotion else "off"


with Path(__file__).with_name("sales.csv").open("w", newline="", encoding="utf-8") as file:
    csv.writer(file, lineterminator="\n").writerows(
        [("date", "shop", "sales", "temperature", "day", "promotion"), *rows()]
    )
