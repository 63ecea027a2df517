import re
from xml.etree import ElementTree

import numpy as np
import pytest

from cannery._cli import main
from reference import workloads
from reference.box_oracle import exact_overlap


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(output):
    """call -> (result, difference between the backends)"""
    found = re.findall(r"^(\w+) +(.+?) +[\d,]+ +[\d,]+ +(\S+)$", output, re.MULTILINE)
    return {call: (result, float(difference)) for call, result, difference in found}


def test_the_street_tells_the_whole_story(capsys):
    assert main(["demo"]) == 0
    table = rows(capsys.readouterr().out)
    assert list(table) == ["boxes_iou_bev", "nms_rotated", "match_boxes", "histc"]
    assert all(difference < 1e-5 for _, difference in table.values())
    found, cars = map(int, re.match(r"(\d+) of (\d+)", table["match_boxes"][0]).groups())
    assert found > 0.8 * cars > 20
    assert len(ElementTree.parse("cannery-demo.svg").findall("{*}polygon")) > 25 * cars


def test_files_far_from_the_origin_in_another_convention(capsys):
    truth = np.array([[0, 0, 8, 2, -45], [20, 0, 24, 2, 0]]) + np.array([5e6, 4e7, 5e6, 4e7, 0])
    np.save("truth.npy", np.asfortranarray(truth))
    np.save("found.npy", (truth[:1] + np.array([1, 1, 1, 1, 0])).astype(">f8"))
    command = ["demo", "found.npy", "truth.npy", "--box-format", "xyxyr", "--degrees"]
    for options, hits in (([], 0), (["--counter-clockwise"], 1)):
        assert main(command + options) == 0
        assert rows(capsys.readouterr().out)["match_boxes"][0].startswith(f"{hits} of 2 ")


def test_real_boxes(capsys):
    """The fullest frame of the labels, against the one before it."""
    frames = workloads.tracks()
    if not frames:
        pytest.skip(f"there are no labels in {workloads.LABEL_FOLDER}")
    found, truth = max(frames, key=lambda pair: len(pair[1]))
    np.save("found.npy", found)
    np.save("truth.npy", truth)
    assert main(["demo", "found.npy", "truth.npy"]) == 0
    table = rows(capsys.readouterr().out)
    hits = (exact_overlap(found, truth, "xyzwhdr", mode="iou").max(axis=0) >= 0.5).sum()
    assert hits > 0
    assert table["match_boxes"][0].startswith(f"{hits} of {len(truth)} ")
    assert all(difference < 1e-5 for _, difference in table.values())


def test_files_with_no_boxes(capsys):
    np.save("none.npy", np.zeros((0, 7)))
    assert main(["demo", "none.npy", "none.npy"]) == 0
    assert rows(capsys.readouterr().out)["boxes_iou_bev"][0] == "0 of 0 pairs overlap"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["five.npy"], "needs two files"),
        (["five.npy", "five.npy"], "five.npy has 5 columns: pass --box-format"),
        (["five.npy", "five.npy", "--box-format", "xyzwhdr"], "five.npy must have shape [N, 7], got [3, 5]"),
        (["missing.npy", "five.npy"], "No such file or directory: 'missing.npy'"),
        (["text.npy", "five.npy"], "text.npy must be a .npy file of numbers"),
    ],
)
def test_wrong_files_get_one_line(capsys, tmp_path, arguments, complaint):
    np.save("five.npy", np.ones((3, 5)))
    (tmp_path / "text.npy").write_text("1,2,3,4,5\n")
    assert main(["demo", *arguments]) == 2
    assert complaint in capsys.readouterr().err
