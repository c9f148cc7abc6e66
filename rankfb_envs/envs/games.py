"""The paper's four settings, as games."""

from rankfb_envs.envs.parallel import GameEnv


class GameInstFull(GameEnv):
    """Each player plays a strategy, and sees its actions ranked by this round's payoffs.

    A player's u_t is its expected payoff for each action, given the others' strategies. From
    there its round is that of `RankFB-InstFull-v0`.
    """

    feedback, bandit = "instant", False


class GameInstBandit(GameEnv):
    """Each player proposes K actions, and sees those ranked by this round's payoffs.

    A player's u_t is its expected payoff for each action, given the empirical distributions of the
    others' proposals. From there its round is that of `RankFB-InstBandit-v0`.
    """

    feedback, bandit = "instant", True


class GameAvgFull(GameEnv):
    """Each player plays a strategy, and sees its actions ranked by their average payoffs.

    A player's u_t is its expected payoff for each action, given the others' strategies. From
    there its round is that of `RankFB-AvgFull-v0`.
    """

    feedback, bandit = "average", False


class GameAvgBandit(GameEnv):
    """Each player proposes K actions, and sees those ranked by their average payoff when proposed.

    A player's u_t is its expected payoff for each action, given the empirical distributions of the
    others' proposals. From there its round is that of `RankFB-AvgBandit-v0`.
    """

    feedback, bandit = "average", True
