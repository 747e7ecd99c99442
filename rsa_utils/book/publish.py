"""Copy the book's scores from the user's store to `results/`: `make results`."""

import json

from rsa_utils.book.contents import choose_contents
from rsa_utils.experiments.study import load_study
from rsa_utils.paths import RESULTS
from rsa_utils.pipeline.progress import describe_plan
from rsa_utils.pipeline.runner import Runner, checked
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import read_header, read_result, user_store, write_result


def publish() -> None:
    """Compute what `full` lacks, then make `results/` hold its scores and no others."""
    stages = {stage.key: stage for stage in choose_contents(load_study("full")).stages()}
    if raw := [stage.label for stage in stages.values() if not stage.ships]:
        raise ValueError(f"Chapters may read only scores, which these are not: {raw}")
    runner = Runner(user_store(), progress=True)
    plan = runner.plan(stages.values())
    print(describe_plan(plan), flush=True)
    runner.compute(checked(plan))
    for key in stages:
        source, target = runner.store.find(key), RESULTS / f"{key}.npz"
        if source and source != target:
            target.parent.mkdir(exist_ok=True)
            write_result(target, read_result(source), read_header(source)["provenance"], True)
    for path in RESULTS.glob("*/*.npz"):
        if f"{path.parent.name}/{path.stem}" not in stages:
            path.unlink()
    _write_inputs(list(stages.values()))


def _write_inputs(scores: list[Stage]) -> None:
    """A line for each stage that the scores rest on but that is not itself shipped."""
    seen, lines = {stage.key for stage in scores}, []
    for stage in scores:
        for need in stage.needs:
            if need.key not in seen:
                seen.add(need.key)
                scores.append(need)
                record = {"key": need.key, "label": need.label, "version": need.version}
                record |= {"settings": need.settings, "needs": [n.key for n in need.needs]}
                lines.append(json.dumps(record) + "\n")
    (RESULTS / "inputs.jsonl").write_text("".join(sorted(lines)), "utf-8")


if __name__ == "__main__":
    publish()
