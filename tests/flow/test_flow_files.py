import pytest

from workbench.course import find_lesson, lesson_names
from workbench.flow import InputError
from workbench.flow.flowfile import read_flow, write_flow

HEAD = "format: neuroservo-flow\nversion: 1\nnodes:\n"
ROBOT = "  robot: {step: arm.two_link}\n"


@pytest.mark.parametrize("name", lesson_names())
def test_a_flow_reopens_with_every_setting(tmp_path, name):
    flow = find_lesson(name).flow
    write_flow(flow, tmp_path / "flow.yaml")
    reopened = read_flow(tmp_path / "flow.yaml")
    for node in flow.nodes:
        assert reopened.node(node).settings == flow.node(node).all_settings
        assert reopened.node(node).inputs == flow.node(node).inputs


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "expected the keys format, version, nodes"),
        ("a: [", "line 1 is not valid YAML"),
        ("a: !!python/object/apply:print [1]", "not valid YAML"),
        (HEAD.replace("1", "2") + ROBOT, "version 2"),
        (HEAD + "  a: {step: arm.three_link}", "no step 'arm.three_link'"),
        (HEAD + "  a: {step: arm.two_link, setting: {}}", "nodes.a.setting"),
        (HEAD + "  a: {step: arm.two_link, settings: {load: 1}}", "no setting 'load'"),
        (HEAD + "  a: {step: arm.two_link, settings: {payload: -1}}", "payload must be at least 0"),
        (HEAD + "  ../a: {step: arm.two_link}", "cannot name a node"),
        (HEAD + "  a: {step: arm.simulate_pd}", "a needs 'robot'"),
        (HEAD + "  a: {step: arm.simulate_pd, inputs: {robot: b}}", "no node 'b'"),
        (
            HEAD + ROBOT + "  a: {step: surface.level, inputs: {height: robot}}",
            "takes field, but robot gives robot",
        ),
        (HEAD + "  a: {step: surface.level, inputs: {height: a}}", "loop: a → a"),
    ],
)
def test_a_bad_flow_file_names_itself_and_the_cause(tmp_path, text, words):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=r"^mine\.yaml: ") as refusal:
        read_flow(tmp_path / "mine.yaml")
    assert words in str(refusal.value)
