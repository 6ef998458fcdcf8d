"""Reading a surface: moments of photographs, and standard roughness from measured heights."""

from workbench.labs.surface.synthetic import photograph, synthetic_surface

__all__ = ["photograph", "synthetic_surface"]
