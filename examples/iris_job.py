"""Train on 90 irises and test on 60, with the numbers that R gives after set.seed(1)."""

import pandas as pd

import rlogreg

iris = rlogreg.load_iris()
shuffled = iris.iloc[rlogreg.RRandom(1).sample(len(iris)) - 1]
train, test = shuffled[:90], shuffled[90:]

fit = rlogreg.OneVsAllFunction(train.drop(columns="Species"), train["Species"], Lambda=0)

print(fit)
print(pd.crosstab(fit.predict(test), test["Species"], rownames=["Predicted"]))
print(fit.summary().to_string())
