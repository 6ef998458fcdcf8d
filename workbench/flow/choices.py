"""Settings that name a column or a sample, and so depend on the data."""

from collections.abc import Iterable
from typing import Any

from workbench.flow.errors import InputError
from workbench.flow.evaluation import Evaluation, Waiting


def choice_options(evaluation: Evaluation, addresses: Iterable[str]) -> dict[str, list[str]]:
    """The options of each such `node.setting`, where the data that gives them is at hand."""
    options = {}
    for address in addresses:
        name, setting = evaluation.flow.locate(address)
        node = evaluation.flow.node(name)
        if (choice := node.step.setting(setting).choice) and choice.of in node.inputs:
            try:
                options[address] = choice.options(evaluation.result(node.inputs[choice.of], slow=False))
            except (InputError, Waiting):
                continue
    return options


def outdated_choices(evaluation: Evaluation, replaced: str) -> dict[str, Any]:
    """The default of each setting that names something which the node `replaced` no longer brings."""
    flow = evaluation.flow
    defaults = {
        f"{name}.{argument.name}": argument.default
        for name, node in flow.nodes.items()
        for argument in node.step.settings.values()
        if argument.choice and not argument.required and replaced in flow.upstream([name])
    }
    outdated = {}
    for address, options in choice_options(evaluation, filter(flow.value, defaults)).items():
        value = flow.value(address)
        if not set([value] if isinstance(value, str) else value) <= set(options):
            outdated[address] = defaults[address]
    return outdated
