"""Simulates the data of the examples. None of it describes real people or things."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def kiln(rng: np.random.Generator) -> pd.DataFrame:
    temperature = rng.uniform(900, 1300, 300).round()
    z = (temperature - 1100) / 200
    strength = 46 + 24 * z - 7 * z**2 - 19 * z**3 + rng.normal(0, 3.2, 300)
    return pd.DataFrame({"temperature": temperature.astype(int), "strength": strength.round(1)})


def flats(rng: np.random.Generator) -> pd.DataFrame:
    n = 100
    area = rng.gamma(9, 8, n).clip(24, 150).round()
    rooms = (area / 18 + rng.normal(0, 0.12, n)).round().clip(1)
    age = rng.uniform(0, 100, n).round()
    district = rng.choice(["Centre", "Harbour", "Suburbs"], n, p=[0.3, 0.3, 0.4])
    premium = np.select([district == "Centre", district == "Harbour"], [0.30, 0.16], 0)
    log_rent = 3.55 + 0.8 * np.log(area) + premium - 0.009 * age + 0.00008 * age**2 + rng.normal(0, 0.11, n)
    columns = {"area": area, "rooms": rooms, "age": age, "rent": 5 * (np.exp(log_rent) / 5).round()}
    frame = pd.DataFrame(columns).astype("Int64")
    frame.insert(0, "flat", [f"F{number:03d}" for number in range(1, n + 1)])
    frame.insert(1, "district", district)
    frame.loc[rng.choice(n, 4, replace=False), "age"] = pd.NA
    return frame


def loans(rng: np.random.Generator) -> pd.DataFrame:
    n = 2000
    income = rng.lognormal(10.6, 0.4, n).round(-2)
    debt = (100 * rng.beta(3, 7, n)).round(1)
    housing = rng.choice(["owner", "renter"], n)
    odds = np.exp(-3.6 + 0.065 * debt - 1.1 * np.log(income / 40000) + 0.6 * (housing == "renter"))
    late = np.where(rng.random(n) < odds / (1 + odds), "yes", "no")
    return pd.DataFrame({"income": income.astype(int), "debt": debt, "housing": housing, "late": late})


def visits(rng: np.random.Generator) -> pd.DataFrame:
    n = 400
    flowers = rng.uniform(5, 80, n).round().astype(int)
    habitat = rng.choice(["meadow", "hedge", "field"], n)
    hours = rng.choice([0.5, 1, 1.5, 2], n)
    rate = np.exp(0.7 + 0.02 * flowers + np.select([habitat == "meadow", habitat == "hedge"], [0.7, 0.35], 0))
    bees = rng.poisson(hours * rate * rng.gamma(4, 1 / 4, n))
    return pd.DataFrame({"habitat": habitat, "flowers": flowers, "hours": hours, "bees": bees})


def students(rng: np.random.Generator) -> pd.DataFrame:
    n = 240
    school = rng.choice(["East", "North", "West"], n)
    tutor = rng.choice(["no", "yes"], n, p=[0.55, 0.45])
    hours = (rng.gamma(6, 1.4, n) + 2 * (tutor == "yes")).round(1)
    sleep = rng.normal(7, 0.9, n).round(1)
    lead = np.select([school == "North", school == "West"], [4, 1], 0)
    score = (32 + 1.5 * hours + 2 * sleep + 4 * (tutor == "yes") + lead + rng.normal(0, 7, n)).round().astype(int)
    return pd.DataFrame({"school": school, "tutor": tutor, "hours": hours, "sleep": sleep, "score": score})


def trial(rng: np.random.Generator) -> pd.DataFrame:
    n = 360
    arm = rng.choice(["placebo", "treated"], n)
    age = rng.normal(62, 9, n).round().astype(int)
    stage = rng.choice(["I", "II", "III"], n, p=[0.35, 0.4, 0.25])
    risk = -0.5 * (arm == "treated") + 0.03 * (age - 62) + np.select([stage == "II", stage == "III"], [0.45, 1.0], 0)
    lasted, followed = 48 * (rng.exponential(1, n) / np.exp(risk)) ** (1 / 1.3), rng.uniform(24, 60, n)
    months = np.minimum(lasted, followed).round(1).clip(0.1)
    return pd.DataFrame({"arm": arm, "age": age, "stage": stage, "months": months, "relapse": 1 * (lasted <= followed)})


def growth(rng: np.random.Generator) -> pd.DataFrame:
    plant, week = np.repeat(np.arange(24), 8), np.tile(np.arange(8), 24)
    soil = np.where(plant % 2, "loam", "clay")
    start, rate = rng.normal(12, 2.5, 24), rng.normal(3, 0.6, 24)
    height = start[plant] + (rate[plant] + 0.9 * (soil == "loam")) * week + rng.normal(0, 1.3, len(week))
    names = [f"P{number + 1:02d}" for number in plant]
    return pd.DataFrame({"plant": names, "soil": soil, "week": week, "height": height.round(1)})


def patients(rng: np.random.Generator) -> pd.DataFrame:
    n = 900
    age = rng.normal(64, 12, n).round().astype(int)
    sex = rng.choice(["female", "male"], n)
    diabetes = rng.random(n) < 0.25
    bmi = (rng.normal(27, 4, n) + 2 * diabetes).round(1)
    frail = rng.random(n) < 1 / (1 + np.exp(0.8 - 0.06 * (age - 64) - 0.7 * diabetes))
    risk = 0.55 * frail + 0.045 * (age - 64) + 0.3 * (sex == "male") + 0.5 * diabetes + 0.04 * (bmi - 27)
    lasted, followed = 14 * rng.exponential(1, n) / np.exp(risk), rng.uniform(3, 8, n)
    years = np.minimum(lasted, followed).round(2).clip(0.01) * (rng.random(n) > 0.02)
    frame = pd.DataFrame({"age": age, "sex": sex, "bmi": np.where(rng.random(n) < 0.08 + 0.1 * frail, np.nan, bmi)})
    frame["diabetes"], frame["frail"] = np.where(diabetes, "yes", "no"), np.where(frail, "yes", "no")
    return frame.assign(years=years, died=1 * ((lasted <= followed) & (years > 0)))


if __name__ == "__main__":
    files = {"degree/kiln.csv": kiln, "rent/flats.csv": flats, "loans/loans.csv": loans, "visits/bees.csv": visits}
    files["homework/students.csv"] = students
    files["survival/trial.csv"] = trial
    files["mixed/growth.csv"] = growth
    files["cohort/patients.csv"] = patients
    for seed, (name, simulate) in enumerate(files.items(), 1):
        simulate(np.random.default_rng(seed)).to_csv(HERE / name, index=False, lineterminator="\n")
