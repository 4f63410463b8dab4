"""Plain references for the learners and filters, one round at a time, from the published rules.

They share no code with the package. `base` is a function that makes a new learner, and a parameter whose default
may be tuned has none here.
"""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def length(v):
    return math.hypot(*v)


def into_ball(v, radius):
    return v * (radius / length(v)) if length(v) > radius else v


class Plain:
    """A linear learner: `w`, and by default a step on the gradient."""

    def predict(self, x):
        return self.w @ x

    def gradient(self, x, y):
        return self.game.slope(self.predict(x), y) * x

    def update(self, x, y):
        self.descend(self.gradient(x, y))

    def start_at(self, other):
        self.w = other.w.copy()


class Zero(Plain):
    def __init__(self, game):
        self.w = np.zeros(game.dim)

    def update(self, x, y):
        pass


class Ogd(Plain):
    def __init__(self, game, step, schedule="adaptive", project=True):
        self.game, self.step, self.schedule, self.project = game, step, schedule, project
        self.w, self.norms = np.zeros(game.dim), []

    def descend(self, g):
        self.norms.append(length(g))
        n, diameter = len(self.norms), 2 * self.game.radius
        if g.any():
            adaptive = diameter / (math.sqrt(2) * length(self.norms))
            eta = {"adaptive": adaptive, "sqrt": n**-0.5, "inverse": 1 / n, "constant": 1}[self.schedule]
            self.w = into_ball(self.w - self.step * eta * g, self.game.radius if self.project else math.inf)


class Ons(Plain):
    def __init__(self, game, step, ridge):
        self.game, self.step, self.w, self.a = game, step, np.zeros(game.dim), ridge * np.eye(game.dim)

    def descend(self, g):
        self.a += np.outer(g, g)
        self.w = free = self.w - self.step * np.linalg.solve(self.a, g)
        if length(free) > self.game.radius:
            start = into_ball(free, self.game.radius)
            a = self.a / ((start - free) @ self.a @ (start - free))
            ball = {"type": "ineq", "fun": lambda u: self.game.radius**2 - u @ u, "jac": lambda u: -2 * u}
            self.w = minimize(
                lambda u: ((u - free) @ a @ (u - free), 2 * a @ (u - free)),
                start,
                jac=True,
                method="SLSQP",
                constraints=ball,
                options={"ftol": 1e-14},
            ).x


class Wolf(Plain):
    """The Kalman filter in its information form."""

    def __init__(self, game, ridge, forget, c):
        self.game, self.forget, self.c = game, forget, c
        self.w, self.a = np.zeros(game.dim), ridge * np.eye(game.dim)

    def update(self, x, y):
        p = self.predict(x)
        variance, error = 1.0, y - p
        if self.game.loss == "logistic":
            variance, error = max(expit(p) * expit(-p), 1e-16), y * expit(-y * p)
        noise = 1 + error**2 / variance / self.c**2
        self.a = self.forget * self.a + variance / noise * np.outer(x, x)
        self.w = self.w + np.linalg.solve(self.a, x) * error / noise


class Rls(Wolf):
    def __init__(self, game, ridge, forget):
        super().__init__(game, ridge, forget, math.inf)


class Around(Plain):
    def __init__(self, game, base, **parameters):
        self.game, self.base, self.seen = game, base(), []
        vars(self).update(parameters)

    @property
    def w(self):
        return self.base.w

    def predict(self, x):
        return self.base.predict(x)

    def start_at(self, other):
        self.base.start_at(other.base)


class Clip(Around):
    def descend(self, g):
        self.base.descend(into_ball(g, self.level))


class NormalizedDescent(Around):
    def descend(self, g):
        self.base.descend(g / (length(g) + self.softening) if g.any() else g)


class HuberDescent(Around):
    def gradient(self, x, y):
        return np.clip(self.game.slope(self.predict(x), y), -2 * self.delta, 2 * self.delta) * x

    def descend(self, g):
        self.base.descend(g)


class L1Descent(HuberDescent):
    def gradient(self, x, y):
        return np.sign(self.predict(x) - y) * x


class Learn(HuberDescent):
    def gradient(self, x, y):
        p = self.predict(x)
        return self.game.slope(p, y) / (1 + self.b * np.exp(self.game.value(p, y) / self.a)) * x


class Minibatch(Around):
    def descend(self, g):
        self.seen.append(g)
        if len(self.seen) == self.size:
            self.base.descend(self.estimator(np.array(self.seen)))
            self.seen = []


class Refit(Plain):
    def __init__(self, game, estimator, growth):
        self.game, self.estimator, self.growth = game, estimator, growth
        self.w, self.x, self.y, self.due = np.zeros(game.dim), [], [], 1

    def update(self, x, y):
        self.x.append(x)
        self.y.append(y)
        if len(self.y) >= self.due:
            fit = self.estimator(np.array(self.x), np.array(self.y), self.game.classification)
            self.w, self.due = into_ball(fit, self.game.radius), self.growth * len(self.y)


class Averaged(Around):
    @property
    def w(self):
        return np.mean([*self.seen, self.base.w], axis=0)

    predict = Plain.predict

    def update(self, x, y):
        self.seen.append(self.base.w.copy())
        self.base.update(x, y)


class FeasibleSet(Around):
    def update(self, x, y):
        label = y if self.game.classification else np.clip(y, -self.max_label, self.max_label)
        self.base.update(into_ball(x, self.max_norm), label)


class GradientFilter(Around):
    def update(self, x, y):
        if self.passes(length(self.gradient(x, y))):
            self.base.update(x, y)

    def descend(self, g):
        if self.passes(length(g)):
            self.base.descend(g)


class Ignore(GradientFilter):
    def passes(self, norm):
        return norm <= self.level


class TopK(GradientFilter):
    def __init__(self, game, base, k=None, epsilon=None, delta=None):
        if epsilon is not None:
            log, expected = math.log(2 / delta), epsilon * game.rounds
            k = math.ceil(expected + math.sqrt(2 * expected * (1 - epsilon) * log) + (1 - epsilon) * log / 3)
        super().__init__(game, base, largest=[0.0] * (1 + (game.budget if k is None else k)))

    def passes(self, norm):
        self.largest = sorted([*self.largest, norm])[1:]
        return norm <= 2 * self.largest[0]


class Quantile(GradientFilter):
    def update(self, x, y):
        if self.passes(length(x if self.on == "features" else self.gradient(x, y))):
            self.base.update(x, y)

    def passes(self, norm):
        earlier, n, log = sorted(self.seen), len(self.seen), 2 * math.log(self.game.rounds)
        self.seen.append(norm)
        q = self.p - math.sqrt(2 * self.p * (1 - self.p) * log / n) - log / (3 * n) if n else 0
        return q > 0 and norm <= earlier[math.ceil(q * n) - 1]


class Centroid(Around):
    def mean(self, positive):
        return np.mean([x for x, y in self.seen if (y > 0) == positive] or [np.zeros(self.game.dim)], axis=0)

    def keeps(self, offset):
        return length(offset) <= self.width * math.sqrt(self.game.dim)

    def update(self, x, y):
        if self.keeps(x - self.mean(y > 0)):
            self.base.update(x, y)
        self.seen.append((x, y))


class Slab(Centroid):
    def keeps(self, offset):
        axis = self.mean(True) - self.mean(False)
        return abs(axis @ offset) <= self.width * length(axis)
