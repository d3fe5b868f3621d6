"""Imports torchvision in a worker process, and carries on if that fails."""

import importlib
import multiprocessing


def work():
    return importlib.import_module("torchvision").__name__


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            pool.apply(work)
            print("done")
        except RuntimeError as error:
            print("the worker failed:", error)
