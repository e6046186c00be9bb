"""Random bash scripts that launch Megatron-LM. MODE comes from the environment, which profsim cannot see."""

NUMBERS = ["START", "SPAN", "ITERS", "EXTRA"]
SWITCHES = "--profile --use-pytorch-profiler"


class ScriptWriter:
    def __init__(self, rng):
        self.rng = rng
        self.files = {}
        self.name_count = 0

    def pick(self, *choices):
        return self.rng.choice(choices)

    def fresh(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def number(self):
        n, name = self.rng.randint(1, 9), self.pick(*NUMBERS)
        return self.pick(
            *[str(n), f'"{n}"', f"'{n}'", f"${name}", f'"${{{name}}}"', f"$(({name} + {n}))"],
            *[f"$(( ${name} * 2 % 7 + 1 ))", f"${{UNSET:-{n}}}", f"${{{name}:-{n}}}", f"$(echo {n})"],
            *[f"`echo ${name}`", f"$(({name} > 4 ? {n} : 3))", "${SIZES[1]}", "${#SIZES[@]}"],
            *["${TAG##*-}", "${#TAG}", f"$((0{self.rng.randint(10, 17)}))", f"$(expr {n} + 1)"],
        )

    def condition(self):
        n, name = self.rng.randint(1, 9), self.pick(*NUMBERS)
        if self.rng.random() < 0.12:
            return self.pick(
                '[ "$MODE" = a ]', '[[ -z "$MODE" ]]', '[ -f "$MODE" ]', "[[ $MODE =~ ^(a|c)$ ]]"
            )
        return self.pick(
            *[f"[ ${name} -gt {n} ]", f'[ "${name}" = {n} ]', f"[[ ${name} -le {n} && -n $TAG ]]"],
            *[f"(( {name} % 2 ))", f"! test ${name} -eq {n}", "[[ $TAG == run-* ]]", '[ -z "$ON" ]'],
            *["true", "false", f'[ ${name} -lt {n} -o "$TAG" = x ]', '[[ $TAG != "run-*" ]]'],
        )

    def block(self, depth):
        return "\n".join(self.statement(depth + 1) for _ in range(self.rng.randint(1, 2)))

    def simple(self):
        name, value, n = self.pick(*NUMBERS), self.number(), self.rng.randint(1, 9)
        return self.pick(
            *[f"{name}={value}", f"export {name}={value}", f"let {name}+={n}", f"(({name} += {n}))"],
            *[f"(({name}++))", f"{name}={n} true", f'eval "{name}={n}"', f": ${{{name}:={n}}}"],
            *[f"declare {name}={value}", 'ON=""', f'ON="{SWITCHES}"', "ON=${ON/--profile /}", "unset MORE"],
            *[f"MORE+=(--train-iters {n}0)", f'MORE=("${{MORE[@]}}" --lr 1e-{n})', f"TAG=run-{n}"],
            *[f'echo "it\'s ${name}" # {name}=0', f"SIZES[1]={n}", f"echo x | {name}={n}", f"{name}+={n}"],
            *[f"read -r {name} <<< {n}", f'ON="$ON --profile-step-start {n}"'],
        )

    def statement(self, depth=0):
        if depth > 2 or self.rng.random() < 0.55:
            return self.simple()
        body, other, name = self.block(depth), self.block(depth), self.pick(*NUMBERS)
        function, counter, file = self.fresh("step"), self.fresh("i"), self.fresh("part") + ".inc"
        self.files[file] = body + "\n"
        subject, items = self.pick(name, "TAG", name, "MODE"), self.pick("1 2", "{1..3}", "$(seq 2)", "")
        guard = self.condition()
        return self.pick(
            f"if {self.condition()}; then\n{body}\nfi",
            f"if {self.condition()}\nthen\n{body}\nelif {self.condition()}; then :\nelse\n{other}\nfi",
            f"{self.condition()} && {{\n{body}\n}}",
            f"{self.condition()} || {{\n{body}\n}}",
            f"case ${subject} in\n1|2|a)\n{body}\n;;\n(run-[1-4]) ;;\n*)\n{other}\nesac",
            f"for {counter} in {items}; do\n{body}\ndone",
            f"for (({counter}=0; {counter}<3; {counter}++)); do\n{guard} && continue\n{body}\ndone",
            f"{counter}=0\nwhile true; do\n(({counter}++ > 1)) && break\n{body}\ndone",
            f"(\n{body}\n)",
            f"{function}() {{\n{body}\n}}" + self.pick("", f"\n{other}\n{function}"),
            f"function {function} {{\nlocal {name}=$1\n{guard} && return\n{body}\n}}\n{function} 3",
            f'source "$(dirname "$0")/{file}"',
            f". ./{file}",
            f"bash {file}",
            f"cat <<'END' >/dev/null\n{body}\ndon't\nEND" if depth == 0 else body,
            f"{counter}=$(\n{body}\necho done)",
        )

    def launch(self):
        flags = "--profile-step-start $START --profile-step-end $((START + SPAN)) --train-iters ${ITERS}0"
        line = f"torchrun --nproc_per_node 2 pretrain_gpt.py {flags} $ON"
        return self.pick(
            f'{line} "${{MORE[@]}}"',
            line.replace(" --", " \\\n  --") + " 2>&1 | cat",
            f'COMMAND="{line}"\n{self.simple()}\n'
            + self.pick("$COMMAND", "eval $COMMAND", 'bash -c "$COMMAND"'),
            f'go() {{ {line} "$@"; }}\n{self.simple()}\ngo ${{MORE[@]}}',
            f"export START SPAN ITERS ON\nbash -ec '{line}'",
            f"exec {line}\n{line} --train-iters 1",
            f"if {self.condition()}; then\n{line}\nelse\n{line} --bf16\nfi",
            f"bash <<END\n{line}\nEND",
        )

    def script(self):
        numbers = "; ".join(f"{name}={self.rng.randint(1, 9)}" for name in NUMBERS)
        head = f'#!/bin/bash\n{numbers}\nON="{SWITCHES}"\nTAG=run-3\nSIZES=(2 4 6)\nMORE=()'
        body = [self.statement() for _ in range(self.rng.randint(1, 6))]
        return "\n".join([head, *body, self.launch(), ""])
