"""Random jobs of every host that the first release had, valid or not, in that release's keys."""

import random

STACKS = [("2.14.1", "2.6.6")] * 4 + [("2.5.1", "2.6.6"), ("1.11.0", "1.6.3")]
TORCH_RELEASES = ["1.8.1", "1.9.0", "1.12.1", "2.0.1", "2.4.0", "2.6.0", "2.13.0"]
RELEASES = {
    "lightning": ["1.2.0", "1.5.0", "1.6.5", "1.9.0", "2.0.0", "2.1.0", "2.5.0", "2.5.2", "2.7.0"],
    "torchtitan": ["0.1.0", "0.2.0", "0.2.1", "0.4.0", "main", "main"],
    "torchtune": ["0.3.1", "0.4.0", "0.7.0", "main"],
    "megatron": ["0.16.1", "0.18.0", "main"],
    "accelerate": ["1.0.0", "2.0.0"],
}
RECIPES = [
    "full_finetune_single_device",
    "full_finetune_distributed",
    "lora_finetune_single_device",
    "lora_finetune_distributed",
    "qat_distributed",
    "knowledge_distillation_single_device",
    "lora_dpo_distributed",
    "ppo_full_finetune_single_device",
]
ACTIONS = ["NONE", "WARMUP", "RECORD", "RECORD_AND_SAVE"]
READS = ["key_averages", "export_chrome_trace"]
FAULTS = ["raise", "fail_handler", "fail_prepare", "fail_start", "fail_stop", "device_gives_up"]


class Sampler(random.Random):
    def some(self, chance, **choices):
        """Each key with that chance, and then one of its values."""
        return {key: self.choice(values) for key, values in choices.items() if self.random() < chance}

    def schedule(self):
        kind = self.randrange(20)
        if kind < 2:
            return self.choice(["default", "none"])
        if kind < 4:
            return {"actions": self.choices(ACTIONS, k=self.randint(1, 6))}
        if kind < 5:
            return {"not_callable": self.choice(["name", "function", "wrapper", "map"])}
        numbers = self.some(1, wait=range(6), warmup=range(4), active=[0] + [1, 2, 3, 4] * 6)
        return (
            numbers
            | self.some(0.5, repeat=range(4))
            | self.some(0.15, skip_first=range(6), skip_first_wait=[1])
        )

    def profiler(self):
        arguments = [
            ["record_shapes"],
            {"active": 3},
            {"export_to_chrome": False},
            ["emit_nvtx"],
            ["use_gzip"],
        ]
        return (
            self.some(0.85, schedule=[self.schedule()])
            | self.some(0.6, handler=["tensorboard"] * 4 + ["fixed_path", "uncalled", "none"])
            | self.some(
                0.08, acc_events=[True], extra_arguments=arguments, dirpath=["logs"], filename=["run"]
            )
        )

    def loop(self):
        loop = self.some(0.97, steps=range(40)) | self.some(
            0.2,
            step_call=["before", "never"],
            step_every=[2, 3],
            resume_step=range(12),
            then=[self.choices([*READS, *READS, "step", "stop"], k=self.randint(1, 2))],
        )
        return {
            "profiler": self.profiler(),
            "loop": loop,
            "faults": self.some(0.1, stop_at=["train:3", "train:9"]),
        }

    def accelerate(self):
        return self.loop() | {"accelerate": self.some(0.5, output_trace_dir=["traces"], blocks=[2, 3])}

    def script(self):
        calls = []
        for _ in range(self.randint(1, 2)):
            calls += [
                "start",
                *["batch", "step"] * self.randrange(9),
                "stop",
                *self.choices(READS, k=self.randrange(2)),
            ]
        for _ in range(self.randrange(3)):
            if self.random() < 0.5 and calls:
                del calls[self.randrange(len(calls))]
            else:
                stray = self.choice(
                    ["start", "batch", "step", "stop", "phase_val", *READS, self.choice(FAULTS)]
                )
                calls.insert(self.randint(0, len(calls)), stray)
        return {"profiler": self.profiler(), "script": calls}

    def lightning(self):
        limits = [0, 2, 6, 0.5, 1.0, -1]
        trainer = self.some(0.95, max_epochs=[1, 1, 2, 3]) | self.some(
            0.12,
            max_steps=range(1, 20),
            num_sanity_val_steps=range(-1, 4),
            limit_train_batches=limits,
            limit_val_batches=limits,
            limit_test_batches=limits,
            val_check_interval=[2, 5, 0.5],
            check_val_every_n_epoch=[2, None],
            accumulate_grad_batches=[2, 4, 8],
            fast_dev_run=[True, 6],
        )
        lengths = [1, 3, 5, 8, 12, 20, [4, 7], "unknown"]
        calls = self.choices(["fit", "validate", "test", "predict"], k=self.randint(1, 3))
        return {
            "profiler": self.profiler()
            | self.some(0.05, kind=["simple", "advanced"], record_module_names=[False]),
            "trainer": trainer,
            "data": {"train": self.choice([*lengths, 30, 120])}
            | self.some(0.7, val=lengths, test=lengths, predict=lengths)
            | self.some(0.1, train_unsized=[True]),
            "faults": self.some(0.1, stop_at=["train:4", "val:2"]),
            **self.some(0.3, calls=[calls]),
            **self.some(0.06, callbacks=[["swa"]], model=[{"compiled": True}]),
            **self.choice([{}] * 6 + [{"resume_epoch": 1}, {"resume_step": self.randint(1, 9)}]),
        }

    def side_work(self):
        override = self.choice(
            [{"schedule": {"active": 2}}, {"schedule": self.schedule()}, {"handler": "fixed_path"}]
        )
        return self.some(0.2, validate_every=[3, 5, 10], checkpoint_every=[4, 10]) | self.some(
            0.1, profiler=[override]
        )

    def torchtitan(self):
        keys = self.some(0.95, steps=[*range(45), 200]) | self.some(
            0.1, dump_folder=["out"], save_traces_folder=["t"]
        )
        keys |= self.some(
            0.4, profile_freq=range(3, 12), profiler_warmup=range(4), profiler_active=range(1, 4)
        )
        keys |= self.some(
            0.1, profiler_repeat=range(3), profiler_skip_first=range(5), profiler_skip_first_wait=[1]
        )
        return {"torchtitan": keys, **self.side_work(), **self.some(0.4, resume_step=range(25))}

    def torchtune(self):
        keys = self.some(0.9, recipe=RECIPES, epochs=[1, 2, 3])
        keys |= self.some(
            0.5, wait_steps=range(6), warmup_steps=range(4), active_steps=range(1, 4), num_cycles=range(3)
        )
        keys |= self.some(
            0.3, gradient_accumulation_steps=[2, 4], max_steps_per_epoch=range(1, 12), output_dir=["o"]
        )
        data = self.some(0.95, train=[*range(1, 40), "unknown"])
        return {"torchtune": keys, "data": data, **self.side_work(), **self.some(0.2, resume_epoch=[1, 2])}

    def megatron(self):
        start = self.randrange(14)
        keys = self.some(0.95, train_iters=range(40))
        keys |= self.choice(
            [{}, {"profile_step_start": start, "profile_step_end": start + self.randrange(5)}]
        )
        keys |= self.some(
            0.15, exit_interval=range(20), profile_ranks=[[0], [1, 9], [9]], tensorboard_dir=["tb"]
        )
        return {"megatron": keys, **self.side_work(), **self.some(0.4, resume_step=range(15))}

    def job(self):
        hosts = [
            "loop",
            "script",
            "lightning",
            "lightning",
            "torchtitan",
            "torchtune",
            "megatron",
            "accelerate",
        ]
        host = self.choice(hosts)
        torch, lightning = self.choice(STACKS)
        stack = {"torch": torch, "lightning": lightning} | self.some(0.1, torch=TORCH_RELEASES)
        if host in RELEASES:
            stack |= self.some(0.3, **{host: RELEASES[host]})
        job = {"host": host, "stack": stack, **getattr(self, host)(), **self.some(0.2, ranks=[1, 2, 8])}
        job["profiler"] = (
            job.get("profiler", {}) | self.some(0.15, policy=["safe"]) | self.some(0.03, enabled=[False])
        )
        batches = [f"{phase}:{index}" for phase in ["train", "train", "val"] for index in range(12)]
        job["faults"] = job.get("faults", {}) | self.some(
            0.03, **{f"{fault}_at": batches for fault in FAULTS}
        )
        if self.random() < 0.1:
            other = getattr(self, self.choice(hosts))()
            job = self.some(0.7, **{key: [value] for key, value in other.items()}) | job
        return job


def sample_jobs(seed, count):
    sampler = Sampler(seed)
    return [sampler.job() for _ in range(count)]
