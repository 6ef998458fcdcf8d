"""The height parameters of a profile (ISO 4287) and of a map (ISO 25178), from plain arrays."""

import numpy as np

LONG_NAMES = {
    "Ra": "mean absolute height",
    "Rq": "RMS height",
    "Rz": "mean peak-to-valley height",
    "Rp": "mean peak height",
    "Rv": "mean valley depth",
    "Rt": "total height",
    "Rsk": "skewness",
    "Rku": "kurtosis",
    "Sa": "mean absolute height",
    "Sq": "RMS height",
    "Sz": "peak-to-valley height",
    "Ssk": "skewness",
    "Sku": "kurtosis",
}


def _amplitudes(z: np.ndarray) -> dict[str, float]:
    """The parameters of heights measured from z = 0, each named by its suffix."""
    rms = np.sqrt(np.mean(z * z))
    scaled = z / (rms or np.nan)
    squared = scaled * scaled
    return {
        "a": np.abs(z).mean(),
        "q": rms,
        "z": z.max() - z.min(),
        "p": z.max(),
        "v": -z.min(),
        "sk": np.mean(squared * scaled),  # mean z³ / Rq³
        "ku": np.mean(squared * squared),  # mean z⁴ / Rq⁴
    }


def profile_parameters(lengths: np.ndarray) -> dict[str, float]:
    """Ra to Rku of a roughness profile that is cut into (sampling length, point).

    Each is found within every sampling length and then averaged. Only Rt spans them all.
    """
    each = [_amplitudes(z[np.isfinite(z)]) for z in lengths if np.isfinite(z).any()]
    found = {"Rt": float(np.nanmax(lengths) - np.nanmin(lengths))}
    for suffix in each[0]:
        defined = [one[suffix] for one in each if np.isfinite(one[suffix])]  # a flat length has no Rsk
        found[f"R{suffix}"] = float(np.mean(defined)) if defined else np.nan
    return {name: found[name] for name in LONG_NAMES if name in found}


def areal_parameters(z: np.ndarray) -> dict[str, float]:
    """Sa to Sku of a map, measured from its mean height."""
    d = z[np.isfinite(z)].astype(float)
    d -= d[0]  # so that a flat map gives exactly 0
    d -= d.mean()
    found = {f"S{suffix}": float(value) for suffix, value in _amplitudes(d).items()}
    return {name: found[name] for name in LONG_NAMES if name in found}
