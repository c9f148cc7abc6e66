"""Train PPO on rankings alone, save it, and measure its regret on instances that it never met.

python train_ppo.py RankFB-InstBandit-v0 --out model.zip
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO

import rankfb_agents
import rankfb_envs
from rankfb_envs.sb3 import NativeVecEnv, saved_agent

COPIES = 128
HORIZON = 200
UNSEEN_SEEDS = range(10**6, 10**6 + 200)  # training's copy i has the seed `seed + i`


def make_model(envs, **options):
    """PPO, tuned for the dense reward."""
    proposes = isinstance(envs.action_space, gym.spaces.MultiDiscrete)
    return PPO(
        "MlpPolicy",
        envs,
        batch_size=512,
        n_epochs=4,
        learning_rate=lambda left: 3e-3 * left,
        gamma=0.9,
        gae_lambda=0.5,
        # Without this, a policy soon proposes one action K times, and so sees no comparison.
        ent_coef=0.15 if proposes else 0.0,
        policy_kwargs={"log_std_init": -1.0},
        device="cpu",
        **options,
    )


def train(env_id, steps, seed=0, **options):
    """The model after `steps` rounds, summed over the copies."""
    envs = NativeVecEnv(env_id, COPIES, **options)
    return make_model(envs, n_steps=32, seed=seed).learn(steps)


def regrets(env, build, seeds=UNSEEN_SEEDS):
    """Each seed's regret for an agent from `build(setting, seed)`: dynamic, given contexts."""
    setting = env.unwrapped.setting
    results = [rankfb_envs.play(env, build(setting, seed), seed) for seed in seeds]
    return np.array([own.dynamic_regret if setting.n_features else own.regret for own in results])


def uniform(setting, seed):
    return rankfb_agents.make("uniform", setting, seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("env_id")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="model.zip")
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    started = time.process_time()
    model = train(arguments.env_id, arguments.steps, arguments.seed, horizon=HORIZON)
    print(f"Trained for {time.process_time() - started:.0f} s of CPU time")
    model.save(arguments.out)

    for horizon in (HORIZON, 10_000):
        env = gym.make(arguments.env_id, horizon=horizon)
        for name, build in [("PPO", saved_agent(arguments.out)), ("uniform", uniform)]:
            found = regrets(env, build)
            margin = 1.96 * found.std(ddof=1) / np.sqrt(len(found))
            print(f"T = {horizon:,}, {name}: regret {found.mean():,.1f} ± {margin:.1f}")


if __name__ == "__main__":
    main()
