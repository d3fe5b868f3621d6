"""One rank of a torchrun job."""

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
total = torch.ones(1)
dist.all_reduce(total)
print("ranks", int(total.item()))
dist.destroy_process_group()
