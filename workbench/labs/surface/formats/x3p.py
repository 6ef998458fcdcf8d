"""X3P (ISO 25178-72): a zip of an XML description and heights in metres."""

import hashlib
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from workbench.flow import InputError
from workbench.io.reading import check_size
from workbench.labs.surface.formats.scan import Scan, evenly

_TYPES = {"I": "<i2", "L": "<i4", "F": "<f4", "D": "<f8"}
_MAIN = """\
<?xml version="1.0" encoding="UTF-8"?>
<p:ISO5436_2 xmlns:p="http://www.opengps.eu/2008/ISO5436_2">
  <Record1>
    <Revision>ISO5436 - 2000</Revision>
    <FeatureType>SUR</FeatureType>
    <Axes>
      <CX><AxisType>I</AxisType><DataType>D</DataType><Increment>{dx}</Increment><Offset>0</Offset></CX>
      <CY><AxisType>I</AxisType><DataType>D</DataType><Increment>{dy}</Increment><Offset>0</Offset></CY>
      <CZ><AxisType>A</AxisType><DataType>F</DataType></CZ>
    </Axes>
  </Record1>
  <Record3>
    <MatrixDimension><SizeX>{columns}</SizeX><SizeY>{rows}</SizeY><SizeZ>1</SizeZ></MatrixDimension>
    <DataLink>
      <PointDataLink>bindata/data.bin</PointDataLink>
      <MD5ChecksumPointData>{checksum}</MD5ChecksumPointData>
    </DataLink>
  </Record3>
  <Record4><ChecksumFile>md5checksum.hex</ChecksumFile></Record4>
</p:ISO5436_2>
"""


def _text(element: ElementTree.Element, path: str, default: str | None = None) -> str:
    found = (element.findtext(path) or "").strip() or default
    if found is None:
        raise InputError(f"its main.xml gives no {path.rpartition('/')[2]}")
    return found


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """A file of the archive. Some writers put everything in a folder, or link with backslashes."""
    ending = "/" + name.replace("\\", "/").removeprefix("./").lower()
    for member in archive.namelist():
        if f"/{member}".replace("\\", "/").lower().endswith(ending):
            check_size(archive.getinfo(member).file_size)
            return archive.read(member)
    raise InputError(f"it holds no {name}")


def _listed_points(main: ElementTree.Element) -> np.ndarray:
    """Heights that are written in the XML itself. An empty entry is a missing point."""
    entries = main.iterfind("Record3/DataList/Datum")
    return np.array([float((entry.text or "").split(";")[-1].strip() or "nan") for entry in entries])


def _binary_points(archive: zipfile.ZipFile, main: ElementTree.Element) -> np.ndarray:
    kind = _text(main, "Record1/Axes/CZ/DataType", "D")
    if kind not in _TYPES:
        raise InputError(f"its data type is {kind!r}, not one of {', '.join(_TYPES)}")
    data = _member(archive, _text(main, "Record3/DataLink/PointDataLink"))
    z = np.frombuffer(data, _TYPES[kind]).astype(float)
    if link := _text(main, "Record3/DataLink/ValidPointsLink", ""):
        bits = np.frombuffer(_member(archive, link), np.uint8)
        z[np.unpackbits(bits, count=z.size, bitorder="little") == 0] = np.nan
    return z


def read_x3p(path: Path) -> Scan:
    """A map, or a profile if there is one row. Positions count from the first point."""
    with zipfile.ZipFile(path) as archive:
        main = ElementTree.fromstring(_member(archive, "main.xml"))
        for element in main.iter():
            element.tag = element.tag.rpartition("}")[2]  # writers disagree about namespaces
        regular = all(_text(main, f"Record1/Axes/{axis}/AxisType", "I") == "I" for axis in ("CX", "CY"))
        if not regular or main.find("Record3/MatrixDimension") is None:
            raise InputError("it is a cloud of points; export the heights on a regular grid")
        listed = main.find("Record3/DataList") is not None
        z = _listed_points(main) if listed else _binary_points(archive, main)

    layers, rows, columns = (int(_text(main, f"Record3/MatrixDimension/Size{axis}", "1")) for axis in "ZYX")
    if layers != 1:
        raise InputError(f"it holds {layers} layers; export one")
    if z.size != rows * columns:
        raise InputError(f"it announces {rows} × {columns} points, but holds {z.size}")
    z *= float(_text(main, "Record1/Axes/CZ/Increment", "1")) or 1
    z += float(_text(main, "Record1/Axes/CZ/Offset", "0"))
    dy, dx = (float(_text(main, f"Record1/Axes/{axis}/Increment", "0")) for axis in ("CY", "CX"))
    if rows == 1:
        return Scan(z, 1e6, evenly(z.shape, dx), 1e6)
    return Scan(z.reshape(rows, columns), 1e6, evenly((rows, columns), dy, dx), 1e6)


def _md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def write_x3p(path: Path, z: np.ndarray, dy: float, dx: float) -> None:
    """Save heights over (y, x) as float32. Everything is in metres, and NaN marks a missing point."""
    data = z.astype("<f4").tobytes()
    main = _MAIN.format(dy=dy, dx=dx, rows=z.shape[0], columns=z.shape[1], checksum=_md5(data)).encode()
    members = {
        "main.xml": main,
        "bindata/data.bin": data,
        "md5checksum.hex": f"{_md5(main)} *main.xml\n".encode(),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            # A ZipInfo has a fixed date, so the same heights give the same file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
