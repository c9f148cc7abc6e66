import gymnasium as gym
import numpy as np
import pytest

from rankfb_envs import registry, schedules
from support import COPIERS


def after_one_round(mode, utilities, reveal=False, names=("tea", "coffee")):
    schedule = schedules.Replay(utilities, names)
    options = {"schedule": schedule, "tau": 0, "horizon": 9, "reveal": reveal}
    env = gym.make("RankFB-InstFull-v0", render_mode=mode, **options)
    env.reset(seed=0)
    env.step([0.25, 0.75])
    return env.render()


def test_text_shows_the_ranking_and_the_play():
    assert after_one_round("ansi", [0.5, 0.1], reveal=True).splitlines() == [
        "round 1 of 9, regret 0.30",
        "ranking: tea > coffee",
        "  tea    |#####               |  25%  utility +0.500",
        "  coffee |###############     |  75%  utility +0.100",
    ]


@pytest.mark.parametrize("reveal", [False, True])
@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_utilities_show_only_when_revealed(mode, reveal):
    first, second = (after_one_round(mode, own, reveal) for own in ([0.5, 0.1], [90, -7]))
    assert np.array_equal(first, second) != reveal


def test_names_stay_text():
    names = ["\x1b[2J", r"$\nonsense{$"]
    assert "\x1b" not in after_one_round("ansi", [0.5, 0.1], names=names)
    assert after_one_round("rgb_array", [0.5, 0.1], names=names).shape == (384, 640, 3)


def test_human_mode_prints_when_there_is_no_screen(capsys):
    import matplotlib

    matplotlib.use("agg")
    assert after_one_round("human", [0.5, 0.1]) is None
    assert "ranking: tea > coffee" in capsys.readouterr().out


@pytest.mark.parametrize("env_id", registry.IDS)
def test_every_environment_draws_a_picture_and_then_pickles(env_id):
    env = registry.make(env_id, render_mode="rgb_array", reveal=True)
    env.reset(seed=0)
    before = env.render()
    if env_id in registry.GAME_IDS:
        env.step({player: env.action_space(player).sample() for player in env.agents})
    else:
        env.step(env.action_space.sample())
    after = COPIERS["pickle"](env).render()
    assert (after.shape, after.dtype) == (before.shape, np.uint8)
    assert not np.array_equal(before, after)


def test_record_video_writes_every_frame(tmp_path):
    from moviepy import VideoFileClip

    env = gym.make("RankFB-InstBandit-v0", render_mode="rgb_array", horizon=3)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"), disable_logger=True)
    env.reset(seed=0)
    for _ in range(3):
        env.step(env.action_space.sample())
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with VideoFileClip(video) as clip:
        assert (clip.n_frames, clip.size) == (4, [640, 384])


def test_with_contexts_the_regret_shown_is_dynamic():
    options = {"schedule": [[1, 0], [0, 0.5]], "k": 1, "reveal": True, "render_mode": "ansi"}
    env = registry.make("RankFB-Contextual-v0", **options)
    env.reset(seed=0)
    env.step([0])
    env.step([0])
    assert "dynamic regret 0.50" in env.render()
