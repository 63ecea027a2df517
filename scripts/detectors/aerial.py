"""mmrotate's RTMDet-R and Oriented R-CNN on two random images, evaluated as on DOTA."""

import collections
import collections.abc
from typing import Any

import numpy as np
import torch
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData

from detectors import training

# mmrotate 1.0.0rc1 imports this name, which Python 3.10 removed.
collections.Sequence = collections.abc.Sequence  # type: ignore[attr-defined]

SIDE, CLASSES = 128, 3


def rtmdet_r(device: str) -> dict[str, Any]:
    changes = {"bbox_head.num_classes": CLASSES}
    config = training.shipped_config("mmrotate", "rotated_rtmdet/rotated_rtmdet_tiny-3x-dota.py", changes)
    model = training.build(config, device, ("rtm_reg.0", "rtm_reg.1", "rtm_reg.2"))
    for layer in model.bbox_head.rtm_reg:
        layer.bias.data.fill_(1.5)  # Distances from a point to its box's sides.
    return _run(model)


def oriented_rcnn(device: str) -> dict[str, Any]:
    channels = 32
    changes = {
        "backbone.depth": 18,
        "backbone.norm_eval": False,
        "neck.in_channels": [64, 128, 256, 512],
        "neck.out_channels": channels,
        "rpn_head.in_channels": channels,
        "rpn_head.feat_channels": channels,
        "roi_head.bbox_roi_extractor.out_channels": channels,
        "roi_head.bbox_head.in_channels": channels,
        "roi_head.bbox_head.fc_out_channels": 128,
        "roi_head.bbox_head.num_classes": CLASSES,
        "train_cfg.rpn_proposal.max_per_img": 100,
        "test_cfg.rpn.max_per_img": 100,
    }
    config = training.shipped_config(
        "mmrotate", "oriented_rcnn/oriented-rcnn-le90_r50_fpn_1x_dota.py", changes
    )
    return _run(training.build(config, device, ("rpn_reg",)))


def _run(model: Any) -> dict[str, Any]:
    losses = training.train(model, _batch)
    samples = training.predict(model, _batch())
    found = [sample.pred_instances for sample in samples]
    detections = [training.rows(each.bboxes, each.scores, each.labels) for each in found]
    return {"losses": losses, "detections": detections, "metrics": _evaluate(samples)}


def _batch() -> dict[str, Any]:
    from mmrotate.structures import RotatedBoxes

    random = np.random.default_rng(2)
    images, samples = [], []
    for index in range(2):
        images.append(torch.from_numpy(random.integers(0, 256, (3, SIDE, SIDE), np.uint8)))
        boxes = random.uniform([24, 24, 24, 12, -1.5], [SIDE - 24, SIDE - 24, 48, 24, 1.5], (6, 5))
        shape = (SIDE, SIDE)
        sample = DetDataSample(
            metainfo={
                "img_id": str(index),
                "img_shape": shape,
                "ori_shape": shape,
                "scale_factor": (1.0, 1.0),
            }
        )
        sample.gt_instances = InstanceData(
            bboxes=RotatedBoxes(torch.from_numpy(boxes).float()), labels=torch.arange(6) % CLASSES
        )
        samples.append(sample)
    return {"inputs": images, "data_samples": samples}


def _evaluate(samples: list[Any]) -> dict[str, float]:
    """mmrotate computes IoU in a pool of spawned processes, with a score after each box."""
    from mmrotate.evaluation import DOTAMetric

    metric = DOTAMetric(iou_thrs=0.7)
    metric.dataset_meta = {"classes": [f"class {index}" for index in range(CLASSES)]}
    for sample in samples:
        found = sample.pred_instances
        truths = training.truths_near(found.bboxes[:12], [1.5, 1.5, 1, 1, 0.1])
        sample.gt_instances = InstanceData(bboxes=truths, labels=found.labels[:12])
        sample.ignored_instances = sample.gt_instances[:0]
    metric.process({}, [sample.to_dict() for sample in samples])
    return metric.evaluate(len(samples))
