"""Random arrangements of libraries, path tags and variables, each fixed by its seed."""

import os
import random

from support.stamp import make_foreign

NAMES = [f"lib{letter}.so.1" for letter in "abcdefg"]
FOLDERS = ["a", "b", "c d", "bin", "deep/e", "deep/f"]
LINKED_FOLDER = "linked"
SUBFOLDERS = ["glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3", "tls", "x86_64", "tls/x86_64"]


class Layout:
    """The loader shares one record, and so one label in its log, among equal spellings of a
    directory. With `labels_hold`, no two entries are spelled alike."""

    def __init__(self, stamps, root, seed):
        self.stamps, self.root = stamps, root
        self.random = random.Random(seed)
        self.labels_hold = seed % 4 != 0
        self.spellings = 0
        self.files = []
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True)
        (root / LINKED_FOLDER).symlink_to("deep/e")
        for name in NAMES:
            for folder in self.random.sample(FOLDERS, self.random.randint(2, 6)):
                self.add_copy(root / folder / name)
        needed = self.random.sample(NAMES, self.random.randint(0, 2))
        self.program = stamps.program(root / "bin" / "app", needed=needed, **self.tags("bin"))
        if self.chance(0.2):
            (root / "app").symlink_to("bin/app")
            self.program = root / "app"
        self.directory = root / self.random.choice(FOLDERS)
        self.command = [self.program, *(self.step(n) for n in range(self.random.randint(2, 7)))]
        self.variables = {"LD_LIBRARY_PATH": self.library_path(), "LD_PRELOAD": self.preload()}

    def chance(self, probability):
        return self.random.random() < probability

    def add_copy(self, path):
        if self.chance(0.06):
            path = path.parent / self.random.choice(SUBFOLDERS) / path.name
            path.parent.mkdir(parents=True, exist_ok=True)
        if self.files and self.chance(0.15):
            self.add_link(path)
            return
        if self.chance(0.15):
            path.symlink_to(f"{path.name}.2")
            path = path.with_name(f"{path.name}.2")
        name = path.name.removesuffix(".2")
        later = NAMES[NAMES.index(name) + 1 :] if self.chance(0.9) else NAMES
        self.stamps.library(
            path,
            soname=None if self.chance(0.1) else name,
            needed=self.random.sample(later, self.random.randint(0, min(2, len(later)))),
            nodeflib=self.chance(0.03),
            **self.tags(path.parent.relative_to(self.root)),
        )
        if self.chance(0.05):
            make_foreign(path, other_class=self.chance(0.5))
        self.files.append(path)

    def add_link(self, path):
        target = self.random.choice(self.files[-4:])
        kind = self.random.choice(["soft"] * 5 + ["hard", "dangling", "loop"])
        if kind == "hard":
            os.link(target, path)
        else:
            path.symlink_to({"soft": target, "dangling": "nowhere", "loop": path.name}[kind])

    def entry(self, origin):
        folder = self.random.choice([*FOLDERS, *FOLDERS, LINKED_FOLDER, "absent"])
        relative = os.path.relpath(self.root / folder, self.root / origin)
        entry = self.random.choice(
            [str(self.root / folder)] * 4
            + [f"$ORIGIN/{relative}", f"${{ORIGIN}}/{relative}", "$ORIGIN", f"../{folder}"]
        )
        self.spellings += 1
        mark = "".join("/." if bit == "1" else "//." for bit in f"{self.spellings:b}")
        return entry + mark if self.labels_hold else entry + self.random.choice(["", "", "/"])

    def entries(self, origin):
        return [self.entry(origin) for _ in range(self.random.randint(1, 4))]

    def tags(self, origin):
        names = self.random.choice([[], *[["rpath"], ["runpath"]] * 3, ["rpath", "runpath"]])
        return {name: ":".join(self.entries(origin)) for name in names}

    def library_path(self):
        if self.chance(0.15):
            return self.random.choice([None, ""])
        entries = self.entries("bin")
        if self.chance(0.2):
            entries.insert(self.random.randint(0, len(entries)), "")
        return self.random.choice(":::;").join(entries)

    def preload(self):
        if not self.chance(0.15):
            return None
        spaceless = [str(path) for path in self.files if " " not in str(path)]
        return self.random.choice([self.random.choice(spaceless), self.random.choice(NAMES)])

    def step(self, earlier_steps):
        by = self.random.randint(0, earlier_steps)
        if by and self.chance(0.1):
            return f"-{by}"
        name, folder = self.random.choice(NAMES), self.random.choice([*FOLDERS, LINKED_FOLDER])
        paths = [f"{self.root}/{folder}/{name}", f"$ORIGIN/{name}", f"./{name}"]
        return f"{by}:{self.random.choice(paths) if self.chance(0.3) else name}"
