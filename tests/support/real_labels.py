"""The labelled boxes of KITTI and Argoverse, which this repository does not hold."""

import pytest

from reference.workloads import LABEL_FILES, LABEL_FOLDER

needs_real_labels = pytest.mark.skipif(
    not all((LABEL_FOLDER / name).exists() for name in LABEL_FILES),
    reason=f"no labelled boxes in {LABEL_FOLDER}",
)
