"""JAX and Keras take seconds to import, so steps load them here, when first needed."""

import functools
import os
import threading
from typing import Any

from workbench.flow.files import cache_folder

# Keras reads this once, on import, so it must be set before a notebook's own `import keras`.
os.environ.setdefault("KERAS_BACKEND", "jax")

# These packages import themselves in circles, which goes wrong when two threads start at once.
_importing = threading.RLock()


@functools.cache
def load_jax() -> Any:
    """The `jax` module, keeping compiled code on disk between runs."""
    with _importing:
        import jax

    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    return jax


@functools.cache
def load_keras() -> Any:
    """The `keras` module, on JAX."""
    with _importing:
        load_jax()
        import keras

    if (backend := keras.backend.backend()) != "jax":
        raise RuntimeError(f"Keras is running on {backend}; set KERAS_BACKEND=jax and restart Python")
    return keras
