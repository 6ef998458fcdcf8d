"""Keeps settings that name a column or a sample in step with the data."""

from collections.abc import Iterable
from typing import Any

from workbench.flow.errors import InputError
from workbench.flow.evaluation import Evaluation, Waiting


def settle_choices(
    evaluation: Evaluation, names: Iterable[str]
) -> tuple[Evaluation, dict[str, list[str]], dict[str, Any]]:
    """List the options of every data-driven setting above `names`, and reset those that no longer apply.

    Returns an evaluation with the resets made, then the options and the resets by `node.setting`.
    """
    options: dict[str, list[str]] = {}
    resets: dict[str, Any] = {}
    for name in evaluation.flow.upstream(names, stop_at=evaluation.given):
        node = evaluation.flow.node(name)
        for argument in node.step.settings.values():
            if not argument.choice or name in evaluation.given or argument.choice.of not in node.inputs:
                continue
            address = f"{name}.{argument.name}"
            try:
                data = evaluation.result(node.inputs[argument.choice.of], slow=False)
            except (InputError, Waiting):
                continue
            options[address] = argument.choice.options(data)
            value = evaluation.flow.value(address)
            chosen = [value] if isinstance(value, str) else value
            if value and not argument.required and not set(chosen) <= set(options[address]):
                resets[address] = argument.default
                evaluation = Evaluation(
                    evaluation.flow.with_settings(resets), evaluation.workspace, evaluation.given
                )
    return evaluation, options, resets
