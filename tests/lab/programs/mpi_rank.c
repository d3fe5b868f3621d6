/* One rank of an MPI job that uses the CUDA runtime. */
#include <stdio.h>

/* NOLINTBEGIN(readability-identifier-naming): the libraries' names. */
int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);
int cudaRuntimeGetVersion(int *version);
/* NOLINTEND(readability-identifier-naming) */

int main(int argc, char **argv)
{
    int version = 0;
    MPI_Init(&argc, &argv);
    cudaRuntimeGetVersion(&version);
    printf("runtime %d\n", version);
    return MPI_Finalize();
}
