"""plot_codecs.py CSV OUT plots speed against size, from `vtkpress-bench codec --csv`."""
import csv
import sys

import matplotlib.pyplot as plt


def geometric_means(path: str) -> dict[str, dict[str, float]]:
    """Maps each table's name to the mean of each encoder."""
    with open(path, newline="") as file:
        rows = [row for row in csv.reader(file) if row]
    encoders = rows[0][2:]
    return {
        row[0]: dict(zip(encoders, map(float, row[2:])))
        for row in rows
        if row[1] == "geometric mean"
    }


def plot(path: str, out: str) -> None:
    means = geometric_means(path)
    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for encoder in means["speed"].keys() - {"memcpy"}:
        place = (means["speed"][encoder], means["size"][encoder])
        axes.plot(*place, "o", color="tab:red" if encoder.startswith("fast") else "tab:gray")
        # The two fastest points are too close for both labels to stand above them.
        is_below = encoder == "fast-avx2"
        axes.annotate(
            encoder.replace("fast-", "fast\n"),
            place,
            xytext=(0, -7 if is_below else 7),
            textcoords="offset points",
            ha="center",
            va="top" if is_below else "baseline",
        )
    axes.set(xscale="log", xlabel="MB/s on one core", ylabel="size against zlib 6")
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.margins(0.12)
    axes.grid(alpha=0.3, which="both")
    figure.savefig(out, dpi=110)


if __name__ == "__main__":
    plot(*sys.argv[1:])
