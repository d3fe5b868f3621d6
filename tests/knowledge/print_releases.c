/* Prints the table of torch's releases for check_releases.py, a row to a line. */
#include <stdio.h>

#include "knowledge/torch_releases.h"

int main(void)
{
    for (const struct torch_release *row = torch_releases; row->version; row++)
        printf("%s %s %s %s %s %s %s\n", row->version, row->pypi_cuda, row->oldest_python,
               row->newest_python, row->oldest_glibc, torch_companion("torchvision", row->version),
               torch_companion("torchaudio", row->version));
    return 0;
}
