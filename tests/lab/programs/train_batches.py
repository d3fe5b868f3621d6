"""Trains on the CPU, on batches of varying size that come from DataLoader workers."""

import torch


class Batches(torch.utils.data.Dataset):
    def __len__(self):
        return 120

    def __getitem__(self, step):
        generator = torch.Generator().manual_seed(step)
        rows = int(torch.randint(64, 256 + 15 * step, (), generator=generator))
        return torch.randn(rows, 16, generator=generator)


torch.manual_seed(0)
torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Linear(16, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
for batch in torch.utils.data.DataLoader(Batches(), batch_size=None, num_workers=2):
    loss = torch.nn.functional.mse_loss(model(batch), batch.sum(1, keepdim=True))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item()!r}")
