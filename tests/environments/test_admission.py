"""`play` refuses an agent that was built for another problem, or has already played."""

import dataclasses

import pytest

import rankfb_agents
from rankfb_envs import InputError, play, registry
from support import COPIERS, Stepped, agents_for


@pytest.fixture
def env():
    return registry.make("RankFB-InstBandit-v0", horizon=20)


@pytest.mark.parametrize("reuse", [False, True])
def test_an_agent_for_other_losses_is_refused(reuse):
    cheap, dear = (
        registry.make("RankFB-PartialMonitoring-v0", game={"name": "label-efficient", "cost": cost})
        for cost in (0.25, 1)
    )
    with pytest.raises(InputError, match="built for another game"):
        play(dear, rankfb_agents.make("uniform", cheap.setting), reuse=reuse)


@pytest.mark.parametrize("change", [{"feedback": "average"}, {"n_players": 2}])
def test_an_agent_for_other_rules_is_refused(env, change):
    agent = rankfb_agents.make("uniform", dataclasses.replace(env.setting, **change))
    with pytest.raises(InputError, match=f"built for {next(iter(change))}="):
        play(env, agent, reuse=True)


@pytest.mark.parametrize("change", [{"horizon": 5}, {"tau": 2}])
def test_another_horizon_or_temperature_has_to_be_meant(env, change):
    agent = rankfb_agents.make("uniform", dataclasses.replace(env.setting, **change))
    with pytest.raises(InputError, match=r"built for .*reuse=True"):
        play(env, agent)
    assert play(env, agent, reuse=True).rounds[-1] == 20


@pytest.mark.parametrize("dress", [lambda agent: agent, Stepped])
def test_a_used_agent_has_to_be_meant(env, dress):
    agent = dress(rankfb_agents.make("uniform", env.setting))
    play(env, agent)
    with pytest.raises(InputError, match="already played"):
        play(env, agent)
    assert play(env, agent, reuse=True).rounds[-1] == 20


@pytest.mark.parametrize("copier", COPIERS.values())
def test_an_agent_that_observed_by_hand_is_used_and_so_is_its_copy(env, copier):
    agent = rankfb_agents.make("uniform", env.setting)
    agent.observe(agent.act())
    with pytest.raises(InputError, match="already played"):
        play(env, copier(agent))


def test_a_refusal_uses_no_agent_up():
    game = registry.make("RankFB-GameInstFull-v0", horizon=5)
    used, fresh = agents_for(game, "uniform"), agents_for(game, "uniform")
    play(game, used)
    with pytest.raises(InputError, match="already played"):
        play(game, fresh | {"player_1": used["player_1"]})
    with pytest.raises(InputError, match="seed"):
        play(game, fresh, seed=-1)
    assert play(game, fresh).rounds[-1] == 5


@pytest.mark.parametrize("name", ["progress", "on_round"])
def test_a_callback_must_be_a_function_that_leaves_the_rounds_alone(env, name):
    agent, resets = rankfb_agents.make("uniform", env.setting, 0), iter([env.reset])
    with pytest.raises(InputError, match=f"{name} must be a function"):
        play(env, agent, **{name: True})
    with pytest.raises(InputError, match="a callback reset or stepped"):
        play(env, agent, **{name: lambda *_: next(resets)()})
