"""Stands for your own tool. `python train.py FIRST COUNT` prints the scores of those seeds."""

import sys

from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

first, count = map(int, sys.argv[1:])
print("world,model,seed,accuracy")
for seed in range(first, first + count):
    features, labels = make_moons(600, noise=0.3, random_state=seed)
    for name, model in {"mine": KNeighborsClassifier(15), "baseline": LogisticRegression()}.items():
        model.fit(features[:200], labels[:200])
        print("moons", name, seed, model.score(features[200:], labels[200:]), sep=",")
