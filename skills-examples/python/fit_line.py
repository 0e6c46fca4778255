"""A skill for `skillgate run --exec`: JSON in on stdin, JSON out on stdout."""

import json
import os
import statistics
import sys

points = json.load(sys.stdin)["points"]
xs, ys = zip(*points)

if len(set(xs)) == 1:
    # Exit status 65 blames the input, and the caller reads what was printed.
    print("All points have the same x, so no line fits them.")
    sys.exit(os.EX_DATAERR)

x_mean, y_mean = statistics.fmean(xs), statistics.fmean(ys)
slope = sum((x - x_mean) * (y - y_mean) for x, y in points) / sum((x - x_mean) ** 2 for x in xs)
json.dump({"slope": slope, "intercept": y_mean - slope * x_mean, "count": len(points)}, sys.stdout)
