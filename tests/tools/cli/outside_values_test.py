"""A value that is unknown, null or text gives no pass that the real job would not earn."""

import json
import unittest

from trees import PROFSIM, Tree

MEGATRON = "torchrun --nproc_per_node 8 pretrain_gpt.py --train-iters 100 --tensorboard-dir tb "
PROFILED = MEGATRON + "--profile --use-pytorch-profiler --profile-step-start 5 --profile-step-end 7 "
TITAN = "torchrun $LAUNCH_ARGS -m torchtitan.train --training.steps 10 "
VLLM = """vllm serve $MODEL --profiler-config '{"profiler": "torch", "torch_profiler_dir": "t"}' """


class Variables(Tree):
    def check(self, launch, *words):
        self.write({"a.sh": f"#!/bin/bash\n{launch}\n"})
        run = self.command(
            PROFSIM,
            "check",
            "a.sh",
            "--format",
            "json",
            "--set",
            "data.train=9" if "vllm" in launch else "ranks=1",
            *words,
        )
        return run.returncode, json.loads(run.stdout)

    def test_one_that_may_hold_the_profilers_flags_cannot_be_told(self):
        for launch in (
            MEGATRON + "--bf16 $PROFILE_FLAG",
            MEGATRON + "--bf16 $X",
            MEGATRON + "--sequence-parallel $X",
            MEGATRON + "--load $CKPT $PROFILE_FLAG",
            MEGATRON + "--load $CKPT $X",
            MEGATRON + "--$MODE",
            MEGATRON + "--swiglu `cat flags`",
            MEGATRON + "--profile --use-pytorch-profiler --bf16 $WINDOW",
            PROFILED + "$EXTRA_ARGS",
            PROFILED + "--swiglu $PROFILE_WINDOW",
            TITAN + "--training.compile $PROFILE_FLAG",
            TITAN + "--profiling.enable_profiling $MORE",
            "vllm serve m --enforce-eager $X",
            VLLM + "--enforce-eager $X",
        ):
            self.assertEqual(self.check(launch)[0], 3, launch)

    def test_one_that_is_a_flags_value_or_the_launchers_is_no_question(self):
        for launch in (
            MEGATRON + "--load $CKPT --data-path $DATA --kv-channels $KV_CHANNELS",
            PROFILED + "--save $PROFILE_DIR --swiglu --init-method-std $SIGMA",
            PROFILED + '"$@"',
            TITAN + "--profiling.enable_profiling",
            VLLM + "--port $PORT",
        ):
            self.assertEqual(self.check(launch)[0], 0, launch)

    def test_the_user_can_vouch_for_one(self):
        status, result = self.check(PROFILED + "$EXTRA_ARGS", "--set", "profiler.enabled=true")
        self.assertEqual((status, result["trace_count"]), (0, 1))

    def test_a_default_of_the_scripts_own_is_named(self):
        self.assertIn("$PROFILE_ARGS", " ".join(self.check(MEGATRON + "${PROFILE_ARGS:-}")[1]["notes"]))


class Nulls(Tree):
    """Each outcome is that of torch 2.14.1 and Lightning 2.6.6."""

    def check(self, numbers="repeat: 1", profiler="", trainer=""):
        self.write(
            {
                "a.yaml": f"trainer:\n  _target_: lightning.pytorch.Trainer\n  max_epochs: 1\n  {trainer}\n"
                "  profiler:\n"
                f"    _target_: lightning.pytorch.profilers.PyTorchProfiler\n    {profiler}\n"
                f"    schedule: {{_target_: torch.profiler.schedule, wait: 2, warmup: 1, active: 3, "
                f"{numbers}}}\n"
            }
        )
        lengths = ("--set", "data.train=20", "--set", "data.val=0")
        result = json.loads(self.command(PROFSIM, "check", "a.yaml", "--format", "json", *lengths).stdout)
        return result["error"] or [trace["batches"] for trace in result["traces"]]

    def test_what_python_cannot_compare_fails(self):
        for numbers in ("repeat: null", "repeat: ~", "skip_first: null", "repeat: '1'"):
            self.assertEqual(self.check(numbers), "invalid-schedule", numbers)
        for option in ("max_steps", "accumulate_grad_batches", "overfit_batches"):
            self.assertEqual(self.check(trainer=f"{option}: null"), "invalid-trainer", option)

    def test_other_nulls_mean_what_they_do_in_python(self):
        self.assertEqual(self.check(trainer="limit_train_batches: null"), [["train:3-5"]])
        self.assertEqual(self.check(profiler="export_to_chrome: null"), [])
        self.assertEqual(self.check("repeat: 1, skip_first: 4, skip_first_wait: null"), [["train:5-7"]])


if __name__ == "__main__":
    unittest.main()
