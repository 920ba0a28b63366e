import pytest

from rc_async import InputError
from rc_async.paths.limits import MOST_POINTS
from rc_async.paths.loading import read_path


def read(tmp_path, content, name="path.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_path(tmp_path / name).points.tolist()


@pytest.mark.parametrize(
    "content",
    [
        "100.5,200\n300,400.25",
        "x,y\r100.5,200\r300,400.25\r",
        "\ufeffX; Y\r\n100,5; 200\r\n;\r\n\r\n300; 400,25\r\n",
        "sep=;\n100,5;200\n300;400,25",
        '"x","y"\n"100,5","200"\n"300","400,25"\n',
        "My path, first try\n\ny (px)\tx_px\tnote\n200\t100,5\ta, b\n400,25\t300\n",
        "# x y\n1.005e+02 2.0e+02\n# the end\n  300   400.25\n",
        "# y, x\n200, 100.5\n400.25, 300\n",
        ",x,y\n0,100.5,200\n1,300,400.25\n",
        "frame,x,y,score\n0,100.5,200,0.9\n1,,,0\n2,300,400.25,1\n",
        "start,100.5,200,\nend,300,400.25,slowly\n",
        "name,x,y\n#1,100.5,200\n#2,300,400.25\n",
        "A title,,\n,,\n,100.5,200\n,300,400.25\n",
    ],
    ids=repr,
)
def test_a_table_gives_the_same_points_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == [[100.5, 200], [300, 400.25]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0,100,200\n1,300,400\n", "line 1: it is not clear which"),
        ("100,5,200,5\n300,5,400,5\n", "line 1: it is not clear which"),
        ("100,5 200,5\n300,5 400,5\n", "line 1: it is not clear which"),
        ("1O0,200\n300,400\n500,400\n", "line 1: it is not clear which"),
        ("x,y\n100,200\n300,5,400\n", "line 3: .* semicolons"),
        ("row,column\n100,200\n300,400\n", "named 'row' and 'column'"),
        ("x_m,y_m\n1,2\n3,4\n", "named 'x_m' and 'y_m'"),
        ("x,y,x,y\n1,2,3,4\n", "more than one column"),
        ("x,y\n100,200\n\n300,nan\n", "line 4: x and y must be numbers"),
        ("x,y\n100,200\n300\n", "line 3: x and y must be numbers"),
        ("x,y\n#DIV/0!,200\n1,2\n3,4\n", "line 2: x and y must be numbers"),
        ("x;y\n1.100,5;200\n", "line 2: x and y must be numbers"),
        ('x,y,note\n1,2\n3,4,"open\n5,6\n', "not valid CSV"),
        ("x,y\n100,200\n100,200\n", "two or more different points"),
        ("", "two or more different points"),
        ("x,y\n1,2\n3,4".encode("utf-16"), "not UTF-8"),
        pytest.param("1,2\n" * (MOST_POINTS + 1), "limit of 50,000 points", id="too many"),
    ],
)
def test_a_table_that_is_doubtful_or_wrong_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"path.csv.*{cause}"):
        read(tmp_path, content)


def test_other_kinds_of_file_and_missing_ones_are_named(tmp_path):
    with pytest.raises(InputError, match=r"path.xlsx: a path is a \.csv or an \.svg"):
        read(tmp_path, "PK", "path.xlsx")
    with pytest.raises(InputError, match=r"absent\.svg: No such file"):
        read_path(tmp_path / "absent.svg")
