#!/bin/bash
PROFILE_ARGS="--profile --use-pytorch-profiler --profile-step-start 10 --profile-step-end 12"

torchrun --nproc-per-node 8 pretrain_gpt.py \
    --micro-batch-size 4 --global-batch-size 256 --train-iters 1000 \
    --save checkpoints --save-interval 100 --tensorboard-dir logs/tensorboard \
    $PROFILE_ARGS
