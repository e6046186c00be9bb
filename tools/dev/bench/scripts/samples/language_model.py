"""Train a small character-level transformer, with an optional profile of a few steps."""

import argparse
import contextlib
import json
import logging
import math
import os
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn
from torch.profiler import ProfilerActivity, profile, record_function, schedule

log = logging.getLogger("language_model")


@dataclass
class ModelConfig:
    vocabulary: int = 128
    context: int = 16
    width: int = 32
    heads: int = 4
    layers: int = 2
    dropout: float = 0.1


@dataclass
class ProfileConfig:
    enabled: bool = False
    wait: int = 5
    warmup: int = 2
    active: int = 3
    repeat: int = 2
    folder: str = "traces"

    def schedule(self):
        return schedule(wait=self.wait, warmup=self.warmup, active=self.active, repeat=self.repeat)


class Attention(nn.Module):
    def __init__(self, config):
        super().__init__()
        assert config.width % config.heads == 0
        self.heads = config.heads
        self.dropout = config.dropout
        self.project_in = nn.Linear(config.width, 3 * config.width)
        self.project_out = nn.Linear(config.width, config.width)

    def split_heads(self, x):
        batch, length, width = x.shape
        return x.view(batch, length, self.heads, width // self.heads).transpose(1, 2)

    def forward(self, x):
        query, key, value = (self.split_heads(part) for part in self.project_in(x).chunk(3, dim=-1))
        dropout = self.dropout if self.training else 0.0
        mixed = F.scaled_dot_product_attention(query, key, value, dropout_p=dropout, is_causal=True)
        return self.project_out(mixed.transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.widen = nn.Linear(config.width, 4 * config.width)
        self.narrow = nn.Linear(4 * config.width, config.width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x):
        return self.dropout(self.narrow(F.gelu(self.widen(x))))


class Block(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.before_attention = nn.LayerNorm(config.width)
        self.attention = Attention(config)
        self.before_feed_forward = nn.LayerNorm(config.width)
        self.feed_forward = FeedForward(config)

    def forward(self, x):
        x = x + self.attention(self.before_attention(x))
        return x + self.feed_forward(self.before_feed_forward(x))


class LanguageModel(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.config = config
        self.tokens = nn.Embedding(config.vocabulary, config.width)
        self.positions = nn.Embedding(config.context, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, config.vocabulary, bias=False)
        self.head.weight = self.tokens.weight
        self.apply(self.initialise)

    @staticmethod
    def initialise(module):
        if isinstance(module, (nn.Linear, nn.Embedding)):
            nn.init.normal_(module.weight, std=0.02)
        if isinstance(module, nn.Linear) and module.bias is not None:
            nn.init.zeros_(module.bias)

    def forward(self, tokens, targets):
        positions = torch.arange(tokens.size(1), device=tokens.device)
        x = self.tokens(tokens) + self.positions(positions)
        for block in self.blocks:
            x = block(x)
        logits = self.head(self.norm(x))
        return F.cross_entropy(logits.flatten(0, 1), targets.flatten())


class Corpus:
    def __init__(self, path, context, device):
        text = Path(path).read_text()
        tokens = torch.tensor([ord(letter) % 128 for letter in text])
        split = int(0.9 * len(tokens))
        self.parts = {"train": tokens[:split], "val": tokens[split:]}
        self.context = context
        self.device = device

    def batch(self, part, size):
        tokens = self.parts[part]
        starts = torch.randint(len(tokens) - self.context - 1, (size,))
        rows = tokens[starts[:, None] + torch.arange(self.context + 1)].to(self.device)
        return rows[:, :-1], rows[:, 1:]


class Meter:
    def __init__(self):
        self.reset()

    def reset(self):
        self.total = 0.0
        self.count = 0
        self.began = time.perf_counter()

    def add(self, value):
        self.total += value
        self.count += 1

    def summary(self):
        seconds = time.perf_counter() - self.began
        return f"loss {self.total / max(self.count, 1):.4f}, {self.count / seconds:.1f} batches a second"


def learning_rate(step, args):
    if step < args.warmup_steps:
        return args.lr * (step + 1) / args.warmup_steps
    progress = (step - args.warmup_steps) / max(1, args.max_steps - args.warmup_steps)
    return args.min_lr + 0.5 * (args.lr - args.min_lr) * (1 + math.cos(math.pi * progress))


def make_optimizer(model, args):
    matrices = [weight for weight in model.parameters() if weight.dim() >= 2]
    vectors = [weight for weight in model.parameters() if weight.dim() < 2]
    groups = [
        {"params": matrices, "weight_decay": args.weight_decay},
        {"params": vectors, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=args.lr, betas=(0.9, 0.95))


@contextlib.contextmanager
def maybe_profile(config):
    if not config.enabled:
        yield None
        return
    os.makedirs(config.folder, exist_ok=True)

    def save(prof):
        path = os.path.join(config.folder, f"step_{prof.step_num}.json")
        prof.export_chrome_trace(path)
        log.info("saved %s", path)

    activities = [ProfilerActivity.CPU]
    if torch.cuda.is_available():
        activities.append(ProfilerActivity.CUDA)
    with profile(
        activities=activities,
        schedule=config.schedule(),
        on_trace_ready=save,
        record_shapes=True,
    ) as prof:
        yield prof


@torch.no_grad()
def evaluate(model, corpus, args):
    model.eval()
    total = 0.0
    for _ in range(args.eval_batches):
        tokens, targets = corpus.batch("val", args.batch_size)
        total += model(tokens, targets).item()
    model.train()
    return total / args.eval_batches


def save_checkpoint(model, optimizer, step, folder):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
    torch.save(state, folder / "best.pt")
    (folder / "config.json").write_text(json.dumps(asdict(model.config)))


def train_step(model, optimizer, corpus, meter, args):
    for _ in range(args.accumulate):
        with record_function("data"):
            tokens, targets = corpus.batch("train", args.batch_size)
        with record_function("forward"):
            loss = model(tokens, targets)
        with record_function("backward"):
            (loss / args.accumulate).backward()
        meter.add(loss.item())
    if args.clip > 0:
        nn.utils.clip_grad_norm_(model.parameters(), args.clip)
    optimizer.step()
    optimizer.zero_grad(set_to_none=True)


def train(model, corpus, profiling, args):
    optimizer = make_optimizer(model, args)
    meter = Meter()
    best = math.inf
    with maybe_profile(profiling) as prof:
        for step in range(args.max_steps):
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(step, args)
            train_step(model, optimizer, corpus, meter, args)
            if prof is not None:
                prof.step()
            if (step + 1) % args.log_every == 0:
                log.info("step %d: %s", step + 1, meter.summary())
                meter.reset()
            if (step + 1) % args.eval_every == 0:
                val_loss = evaluate(model, corpus, args)
                log.info("step %d: validation loss %.4f", step + 1, val_loss)
                if val_loss < best:
                    best = val_loss
                    save_checkpoint(model, optimizer, step, args.out)
    return best


def parse_args():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", default=__file__)
    parser.add_argument("--out", default="checkpoints")
    parser.add_argument("--seed", type=int, default=0)

    model = parser.add_argument_group("model")
    model.add_argument("--width", type=int, default=32)
    model.add_argument("--layers", type=int, default=2)
    model.add_argument("--dropout", type=float, default=0.1)

    training = parser.add_argument_group("training")
    training.add_argument("--max-steps", type=int, default=200)
    training.add_argument("--batch-size", type=int, default=4)
    training.add_argument("--accumulate", type=int, default=2)
    training.add_argument("--lr", type=float, default=3e-3)
    training.add_argument("--min-lr", type=float, default=3e-4)
    training.add_argument("--warmup-steps", type=int, default=20)
    training.add_argument("--weight-decay", type=float, default=0.1)
    training.add_argument("--clip", type=float, default=1.0)
    training.add_argument("--log-every", type=int, default=10)
    training.add_argument("--eval-every", type=int, default=100)
    training.add_argument("--eval-batches", type=int, default=5)

    profiling = parser.add_argument_group("profiling")
    profiling.add_argument("--profile", action="store_true")
    profiling.add_argument("--profile-wait", type=int, default=5)
    profiling.add_argument("--profile-active", type=int, default=3)
    return parser.parse_args()


def main():
    args = parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(args.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"

    config = ModelConfig(width=args.width, layers=args.layers, dropout=args.dropout)
    profiling = ProfileConfig(
        enabled=args.profile,
        wait=args.profile_wait,
        active=args.profile_active,
    )
    corpus = Corpus(args.text, config.context, device)
    model = LanguageModel(config).to(device)
    log.info("%d parameters", sum(weight.numel() for weight in model.parameters()))

    best = train(model, corpus, profiling, args)
    log.info("best validation loss: %.4f", best)


if __name__ == "__main__":
    main()
