import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tifffile

from workbench import io
from workbench.flow import SAMPLES, InputError
from workbench.labs import surface
from workbench.labs.surface import read_heights, roughness

Z = np.array([[1.5, 2, -3, 4, 0], [5, np.nan, 7.25, 8, 1], [9, 10, 11, 12, 2], [3, 1, 4, 1, 5]])


@pytest.fixture
def saved(tmp_path):
    def save(text, name="scan.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def as_text(z, separator=" ", decimal=".", missing="NaN"):
    return pd.DataFrame(z).to_csv(sep=separator, decimal=decimal, na_rep=missing, header=False, index=False)


def check(heights, z, **positions):
    assert heights.dims == tuple(positions)
    np.testing.assert_allclose(heights, z, rtol=1e-6)
    for dim, values in positions.items():
        np.testing.assert_allclose(heights[dim], values)
        assert heights[dim].units == heights.units == "µm"


@pytest.mark.parametrize("style", [(" ", ".", "nan"), ("\t", ".", "BAD"), (",", ".", ""), (";", ",", "#N/A")])
def test_a_matrix_takes_its_sizes_from_the_header(saved, style):
    header = "# Channel: Z\n# Width: 10.00 µm\n# Height: 0.02 mm\n# Value units: nm\n"
    heights = read_heights(saved(header + as_text(Z, *style), encoding="latin-1"), "m", spacing=99)
    check(heights, Z / 1000, y=[0, 5, 10, 15], x=[0, 2, 4, 6, 8])


def test_a_matrix_of_phases_is_converted(saved):
    header = "h=4 w=5\npixel size=5e-007 m\ndata unit=rad\nheight conversion factor (-> m)=2e-008\n"
    check(read_heights(saved(header + as_text(Z))), 0.02 * Z, y=np.arange(4) / 2, x=np.arange(5) / 2)
    with pytest.raises(InputError, match="announces 4 × 5 points, but holds 3 × 5"):
        read_heights(saved(header + as_text(Z[:3])))


def test_a_border_of_missing_points_keeps_its_place(saved):
    z = np.pad(Z, ((2, 1), (40, 3)), constant_values=np.nan)
    check(read_heights(saved(as_text(z)), "µm", spacing=1), z, y=range(7), x=range(48))


def test_positions_in_the_margins_are_not_heights(saved):
    text = pd.DataFrame(Z, index=[0, 0.2, 0.4, 0.6], columns=[1, 2, 3, 4, 5]).to_csv()
    check(read_heights(saved(text), "µm", "mm"), Z, y=[0, 200, 400, 600], x=1000 * np.arange(1, 6))


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("x_mm,z_um\n0,1.5\n0.5,\n1,3\n1.5,2\n", {}),
        ("Stylus;2 µm\n\nHeight [nm];Distance [mm]\n1500;0\n;0,5\n3000;1\n2000;1,5\n", {}),
        ("Lateral um,Raw Micrometer,\n0,1.5,,\n500,NaN,,\n1000,3,,\n1500,2,,\n", {}),
        ("0 1.5\n0.5 3.4e38\n1 3\n1.5 2\n", {"height_units": "µm", "position_units": "mm"}),
        ("1.5\nnan\n3\n2\n", {"height_units": "µm", "spacing": 500}),
        ("n,x (mm),a (µm),b (µm)\n1,0,9,1.5\n2,0.5,9,\n3,1,9,3\n4,1.5,9,2\n", {"column": "b"}),
    ],
)
def test_profiles_as_people_save_them(saved, text, settings):
    check(read_heights(saved(text, "trace.csv"), **settings), [1.5, np.nan, 3, 2], x=[0, 500, 1000, 1500])


def test_xyz_columns_become_a_map(saved):
    lines = [f"{2 * x},{3 * y},{z}" for (y, x), z in np.ndenumerate(Z) if np.isfinite(z)]
    text = "\n".join(["X (µm),Y (µm),Z (µm)", *lines])
    check(read_heights(saved(text)), Z, y=[0, 3, 6, 9], x=[0, 2, 4, 6, 8])


def test_excel_profiles_and_mitutoyo_workbooks(tmp_path):
    x, z = [0.1, 0.2, 0.3, 0.4], [2, 0, 1, -1]
    pd.DataFrame({"x (mm)": x, "z (µm)": z}).to_excel(tmp_path / "plain.xlsx", index=False, sheet_name="DATA")
    check(read_heights(tmp_path / "plain.xlsx"), z, x=[100, 200, 300, 400])

    book = openpyxl.Workbook()
    sheet = book.create_sheet("DATA")
    for condition, *point in zip(["CUT 0.2mm", "N 2", "CUV R", None], x, z, strict=True):
        sheet.append([None, condition, 0, 99, *point])
    book.save(tmp_path / "surftest.xlsx")
    heights = read_heights(tmp_path / "surftest.xlsx")
    check(heights, z, x=[100, 200, 300, 400])
    assert roughness(heights)["Rp"] == 1.5
    assert "already filtered by the instrument, cut-off 0.2 mm" in roughness(heights).attrs["conditions"]


def test_float_tiffs(tmp_path):
    path = tmp_path / "map.tif"
    tifffile.imwrite(path, Z.astype("f4"), imagej=True, resolution=(2, 4), metadata={"unit": "um"})
    check(read_heights(path, "mm"), 1000 * Z, y=np.arange(4) / 4, x=np.arange(5) / 2)

    no_data = [(42113, "s", 0, "-9999")]
    tifffile.imwrite(path, np.nan_to_num(Z, nan=-9999), resolution=(72, 72), extratags=no_data)
    check(read_heights(path, "µm", spacing=1), Z, y=range(4), x=range(5))
    with pytest.raises(InputError, match="set spacing"):
        read_heights(path, "µm")

    tifffile.imwrite(path, np.ones((4, 5), "u1"))
    with pytest.raises(InputError, match=r"map\.tif: it holds uint8"):
        read_heights(path)


def x3p(path, rows, data, files=()):
    main = f"""<ISO5436_2 xmlns="urn:any"><Record1><Axes>
        <CX><AxisType>I</AxisType><Increment>1e-6</Increment></CX>
        <CY><AxisType>I</AxisType><Increment>2e-6</Increment></CY>
        <CZ><DataType>I</DataType><Increment>1e-7</Increment><Offset>1e-6</Offset></CZ></Axes></Record1>
        <Record3><MatrixDimension><SizeX>5</SizeX><SizeY>{rows}</SizeY><SizeZ>1</SizeZ></MatrixDimension>
        {data}</Record3></ISO5436_2>"""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in [("main.xml", main), *files]:
            archive.writestr(f"scan/{name}", content)
    return path


def test_x3p_with_scaled_integers_and_with_listed_points(tmp_path):
    path = tmp_path / "scan.x3p"
    link = r"<DataLink><PointDataLink>bin\z</PointDataLink><ValidPointsLink>ok</ValidPointsLink></DataLink>"
    files = [("bin/z", np.arange(10, dtype="<i2").tobytes()), ("ok", bytes([0b11111101, 0b11]))]
    expected = [[1, np.nan, 1.2, 1.3, 1.4], [1.5, 1.6, 1.7, 1.8, 1.9]]
    check(read_heights(x3p(path, 2, link, files)), expected, y=[0, 2], x=range(5))
    with pytest.raises(InputError, match="announces 3 × 5 points, but holds 10"):
        read_heights(x3p(path, 3, link, files))

    listed = "".join(f"<Datum>{value}</Datum>" for value in (0, "", 2, 3, 4))
    check(read_heights(x3p(path, 1, f"<DataList>{listed}</DataList>")), expected[0], x=range(5))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", as_text(Z), "set height_units"),
        ("a.txt", "unit: nm\n" + as_text(Z), "set spacing"),
        ("a.txt", as_text(Z).replace("11.0", "1l.0"), "line 3, column 3: '1l.0' is not a number"),
        ("a.txt", as_text(Z) + "1 2 3 4", "line 5 has 4 values, but the others have 5"),
        ("a.txt", as_text(Z) + "1 2", "line 5 has 2 values, but the others have 5"),
        ("a.csv", "x,z (µm)\n1,2\n2,3\n3,1\n", "set position_units"),
        ("a.csv", "x (mm),z (µm)\n1,2\n3,3\n2,1\n", "back and forth"),
        ("a.csv", "x (mm),z (µm)\n1,2\n", "too few"),
        ("a.csv", "a,b,c,d\n1,2,3,4\n5,6,7,8\n", "set column"),
        ("a.csv", "name\nAda\nBob\n", "no column of numbers"),
        ("a.csv", "x (mm)\n1\n2\n3\n", "positions in 'x', but no column of heights"),
        ("a.csv", "x,z\n1,low\n2,high\n3,low\n", "column 'z' holds something other than plain numbers"),
        ("a.csv", "", "empty"),
        ("a.txt", "\x89PNG\0\0\1", "not text"),
        ("a.x3p", "hello", "not an X3P file"),
        ("a.tif", "hello", "not a TIFF file"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(saved, name, text, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read_heights(saved(text, name))


@pytest.mark.parametrize("suffix", [".nc", ".mat", ".csv"])
def test_a_downloaded_result_is_read_only_once_its_heights_are_chosen(tmp_path, suffix):
    result = surface.roughness(read_heights(SAMPLES / "heights/ground-profile.csv"))
    io.save(result, path := tmp_path / f"roughness{suffix}")
    with pytest.raises(InputError, match=r"set column .*primary"):
        read_heights(path)
    again = surface.roughness(read_heights(path, column="primary"))
    assert float(again["Ra"]) == pytest.approx(float(result["Ra"]))
