#!/bin/bash
# 240 ranks on two whole A nodes.
#PJM -L rscgrp=a-batch
#PJM -L node=2
#PJM --mpi proc=240
#PJM -L elapse=02:00:00
#PJM -j
#PJM -s

set -e
module load intel
module load impi
mpiexec -np 240 ./a.out
