"""Seeded shell programs that do nothing but pass arguments to `record`.

They are valid for bash and for zsh, though the two often run them differently. `test -e flagN`,
`more`, `unknown` and $OUTSIDE are what a reader cannot know.
"""

import random
import shlex

NAMES = ["a", "b", "c", "d"]
ARRAYS = ["list", "items"]
TEXTS = ["x", "yy", "z.txt", "p/q.tar.gz", "two words", "", " lead", "a:b", "it's", "[k]", "7"]


class Programs:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.counters = 0

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def name(self):
        return self.pick(*NAMES)

    def literal(self):
        text = self.pick(*TEXTS)
        return self.pick(shlex.quote(text), f'"{text}"')

    def expansion(self):
        name, array = self.name(), self.pick(*ARRAYS)
        return self.pick(
            *[f"${name}", f"${{{name}}}"] * 4,
            *("$1", "$2", "$#", "$@", "$*", "${@:2}", "${1:-none}"),
            *(f"${{{name}:-dflt}}", f"${{{name}-unset}}", f"${{{name}:+alt}}", f"${{#{name}}}"),
            *(f"${{{name}%.*}}", f"${{{name}##*/}}", f"${{{name}#?}}", f"${{{name}%%.*}}"),
            *(f"${{{name}/y/w}}", f"${{{name}//./_}}", f"${{{name}:1:2}}", f"${name}:h"),
            *(f"${{{array}[@]}}", f"${{{array}[*]}}", f"${{{array}[1]}}", f"${{#{array}[@]}}"),
            *(f"${array}", f"${{{name}:=given}}", f"$(echo ${name})", f"`printf %s {name}`"),
            *("$((2 + 3 * 4))", f'$(test -e flag1 && echo yes || echo "${name}")'),
            lambda: self.pick("$OUTSIDE", "$(unknown)", "$HOME", "$PWD"),
        )

    def word(self):
        return self.pick(
            self.literal,
            self.expansion,
            lambda: f'"{self.expansion()}"',
            lambda: f'"{self.expansion()}"',
            lambda: f'pre"{self.expansion()}"/post',
            lambda: f"{self.literal()}{self.expansion()}",
            lambda: self.pick("n{1,2}", "{1..3}", r"a\ b", "$'t\\tb'", "~/in", "'~'", "'*'"),
        )

    def words(self, most=3):
        return " ".join(self.word() for _ in range(self.random.randint(1, most)))

    def value(self):
        return self.pick(self.literal, self.literal, lambda: f'"{self.expansion()}"')

    def condition(self):
        name = self.name()
        return self.pick(
            *[lambda: f"test -e flag{self.random.randrange(3)}"] * 4,
            *("true", "false", f'[ -n "${name}" ]', f'[ -z "${name}" ]', f'[ "${name}" = x ]'),
            *(f'[[ "${name}" == *.* ]]', "[ $# -gt 1 ]", f'! [ "${name}" != yy ]', "(( $# % 2 ))"),
        )

    def record(self):
        return f"record {self.words()}"

    def simple(self, in_function):
        name, array = self.name(), self.pick(*ARRAYS)
        return self.pick(
            *[self.record] * 8,
            *[lambda: f"{name}={self.value()}"] * 4,
            lambda: f"{name}+={self.value()}",
            lambda: f"export {name}={self.value()}",
            lambda: f"{'local' if in_function else 'typeset'} {name}={self.value()}",
            lambda: f"{array}=({self.words()})",
            lambda: f"{array}+=({self.word()})",
            lambda: f"set -- {self.words(4)}",
            lambda: f"{name}={self.value()} {self.record()}",
            lambda: f"echo {self.literal()} | read -r {name}",
            lambda: f"read -r {name} {self.name()} <<< {self.value()}",
            lambda: f"eval {shlex.quote(self.record())}",
            *(f"export {name}", f"unset {name}", "shift", "shift 2", "cd sub", "cd missing"),
            *[lambda: self.call(name)] * 3,
        )

    def call(self, name):
        if not self.functions:
            return self.record()
        return f"{self.pick('', '', f'{name}=tmp ')}{self.pick(*self.functions)} {self.words()}"

    def block(self, depth, in_function, *, jumps=()):
        count = self.random.randint(1, 3)
        lines = [self.statement(depth - 1, in_function) for _ in range(count)]
        jumps = [*jumps, "return"] if in_function else jumps
        if jumps and self.random.random() < 0.3:
            lines.insert(1, f"{self.condition()} && {self.pick(*jumps)}")
        return self.pick("; ", "\n").join(lines)

    def statement(self, depth, in_function=False):
        if depth <= 0 or self.random.random() < 0.55:
            return self.simple(in_function)

        def body(*jumps):
            return self.block(depth, in_function, jumps=jumps)

        def simple():
            return self.simple(in_function)

        name = self.name()
        return self.pick(
            lambda: f"if {self.condition()}; then {body()}; fi",
            lambda: f"if {self.condition()}; then {body()}; else {body()}; fi",
            lambda: f"if {self.condition()}; then :; elif {self.condition()}; then {body()}; fi",
            lambda: f"{self.condition()} && {simple()}",
            lambda: f"{self.condition()} && {simple()} || {simple()}",
            lambda: f'case "${name}" in x|yy) {body()};; *.*) {body()};; *) {simple()};; esac',
            lambda: f"for {name} in {self.words()}; do {body('break', 'continue')}; done",
            lambda: f"while more; do {body('break', 'continue')}; done",
            lambda: f"while [ $# -gt 0 ]; do {self.record()}; shift; done",
            lambda: f"printf '%s\\n' {self.literal()} v | while read -r {name}; do {body()}; done",
            lambda: self.counted(body("break")),
            lambda: f"( {body('exit')} )",
            lambda: f"{{ {body()}; }}",
            lambda: self.child(depth),
        )

    def counted(self, body):
        self.counters += 1
        i = f"i{self.counters}"
        return f"for (({i} = 0; {i} < 2; {i}++)); do record ${i}; {body}; done"

    def child(self, depth):
        start = self.pick("", "", f"{self.name()}=given ", f"env {self.name()}=given ")
        functions, self.functions = self.functions, []
        code = self.block(depth, False)
        self.functions = functions
        return f"{start}{self.pick('bash', 'zsh')} -c {shlex.quote(code)} name {self.words()}"

    def program(self):
        lines = [f"{name}={self.literal()}" for name in NAMES]
        lines += [f"{array}=({self.literal()} {self.literal()})" for array in ARRAYS]
        lines.append(f"set -- {self.literal()} {self.literal()}")
        for number in range(self.random.randint(0, 2)):
            lines.append(f"f{number}() {{ {self.block(2, True)}; }}")
            self.functions.append(f"f{number}")
        lines += [self.statement(2) for _ in range(self.random.randint(3, 7))]
        return "\n".join([*lines, self.record()])
