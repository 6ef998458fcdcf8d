"""A view draws one kind of result, whichever lab made it."""

from widgets.views.base import Context, View
from widgets.views.correlation import CorrelationView
from widgets.views.curves import CurvesView
from widgets.views.dataset import DatasetView, TableView
from widgets.views.gallery import GalleryView
from widgets.views.held_out import HeldOutView
from widgets.views.maps import MapsView
from widgets.views.moments import LocalMomentsView, SubgraphsView
from widgets.views.roughness import RoughnessView
from widgets.views.trajectory import TrajectoryView
from workbench.course import ViewSpec
from workbench.flow import InputError

VIEWS: dict[str, type[View]] = {
    "correlation": CorrelationView,
    "curves": CurvesView,
    "dataset": DatasetView,
    "gallery": GalleryView,
    "held out": HeldOutView,
    "local moments": LocalMomentsView,
    "maps": MapsView,
    "roughness": RoughnessView,
    "subgraphs": SubgraphsView,
    "table": TableView,
    "trajectory": TrajectoryView,
}


def build_view(spec: ViewSpec, context: Context) -> View:
    if spec.view not in VIEWS:
        raise InputError(f"there is no view {spec.view!r}; the views are: {', '.join(VIEWS)}")
    return VIEWS[spec.view](context, **spec.options)


__all__ = ["VIEWS", "Context", "View", "build_view"]
