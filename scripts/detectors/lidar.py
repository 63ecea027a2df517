"""mmdet3d's PointPillars on two random clouds, evaluated as on KITTI."""

import tempfile
from pathlib import Path
from typing import Any

import mmengine
import numpy as np
import torch
from mmdet3d.evaluation import KittiMetric
from mmdet3d.structures import Box3DMode, Det3DDataSample, LiDARInstance3DBoxes, points_cam2img
from mmengine.structures import InstanceData

from detectors import training

CLASSES = ["Pedestrian", "Cyclist", "Car"]
SIZES = np.array([[0.8, 0.6, 1.73], [1.76, 0.6, 1.73], [3.9, 1.6, 1.56]])
LOW, HIGH = [10, -7.68, -3], [25.36, 7.68, 1]  # 96 x 96 pillars
CAMERA = {
    "lidar2cam": [[0.0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]],
    "cam2img": [[720.0, 0, 620, 0], [0, 720, 180, 0], [0, 0, 1, 0], [0, 0, 0, 1]],
    "height": 375,
    "width": 1242,
}


def point_pillars(device: str) -> dict[str, Any]:
    changes = {
        "data_preprocessor.voxel_layer.point_cloud_range": LOW + HIGH,
        "voxel_encoder.point_cloud_range": LOW + HIGH,
        "middle_encoder.output_shape": [96, 96],
        "bbox_head.anchor_generator.ranges": [[*LOW[:2], z, *HIGH[:2], z] for z in (-1.6, -1.6, -1.78)],
    }
    name = "pointpillars/pointpillars_hv_secfpn_8xb6-160e_kitti-3d-3class.py"
    model = training.build(training.shipped_config("mmdet3d", name, changes), device, ("conv_reg",))
    losses = training.train(model, _batch)
    samples = training.predict(model, _batch())
    found = [sample.pred_instances_3d for sample in samples]
    detections = [training.rows(each.bboxes_3d.tensor, each.scores_3d, each.labels_3d) for each in found]
    return {"losses": losses, "detections": detections, "metrics": _evaluate(samples)}


def _batch() -> dict[str, Any]:
    random = np.random.default_rng(3)
    clouds, samples = [], []
    for index in range(2):
        labels = np.arange(9) % len(CLASSES)
        bottoms = random.uniform([12, -5, -1.8], [23, 5, -1.5], (9, 3))
        boxes = np.hstack([bottoms, SIZES[labels], random.uniform(-3, 3, (9, 1))])
        # Some points lie outside the range, and those around the objects overfill their pillars.
        ground = random.uniform(np.subtract(LOW, 1), np.add(HIGH, 1), (6000, 3))
        objects = (bottoms + random.normal(0, 0.15, (400, 9, 3))).reshape(-1, 3)
        points = np.vstack([ground, objects])
        clouds.append(torch.from_numpy(np.hstack([points, random.random((len(points), 1))])).float())
        sample = Det3DDataSample(
            metainfo={
                "sample_idx": index,
                "box_type_3d": LiDARInstance3DBoxes,
                "box_mode_3d": Box3DMode.LIDAR,
            }
        )
        sample.gt_instances_3d = InstanceData(
            bboxes_3d=LiDARInstance3DBoxes(boxes), labels_3d=torch.from_numpy(labels)
        )
        samples.append(sample)
    return {"inputs": {"points": clouds}, "data_samples": samples}


def _evaluate(samples: list[Any]) -> dict[str, float]:
    frames = [_labelled_frame(index, sample.pred_instances_3d[:10]) for index, sample in enumerate(samples)]
    categories = {name: index for index, name in enumerate(CLASSES)}
    with tempfile.TemporaryDirectory() as folder:
        labels = str(Path(folder) / "labels.pkl")
        mmengine.dump({"metainfo": {"categories": categories}, "data_list": frames}, labels)
        metric = KittiMetric(labels)
        metric.dataset_meta = {"classes": CLASSES}
        metric.process({}, [sample.to_dict() for sample in samples])
        return metric.evaluate(len(samples))


def _labelled_frame(index: int, found: Any) -> dict[str, Any]:
    truths = training.truths_near(found.bboxes_3d.tensor, [0.1, 0.1, 0.1, 0.03, 0.03, 0.03, 0.1])
    seen = LiDARInstance3DBoxes(truths).convert_to(Box3DMode.CAM, np.array(CAMERA["lidar2cam"]))
    corners = points_cam2img(seen.corners, torch.tensor(CAMERA["cam2img"]))
    in_image = torch.cat([corners.amin(1), corners.amax(1)], dim=1)
    unhidden = {"truncated": 0.0, "occluded": 0, "alpha": -10.0, "score": 0.0}
    instances = [
        {"bbox_label": label, "bbox": box_2d, "bbox_3d": box_3d} | unhidden
        for label, box_2d, box_3d in zip(
            found.labels_3d.tolist(), in_image.tolist(), seen.tensor.tolist(), strict=True
        )
    ]
    return {"sample_idx": index, "images": {"CAM2": CAMERA}, "instances": instances}
