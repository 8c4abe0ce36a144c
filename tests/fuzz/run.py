"""python -m tests.fuzz.run TARGET SECONDS. A finding is saved under .build/fuzz/."""

import sys

import atheris

with atheris.instrument_imports(include=["sigil_hook_cli"]):
    from tests.fuzz.targets import ROOT, TARGETS

    for _, (target, seeds) in TARGETS.items():  # the lazy imports, which need instrumenting too
        for seed in seeds():
            target(seed)

name, seconds = sys.argv[1:]
target, seeds = TARGETS[name]
corpus = ROOT / ".build/fuzz" / name
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    (corpus / f"seed-{number}").write_bytes(seed)
options = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={corpus}-"]
atheris.Setup([sys.argv[0], *options, str(corpus)], target)
atheris.Fuzz()
