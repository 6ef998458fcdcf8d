"""A mechanism in motion. Its poses are sent once, and the browser replays them."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
import param
import xarray as xr
from panel.custom import JSComponent

from widgets.views.plots import COLOURS, GUIDE
from workbench import dynamics

HERE = Path(__file__).parent
FRAMES_A_SECOND = 60
MOST_FRAMES = 3600


class Animation(JSComponent):
    scene = param.Dict()
    cursor = param.String(doc="The id of the Bokeh Span that marks the time in the plots.")
    time = param.Number(doc="Where the animation was last paused, in seconds.")

    _esm = HERE / "animation.js"
    _stylesheets = [(HERE / "animation.css").read_text(encoding="utf-8")]  # noqa: RUF012


def _layer(robot: dynamics.Robot, trajectory: xr.Dataset, ghost: bool) -> tuple[dict[str, Any], np.ndarray]:
    start, end = trajectory["time"].values[[0, -1]].tolist()
    frames = int(np.clip(FRAMES_A_SECOND * (end - start), 2, MOST_FRAMES))
    poses = dynamics.scene(robot, trajectory, frames)["pose"].values
    packed = base64.b64encode(poses.astype("<f4").tobytes()).decode()
    sizes = {"frames": len(poses), "bodies": poses.shape[1], "start": start, "end": end}
    return {"poses": packed, "ghost": ghost, **sizes}, poses


def _reach(robot: dynamics.Robot) -> float:
    """How far any part can get from the origin, so that the picture's scale never changes."""
    offsets = np.cumsum([0, *(np.linalg.norm(link.origin) for link in robot.links)])
    sizes = [
        max((np.linalg.norm(point) for line in body for point in line), default=0) for body in robot.outline
    ]
    return float((offsets + sizes).max())


def scene(robot: dynamics.Robot, run: xr.Dataset, ghost: xr.Dataset | None) -> dict[str, Any]:
    """What `Animation.scene` needs to show `run`, with `ghost` in grey behind it."""
    layer, poses = _layer(robot, run, ghost=False)
    return {
        "layers": [layer] if ghost is None else [_layer(robot, ghost, ghost=True)[0], layer],
        "outline": [[list(map(list, line)) for line in body] for body in robot.outline],
        "colours": [GUIDE, *(COLOURS[joint % len(COLOURS)] for joint in range(len(robot.links)))],
        "tip": robot.tip and list(robot.tip),
        "reach": _reach(robot),
        # A mechanism whose joints all turn about y stays in one plane, and is seen square on.
        "flat": all(abs(link.axis[1]) == 1 for link in robot.links)
        and bool(np.allclose(poses[..., 1, 1], 1)),
        "start": layer["start"],
        "end": layer["end"],
    }
