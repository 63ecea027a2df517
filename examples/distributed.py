"""Trains a box refiner with an IoU loss on several processes, then merges their evaluations exactly.

    torchrun --standalone --nproc-per-node 2 examples/distributed.py

On NPUs, use the "hccl" backend and move the model and boxes to the process's device.
"""

import argparse
import functools
import gc
from pathlib import Path

import torch
import torch.distributed as dist
import torch.distributed.nn  # If first imported once a group exists, its default arguments hold on to it.
from torch.nn.parallel import DistributedDataParallel

import cannery


def make_data() -> tuple[torch.Tensor, torch.Tensor]:
    """True cars, and proposals that are off by a fixed bias and a little noise."""
    generator = torch.Generator().manual_seed(0)
    truth = torch.rand(501, 5, generator=generator) * torch.tensor([200, 200, 1.5, 0.5, 3.14])
    truth += torch.tensor([0, 0, 3.5, 1.5, 0])
    noise = 0.02 * torch.randn(truth.shape, generator=generator)
    return truth, truth + torch.tensor([0.5, -0.3, 0.6, -0.2, 0.1]) + noise


class Refiner(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.correction = torch.nn.Parameter(torch.zeros(5))

    def forward(self, proposals: torch.Tensor) -> torch.Tensor:
        return proposals + self.correction


def train(model: torch.nn.Module, proposals: torch.Tensor, truth: torch.Tensor) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(100):
        loss = (1 - cannery.boxes_iou_bev(model(proposals), truth, "xywhr", aligned=True)).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def gathered(tensor: torch.Tensor) -> list[torch.Tensor]:
    parts = [torch.empty_like(tensor) for _ in range(dist.get_world_size())]
    dist.all_gather(parts, tensor)
    return parts


def evaluate(detections: torch.Tensor, first_index: int, truth: torch.Tensor) -> dict[str, torch.Tensor]:
    """Each process holds some of the detections. All get what one process would find over all of them."""
    detection_iou, _, truth_iou, truth_match = cannery.match_boxes(detections, truth, "xywhr")
    shards = zip(gathered(truth_iou), gathered(truth_match + first_index), strict=True)
    # A tie goes to the earlier shard, so the lowest index wins, as it does within one call.
    truth_iou, truth_match = functools.reduce(lambda a, b: cannery.pair_argmax(*a, *b), shards)
    counts = cannery.histc(detection_iou, bins=20, min=0, max=1)
    dist.all_reduce(counts)
    return {"truth_iou": truth_iou, "truth_match": truth_match, "counts": counts}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--save", type=Path, help="where to write the detections and their evaluation")
    args = parser.parse_args()

    dist.init_process_group("gloo")
    truth, proposals = make_data()
    mine = torch.arange(len(truth)).tensor_split(dist.get_world_size())[dist.get_rank()]
    refiner = Refiner()
    train(DistributedDataParallel(refiner), proposals[mine], truth[mine])
    with torch.no_grad():
        results = evaluate(refiner(proposals[mine]), int(mine[0]), truth)
        if dist.get_rank() == 0:
            print(f"median IoU {results['truth_iou'].median():.3f}, histogram {results['counts'].tolist()}")
            if args.save:
                torch.save({"detections": refiner(proposals), "truth": truth, **results}, args.save)
    # Nothing else may hold the group now: threads of it that last into Python's shutdown can abort the exit.
    gc.collect()  # The DistributedDataParallel wrapper lives on in a reference cycle.
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
