#!/bin/sh
# Starts one rank of a job. Rank 2 stands for a node whose profile adds a folder to the path.
if [ "${RANK:-$OMPI_COMM_WORLD_RANK}" = 2 ]; then
    export LD_LIBRARY_PATH="$ODD_FOLDER${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi
exec "$@"
