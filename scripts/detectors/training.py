"""What the detectors share: seeded weights, a few steps of training, and prediction."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.optim import OptimWrapper
from mmengine.registry import MODELS, init_default_scope

STEPS = 3


def shipped_config(library: str, name: str, changes: dict[str, Any]) -> Any:
    """The model of a configuration that comes with the library. `changes` only make it smaller."""
    folder = Path(importlib.import_module(library).__path__[0]) / ".mim" / "configs"
    config = Config.fromfile(folder / name)
    config.merge_from_dict({f"model.{key}": value for key, value in changes.items()})
    init_default_scope(library)
    return config.model


def build(config: Any, device: str, small_layers: tuple[str, ...]) -> Any:
    """The weights come from NumPy, so that they are the same under any torch.

    The usual start gives all boxes nearly one score, and rounding would then decide what NMS keeps. These
    weights spread the scores. Layers whose names end in one of `small_layers` keep boxes near their anchors.
    """
    model = revert_sync_batchnorm(MODELS.build(config))
    random = np.random.default_rng(0)
    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.modules.batchnorm._BatchNorm):
            layer.momentum = 1.0  # Prediction then sees the statistics of the last step.
        elif isinstance(layer, (torch.nn.Conv2d, torch.nn.ConvTranspose2d, torch.nn.Linear)):
            scale = (0.1 if name.endswith(small_layers) else 1) / layer.weight[0].numel() ** 0.5
            layer.weight.data = torch.from_numpy(
                random.standard_normal(layer.weight.shape, np.float32) * scale
            )
            if layer.bias is not None:
                layer.bias.data.zero_()
    return model.to(device)


def train(model: Any, batch: Callable[[], dict[str, Any]]) -> list[dict[str, float]]:
    """Each step's losses, and the size of its gradient."""
    optimiser = OptimWrapper(torch.optim.SGD(model.parameters(), lr=1e-4), clip_grad={"max_norm": 10})
    model.train()
    steps = []
    for step in range(STEPS):
        torch.manual_seed(step)  # For the samplers.
        losses = model.train_step(batch(), optimiser)
        gradient = optimiser.message_hub.get_scalar("train/grad_norm").current()
        steps.append({name: value.item() for name, value in losses.items()} | {"gradient": gradient})
    return steps


@torch.no_grad()
def predict(model: Any, batch: dict[str, Any]) -> list[Any]:
    return [sample.to("cpu") for sample in model.eval().val_step(batch)]


def truths_near(boxes: torch.Tensor, noise: list[float]) -> torch.Tensor:
    """Random weights find no real object, so they are evaluated against their own boxes, moved a little."""
    return boxes + torch.from_numpy(np.random.default_rng(1).normal(0, noise, boxes.shape)).float()


def rows(boxes: torch.Tensor, scores: torch.Tensor, labels: torch.Tensor) -> list[list[float]]:
    return torch.cat([boxes, scores[:, None], labels[:, None]], dim=1).tolist()
