"""Traces written by hand, for what a machine without a GPU or a cluster cannot record."""

from pathlib import PurePosixPath

from .harness import write_trace

TOOLKIT = "/usr/local/cuda-13.0"
SONAMES = {"cudart": "libcudart.so.12", "cublas": "libcublas.so.12", "cudnn": "libcudnn.so.9"}


class Sketch:
    """A run of `python train.py` in a conda env, which has loaded nothing yet."""

    def __init__(self, prefix="/home/ada/envs/train", pid=100, **run):
        self.prefix = prefix
        self.python = f"{prefix}/bin/python"
        self.run = {
            "command": ["python", "train.py"],
            "host": "node1",
            "user": "ada",
            "home": "/home/ada",
            "exit_code": 0,
            **run,
        }
        self.records = {"run": [self.run]}
        self.add("processes", id=1, pid=pid, ppid=1, executable=self.python)
        self.add("environments", prefix=prefix, kind="conda", name="train", used=True)
        self.interpreter = self.add(
            "pythons", process=1, executable=self.python, version="3.11.9", environment=prefix
        )

    def add(self, records, /, **record):
        self.records.setdefault(records, []).append(record)
        return record

    def file(self, path, **facts):
        return self.add("files", path=path, **facts)

    def load(self, path, **load):
        return self.add(
            "loads",
            **{
                "process": 1,
                "kind": "needed",
                "name": PurePosixPath(path).name,
                "path": path,
                "requested_by": self.python,
                "found_by": "rpath",
                "found_by_observed": True,
                "tag_owner": self.python,
                **load,
            },
        )

    def cuda(self, component, version, folder=None, load=None, **facts):
        """Loads a CUDA library: conda's, or with a `folder` one that no package owns."""
        soname = SONAMES.get(component, f"lib{component}.so.1")
        path = facts.pop("path", f"{folder or self.prefix + '/lib'}/{soname}")
        if folder is None:
            record = f"{self.prefix}/conda-meta/{component}.json"
            self.add(
                "packages",
                record=record,
                installer="conda",
                name=f"lib{component}",
                version=version or "1",
                root=self.prefix,
            )
            facts = {"origin": "conda", "package": record, "environment": self.prefix, **facts}
        if version:
            facts |= {"version": version, "version_source": "binary"}
        self.load(path, **(load or {}))
        return self.file(path, soname=soname, component=component, **facts)

    def torch(self, version="2.5.1", cuda="12.4"):
        directory = f"{self.prefix}/lib/python3.11/site-packages/torch"
        build = {"built_for_cuda": cuda} if cuda else {"cpu_only": True}
        self.add(
            "frameworks",
            name="torch",
            directory=directory,
            environment=self.prefix,
            imported=True,
            version=version,
            **build,
        )
        path = f"{directory}/lib/libtorch_{'cuda' if cuda else 'cpu'}.so"
        self.file(path, needed=[SONAMES["cudart"]] if cuda else [])
        self.load(path)
        return path

    def gpu_code(self, owner, outcome, chosen, **module):
        defaults = {"process": 1, "count": 1, "observed": True, "images": [chosen]}
        return self.add(
            "gpu_modules", owner=owner, outcome=outcome, chosen=chosen, **defaults | module
        )

    def fail(self, kind="ValueError", message="bad batch"):
        self.run["exit_code"] = 1
        self.interpreter["exception"] = {"type": kind, "message": message}

    def write(self, path):
        return write_trace(path, self.records)


def torch_run(cudart="12.4.127", **options):
    """A healthy run of torch on conda's CUDA, beside a system toolkit that it does not use."""
    sketch = Sketch(**options)
    sketch.torch()
    rival = f"{TOOLKIT}/lib64/libcudart.so.12"
    loss = {"path": rival, "loss": "searched_later", "rule": "ld_so_cache"}
    sketch.cuda("cudart", cudart, rivals=[loss])
    sketch.cuda("cublas", "12.4.5.8")
    sketch.cuda("cudnn", "9.1.0")
    sketch.file(rival, component="cudart", version="12.9.79", origin="system", toolkit=TOOLKIT)
    sketch.add("toolkits", root=TOOLKIT, version="13.0", nvcc=f"{TOOLKIT}/bin/nvcc")
    return sketch
