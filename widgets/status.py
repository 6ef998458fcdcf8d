"""Messages and progress, in words that stay text whatever a file is called."""

import html

import panel as pn
import panel_material_ui as pmui

from workbench.flow.jobs import Job


class Note(pn.pane.HTML):
    """A line of plain text. It hides itself when there is nothing to say."""

    def __init__(self, kind: str = "note") -> None:
        styles = {"font-size": "0.95rem", "line-height": "1.45"}
        if kind != "note":
            colour = "211, 47, 47" if kind == "problem" else "2, 136, 209"
            styles |= {
                "background": f"rgba({colour}, 0.12)",
                "border-left": f"4px solid rgb({colour})",
                "padding": "10px 14px",
            }
        super().__init__(
            "",
            styles=styles,
            css_classes=[kind],
            visible=False,
            sizing_mode="stretch_width",
            disable_math=True,
        )

    def say(self, text: str = "") -> None:
        self.param.update(object=html.escape(text).replace("\n", "<br>"), visible=bool(text))


def time_left(seconds: float) -> str:
    return f"about {seconds / 60:.0f} min left" if seconds > 100 else f"about {max(seconds, 1):.0f} s left"


class Progress:
    """A bar with what is being done, and how long it has to go."""

    def __init__(self) -> None:
        self.bar = pmui.LinearProgress(sizing_mode="stretch_width", margin=(0, 10), height=4, visible=False)
        self.words = pn.pane.HTML(margin=(2, 10), css_classes=["progress"], styles={"opacity": "0.75"})
        # The room is always kept, so that plots do not jump when a job starts.
        self.panel = pn.Column(self.bar, self.words, height=28, sizing_mode="stretch_width")

    def show(self, job: Job) -> None:
        update, left = job.update, job.seconds_left
        if update is None or update.done + 1 >= update.total:
            self.bar.param.update(variant="indeterminate", visible=True)
            self.words.object = "Working…"
            return
        self.bar.param.update(variant="determinate", value=100 * update.done // update.total, visible=True)
        remaining = "" if left is None else f", {time_left(left)}"
        self.words.object = html.escape(f"{update.activity}: {update.done} of {update.total}{remaining}")

    def hide(self) -> None:
        self.bar.visible = False
        self.words.object = ""
