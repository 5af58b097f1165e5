from math import sqrt

Z_95 = 1.96


def share(verdicts: list[bool]) -> str:
    """With its Wilson interval, since the counts are small."""
    if not verdicts:
        return "none"
    hits, total = sum(verdicts), len(verdicts)
    centre = (hits + Z_95**2 / 2) / (total + Z_95**2)
    spread = Z_95 * sqrt(hits * (total - hits) / total + Z_95**2 / 4) / (total + Z_95**2)
    low, high = max(0, centre - spread), centre + spread
    return f"{hits}/{total} = {hits / total:.1%} (95% interval {low:.0%} to {high:.0%})"
