"""Holds what the module says about one project against what the oracle finds."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field

from .oracle import commands_in, expand, list_fails, missed, spelt
from .values import UNBUILDABLE

FAULTS = ["false pass", "false refusal", "harm", "wrong entry", "needlessly unchecked"]
FAILURE_TAGS = ("not-covered", "unsupported-arch")


@dataclass
class Verdict:
    counts: Counter = field(default_factory=Counter)
    faults: list[tuple[str, str]] = field(default_factory=list)  # the kind, and the disagreement
    said: str = ""


def link_loses_code(commands):
    """Whether some device link lacks an architecture that some separable object has."""

    def names(command):
        return {entry.split("-")[0] for entry in command.code}

    objects = [command for command in commands if command.separable and not command.links]
    return any(names(one) - names(link) for link in commands if link.links for one in objects)


class Judge:
    def __init__(self, workspace, project):
        self.workspace, self.project = workspace, project
        self.verdict = Verdict()
        # The manual lets the module refuse a list that it is given, even if no target uses it.
        self.bad_list = any(
            list_fails(workspace.nvcc, text, project.gpus) for text in project.given_lists
        )

    def fault(self, kind, text, commands=()):
        self.verdict.faults.append((kind, "\n    ".join([text, *map(str, commands)])))

    def commands(self, outcome):
        commands = commands_in(outcome.build, self.workspace.nvcc, self.project.environment)
        self.verdict.counts["targets"] = len({command.target for command in commands})
        return commands

    def fails(self, command):
        return bool(command.error or not command.links and missed(command.code, self.project.gpus))

    def judge(self):
        outcome = self.workspace.configure(self.project)
        self.verdict.said = outcome.err
        if outcome.succeeded:
            self.verdict.counts["passed"] = 1
            self.judge_pass(outcome, self.commands(outcome))
        elif outcome.refusal:
            self.verdict.counts["refused"] = 1
            self.judge_refusal(outcome)
        elif self.workspace.configure_alone(self.project).succeeded:
            self.fault("harm", "it configures without the module, and fails with no reason tag")
        else:
            self.verdict.counts["invalid without the module"] = 1
        return self.verdict

    def judge_refusal(self, refused):
        lenient = self.workspace.configure(self.project, "-DCUDA_ARCH_CHECK=warn")
        if lenient.succeeded:
            commands = self.commands(lenient)
            self.judge_pass(lenient, commands, "with CUDA_ARCH_CHECK=warn, ")
        else:
            alone = self.workspace.configure_alone(self.project, refused.chosen)
            if not alone.succeeded:
                return
            commands = self.commands(alone)
        # An -arch that nvcc lacks is refused, though a flag that cannot be read may replace it.
        words = " ".join(word for command in commands for word in command.words)
        if self.project.unreadable and re.search(rf"_({'|'.join(UNBUILDABLE)})\b", words):
            return
        if not (self.bad_list or any(map(self.fails, commands)) or link_loses_code(commands)):
            self.fault("false refusal", f"[{refused.refusal}], though all is well", commands)

    def judge_pass(self, outcome, commands, context=""):
        report = json.loads((outcome.build / "CudaArchSelect.json").read_text())
        warnings = [text for tag, text in outcome.messages("Warning") if tag in FAILURE_TAGS]
        for key in {"built", "unchecked"} - report.keys():
            self.fault("wrong entry", f"the report lacks `{key}`")

        unchecked = self.judge_unchecked(report.get("unchecked", []), commands)
        reported = {}
        for entry in report.get("built", []):
            for target in entry["targets"]:
                code = expand(self.workspace.nvcc, entry["architectures"])
                reported.setdefault(target, set()).add(code)

        for target in sorted(self.project.unseen - unchecked):
            self.fault("false pass", f"{context}nothing is said of {target}")
        for target in sorted({command.target for command in commands} | reported.keys()):
            own = [command for command in commands if command.target == target]
            failing = self.unannounced_failures(target, own, warnings)
            if failing and target not in unchecked:
                self.fault("false pass", f"{context}{target} cannot run", failing)
            if not self.is_true(own, reported.get(target, set()), whole=target not in unchecked):
                claim = " and ".join(sorted(map(spelt, reported.get(target, [])))) or "nothing"
                self.fault("wrong entry", f"{context}{target} is reported as {claim}", own)

    def judge_unchecked(self, entries, commands):
        """Gives the unchecked targets. A changed list may be taken as a sign of custom commands."""
        project = self.project
        for entry in entries:
            if not entry["targets"]:
                needless = commands and not project.changes_list
            elif "separable code" in entry["why"]:
                needless = not project.unreadable
            else:
                needless = set(entry["targets"]) - project.unreadable - project.unseen
            if needless:
                self.fault("needlessly unchecked", f"only plain means are used, yet {entry}")
        targets = {target for entry in entries for target in entry["targets"]}
        self.verdict.counts["unchecked targets"] = len(targets)
        return targets

    def unannounced_failures(self, target, commands, warnings):
        if any(re.search(rf"\b{target}\b|and \d+ (more|other)", text) for text in warnings):
            return []
        failing = [command for command in commands if self.fails(command)]
        if self.bad_list and any("[not-covered]" in text for text in warnings):
            # The warning about the list speaks for the targets that follow it.
            failing = [command for command in failing if command.error]
        return failing

    def is_true(self, commands, reported, whole):
        """Whether each entry is some command's code. If `whole`, each command has its entry."""
        if any(command.error for command in commands):
            return True
        real = {command.code for command in commands if not command.links}
        return reported == real if whole else reported <= real
