"""Plain references for the expert pools: the thesis's Algorithms 4 to 7 and their later kin."""

import math
from itertools import combinations
from types import SimpleNamespace

import numpy as np


class Pool:
    """`experts` are those of the coming round, `t`."""

    def __init__(self, game, base, cap, warm_start=False, **parameters):
        self.game, self.base, self.cap, self.warm_start = game, base, cap, warm_start
        vars(self).update(parameters)
        self.t, self.experts, self.leader = 1, [], None
        self.arrange()

    def add(self, weight, **facts):
        learner = self.base()
        if self.warm_start and self.leader:
            learner.start_at(self.leader)
        self.experts.append(SimpleNamespace(learner=learner, weight=weight, **facts))

    def awake(self):
        return self.experts

    def shares(self):
        weights = np.array([expert.weight for expert in self.awake()])
        return weights / weights.sum()

    def votes(self, x):
        return np.array([expert.learner.predict(x) for expert in self.awake()])

    def predict(self, x):
        votes = self.votes(x)
        finite = np.isfinite(votes)
        return self.shares()[finite] @ votes[finite] / self.shares()[finite].sum()

    def capped(self, p, y):
        loss = self.game.value(p, y)
        if not np.isfinite(loss):
            return 1.0
        if self.game.loss == "linear":
            return (np.clip(loss, -self.cap, self.cap) + self.cap) / (2 * self.cap)
        return min(loss, self.cap) / self.cap

    def update(self, x, y):
        losses = np.array([self.capped(p, y) for p in self.votes(x)])
        # Differences first, so that experts that all lose the same have a regret of exactly 0.
        regrets = (losses[None, :] - losses[:, None]) @ self.shares()
        for expert, loss, regret in zip(self.awake(), losses, regrets, strict=True):
            self.reweigh(expert, loss, regret)
            self.teach(expert, x, y)
        self.leader = self.heaviest()
        self.t += 1
        self.arrange()

    def heaviest(self):
        return self.awake()[self.shares().argmax()].learner

    def reweigh(self, expert, loss, regret):
        expert.weight *= 1 + self.eta * regret

    def teach(self, expert, x, y):
        expert.learner.update(x, y)


class Amw(Pool):
    def arrange(self):
        self.eta = self.eta or 1 / math.log(self.game.rounds)
        self.add(1.0)


class Flh(Pool):
    def arrange(self):
        total = sum(expert.weight for expert in self.experts)
        for expert in self.experts:
            expert.weight *= (1 - 1 / self.t) / total
        self.add(1 / self.t, born=self.t)

    def reweigh(self, expert, loss, regret):
        expert.weight *= math.exp(-loss / math.sqrt(self.t))


class Aflh(Flh):
    def arrange(self):
        super().arrange()
        self.experts = [each for each in self.experts if self.t - each.born < 4 * (each.born & -each.born) + 1]


class Saol(Pool):
    def arrange(self):
        self.experts = [expert for expert in self.experts if expert.last >= self.t]
        for size in (2**j for j in range(self.t.bit_length()) if self.t % 2**j == 0):
            self.open(size)
        self.experts.sort(key=lambda expert: expert.size)

    def open(self, size):
        eta = min(0.5, size**-0.5)
        self.add(eta, eta=eta, size=size, last=self.t + size - 1)

    def reweigh(self, expert, loss, regret):
        expert.weight *= 1 + expert.eta * regret


class Cbce(Saol):
    def open(self, size):
        prior = 1 / (self.t**2 * (1 + math.floor(math.log2(self.t))))
        self.add(prior, size=size, last=self.t + size - 1, wealth=1.0, bet=0.0, rewards=[])

    def shares(self):
        priors = np.array([expert.weight for expert in self.experts])
        weights = priors * [max(expert.bet, 0) for expert in self.experts]
        return weights / weights.sum() if weights.any() else priors / priors.sum()

    def update(self, x, y):
        self.favourite = self.experts[self.shares().argmax()].learner
        super().update(x, y)

    def heaviest(self):
        """By the bets of the round just played: an expert that expires places no other."""
        return self.favourite

    def reweigh(self, expert, loss, regret):
        expert.rewards.append(regret if expert.bet > 0 else max(regret, 0))
        expert.wealth += expert.bet * expert.rewards[-1]
        expert.bet = expert.wealth * sum(expert.rewards) / (1 + len(expert.rewards))


class NRobust(Pool):
    def arrange(self):
        if self.t == 1:
            self.eta = self.eta or self.game.rounds**-0.5
            k = self.game.budget if self.k is None else self.k
            for left_out in combinations(range(1, self.game.rounds + 1), k):
                self.add(1.0, left_out=left_out)

    def awake(self):
        return [expert for expert in self.experts if self.t not in expert.left_out]


class Subsample(Pool):
    def arrange(self):
        for j in range(self.layers if self.t == 1 else 0):
            self.add(1.0, chance=self.rate**j)

    def teach(self, expert, x, y):
        if self.game.rng.random() < expert.chance:
            expert.learner.update(x, y)
