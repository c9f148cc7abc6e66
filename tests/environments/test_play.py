"""`play` gives the numbers of the step loop, whichever way it runs."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import rankfb_agents
from rankfb_agents.paper import Paper
from rankfb_envs import InputError, Setting, play, schedules
from rankfb_envs.envs.ranking import InstBandit
from support import HARD_IDS, RANKING_IDS, Stepped


def paper(env, **options):
    return rankfb_agents.make("paper", env.unwrapped.setting, 0, **options)


def step_loop(env, agent, seed):
    env.reset(seed=seed)
    regrets, done = [], False
    while not done:
        ranking, _, terminated, truncated, info = env.step(agent.act())
        agent.observe(ranking)
        regrets.append(env.unwrapped.regret)
        done = terminated or truncated
    return np.array(regrets), info


CASES = [(env_id, {"schedule": name}) for env_id in RANKING_IDS for name in schedules.NAMED]
CASES += [(env_id, {}) for env_id in HARD_IDS] + [("RankFB-AvgBandit-v0", {"rank_all": True})]


@pytest.mark.parametrize("name", ["paper", "uniform", "follow-the-leader"])
@pytest.mark.parametrize(("env_id", "options"), CASES)
def test_compiled_play_equals_the_step_loop(env_id, options, name):
    env = gym.make(env_id, horizon=700, **options)
    regrets, info = step_loop(env, rankfb_agents.make(name, env.setting, 5), seed=2)
    result = play(env, rankfb_agents.make(name, env.setting, 5), seed=2)
    assert result.compiled
    assert (result.regret, result.info, result.rounds[-1]) == (info["regret"], info, 700)
    assert result.regret_curve.tolist() == regrets[result.rounds - 1].tolist()
    with pytest.raises(ResetNeeded):
        env.step(env.action_space.sample())


def test_the_step_api_gives_the_same_result():
    env = gym.make("RankFB-InstBandit-v0", horizon=500)
    fast, slow = play(env, paper(env)), play(env, Stepped(paper(env)))
    assert (fast.compiled, slow.compiled, fast.info) == (True, False, slow.info)
    assert np.array_equal(fast.regret_curve, slow.regret_curve)
    assert np.array_equal(fast.late_play, slow.late_play)


def test_late_play_covers_the_last_tenth():
    class Switcher:
        t = 0

        def act(self):
            return [1, 0] if self.t < 95 else [0, 1]

        def observe(self, ranking):
            self.t += 1

    env = gym.make("RankFB-InstFull-v0", n_actions=2, horizon=100)
    assert play(env, Switcher()).late_play.tolist() == [0.5, 0.5]


ALWAYS_WORST = {"schedule": [1.0, 0.0], "k": 2, "horizon": 50}


class Forced(InstBandit):
    def step(self, action):
        return super().step([1, 1])


class Stubborn(Paper):
    note: str = "a subclass may have attributes of its own"

    def act(self):
        return [1, 1]


def test_a_wrapper_or_an_override_is_never_skipped():
    env = gym.make("RankFB-InstBandit-v0", **ALWAYS_WORST)
    patched = paper(env)
    patched.act = lambda: [1, 1]
    wrapped = gym.wrappers.TransformAction(env, lambda action: [1, 1], env.action_space)
    pairs = [(wrapped, paper(env)), (Forced(**ALWAYS_WORST), paper(env))]
    pairs += [(env, Stubborn(env.setting)), (env, patched)]
    assert [play(*pair).regret for pair in pairs] == [50] * 4


def test_a_time_limit_ends_the_curve():
    env = gym.wrappers.TimeLimit(gym.make("RankFB-InstBandit-v0"), 37)
    assert play(env, paper(env)).rounds[-1] == 37


def test_gymnasiums_checking_wrappers_keep_it_compiled():
    env = gym.make("RankFB-InstFull-v0", disable_env_checker=False)
    assert play(gym.wrappers.OrderEnforcing(env), paper(env)).compiled


def test_a_function_schedule_is_stepped():
    env = gym.make("RankFB-InstFull-v0", schedule=lambda t: [1, t % 2], n_actions=2, horizon=10)
    result = play(env, rankfb_agents.make("uniform", env.setting))
    assert (result.compiled, result.regret) == (False, 2.5)


@pytest.mark.parametrize(
    "setting", [Setting(n_actions=3), Setting(n_actions=50), Setting(k=9), Setting(bandit=False)]
)
def test_an_agent_for_another_setting_is_refused(setting):
    with pytest.raises(InputError, match="built for"):
        play(gym.make("RankFB-InstBandit-v0"), rankfb_agents.make("paper", setting, 0))


@pytest.mark.parametrize("agent", ["paper", Paper, None])
def test_what_is_no_agent_is_refused(agent):
    with pytest.raises(InputError, match="act"):
        play(gym.make("RankFB-InstBandit-v0"), agent)


def test_a_foreign_environment_is_refused():
    with pytest.raises(InputError, match="RankFB environment"):
        play(gym.make("CartPole-v1"), rankfb_agents.make("uniform", Setting()))


def test_progress_can_stop_an_endless_run():
    def stop(rounds):
        if rounds > 100_000:
            raise KeyboardInterrupt

    env = gym.make("RankFB-InstBandit-v0", horizon=10**12)
    with pytest.raises(KeyboardInterrupt):
        play(env, paper(env), progress=stop)
    assert env.episode.seat.ledger.t < 10**7


def test_a_wrapper_does_not_hide_an_agent_that_does_not_fit():
    env = gym.wrappers.TimeLimit(gym.make("RankFB-InstBandit-v0"), 5)
    with pytest.raises(InputError, match="built for"):
        play(env, rankfb_agents.make("uniform", Setting(n_actions=3), 0))


def test_a_wrapper_that_repeats_actions_gives_each_round_once():
    class Twice(gym.Wrapper):
        def step(self, action):
            return (self.env.step(action), self.env.step(action))[1]

    env = Twice(gym.make("RankFB-InstBandit-v0", horizon=8))
    assert play(env, paper(env)).rounds.tolist() == [2, 4, 6, 8]


def test_what_is_in_play_cannot_be_played_again_until_it_is_done():
    env, other = (gym.make("RankFB-InstBandit-v0", horizon=5) for _ in range(2))
    agent = paper(env)
    for pair in [(env, paper(env)), (other, agent)]:
        with pytest.raises(InputError, match="already in play"):
            play(env, agent, progress=lambda rounds, pair=pair: play(*pair), reuse=True)
    assert play(env, agent, reuse=True).rounds[-1] == 5


@pytest.mark.parametrize("stepped", [False, True])
def test_on_round_sees_every_round_and_can_end_the_episode(stepped):
    env, seen = gym.make("RankFB-InstBandit-v0", horizon=500, reveal=True), {}
    agents = [rankfb_agents.make("paper", env.setting, 0) for _ in range(2)]
    whole = play(env, agents[0])

    def on_round(t, info):
        seen[t] = info["regret"]
        return t < 300

    part = play(env, Stepped(agents[1]) if stepped else agents[1], on_round=on_round)
    assert list(seen) == list(range(1, 301))
    assert (part.compiled, part.rounds[-1], part.regret) == (not stepped, 300, seen[300])
    assert [seen[t] for t in part.rounds] == whole.regret_curve[: len(part.rounds)].tolist()
