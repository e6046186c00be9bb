"""Random jobs for each host."""

import random

RECIPES = [
    f"{kind}_finetune_{scale}" for kind in ("full", "lora") for scale in ("single_device", "distributed")
]


def schedule(draw):
    numbers = {"wait": (0, 3), "warmup": (0, 2), "active": (1, 3), "repeat": (0, 2)}
    return {name: draw.randint(*bounds) for name, bounds in numbers.items()}


def faults(draw):
    return {"raise_at": f"train:{draw.randint(0, 12)}"} if draw.random() < 0.15 else {}


def torchtitan(draw):
    plan = schedule(draw)
    keys = {
        "steps": draw.randint(1, 24),
        "profile_freq": plan["wait"] + plan["warmup"] + plan["active"],
        "profiler_warmup": plan["warmup"],
        "profiler_active": plan["active"],
    }
    scenario = {
        "torchtitan": keys,
        "resume_step": draw.choice([0, draw.randint(1, 12)]),
        "faults": faults(draw),
    }
    if plan["repeat"]:
        keys.update(profiler_repeat=plan["repeat"], profiler_skip_first=draw.randint(0, 3))
        scenario["stack"] = {"torchtitan": "main"}
    return scenario


def torchtune(draw):
    keys = dict(
        zip(
            ["wait_steps", "warmup_steps", "active_steps", "num_cycles"], schedule(draw).values(), strict=True
        )
    )
    keys.update(
        recipe=draw.choice(RECIPES), epochs=draw.randint(1, 3), gradient_accumulation_steps=draw.randint(1, 3)
    )
    if draw.random() < 0.3:
        keys["max_steps_per_epoch"] = draw.randint(1, 4)
    data = {"train": draw.randint(3, 10)}
    return {
        "stack": {"torchtune": draw.choice(["0.6.1", "main"])},
        "torchtune": keys,
        "data": data,
        "resume_epoch": draw.choice([0, 0, 1]),
        "faults": faults(draw),
    }


def megatron(draw):
    start = draw.randint(0, 8)
    keys = {"train_iters": draw.randint(4, 22), "profile_step_start": start}
    keys["profile_step_end"] = start + draw.randint(0, 4)
    return {"megatron": keys, "resume_step": draw.choice([0, draw.randint(1, 10)])}


def accelerate(draw):
    profiler = {"schedule": schedule(draw)} if draw.random() < 0.9 else {}
    keys = {"blocks": draw.choice([1, 1, 2])}
    if draw.random() < 0.3:
        profiler["handler"] = "tensorboard"
    if "handler" not in profiler or draw.random() < 0.4:
        keys["output_trace_dir"] = "traces"
    loop = {"steps": draw.randint(1, 14), "step_every": draw.choice([1, 1, 2])}
    return {"profiler": profiler, "accelerate": keys, "loop": loop, "faults": faults(draw)}


def lightning(draw):
    accumulation, epochs = draw.randint(1, 3), draw.randint(2, 3)
    data = {"train": draw.randint(2 * accumulation, 9), "val": draw.choice([0, 2, 5])}
    updates = -(-data["train"] // accumulation)
    trainer = {"max_epochs": epochs, "accumulate_grad_batches": accumulation}
    if draw.random() < 0.4:
        trainer["max_steps"] = updates * epochs - draw.randint(0, 1)
    hook = draw.choice(["on_train_batch_end"] * 3 + ["on_validation_end", "on_train_epoch_end"])
    resume = {"resume_step": draw.randint(1, updates * epochs - 1)}
    if hook == "on_validation_end" or draw.random() < 0.4:
        trainer["val_check_interval"] = 2 * accumulation
    if hook == "on_validation_end":
        data["val"] = 3
        resume = {
            "resume_step": updates * draw.randint(0, epochs - 2)
            + 2 * draw.randint(1, data["train"] // accumulation // 2)
        }
    elif draw.random() < 0.3:
        trainer["check_val_every_n_epoch"] = 2 if "val_check_interval" not in trainer else None
    if hook == "on_train_epoch_end":
        resume = {"resume_epoch": draw.randint(1, epochs - 1)}
    plan = {**schedule(draw), "wait": draw.randint(0, 6), "warmup": 1, "repeat": 1}
    description = f"Resumes from the file that ModelCheckpoint saved in {hook}"
    return {
        "description": description,
        "profiler": {"schedule": plan},
        "trainer": trainer,
        "data": data,
        **resume,
    }


def scenarios(seed, count):
    draw = random.Random(seed)
    hosts = (torchtitan, torchtune, megatron, accelerate, lightning)
    return [{"host": host.__name__, **host(draw)} for host in hosts for _ in range(count)]
