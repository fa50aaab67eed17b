"""Draw the regions that R's fit and the optimum give each iris species. Needs Matplotlib."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import rlogreg

COLOURS = ["#0072b2", "#d55e00", "#009e73"]

iris = rlogreg.load_iris()
X, y = iris[["Petal.Length", "Petal.Width"]], iris["Species"]
lengths, widths = np.meshgrid(np.linspace(0.5, 7.5, 400), np.linspace(0, 2.8, 400))
grid = pd.DataFrame({"Petal.Length": lengths.ravel(), "Petal.Width": widths.ravel()})

figure = Figure(figsize=(10, 4), layout="constrained")
for axes, solver in zip(figure.subplots(1, 2, sharey=True), ["r", "converged"], strict=True):
    fit = rlogreg.OneVsAllFunction(X, y, Lambda=0.01, solver=solver, verbose=False)
    regions = pd.Index(fit.classes).get_indexer(fit.predict(grid)).reshape(lengths.shape)
    axes.contourf(lengths, widths, regions, [-0.5, 0.5, 1.5, 2.5], colors=COLOURS, alpha=0.2)
    for species, colour in zip(fit.classes, COLOURS, strict=True):
        axes.scatter(*X[y == species].to_numpy().T, s=14, color=colour, label=species)
    axes.set(title=f'solver="{solver}"', xlabel="Petal length (cm)")
figure.axes[0].set_ylabel("Petal width (cm)")
figure.axes[0].legend()
figure.savefig("decision_boundary.png", dpi=120)
print("Saved decision_boundary.png")
