#!/bin/bash
# 30 threads on a quarter of a shared A node.
#PJM -L rscgrp=a-batch
#PJM -L vnode-core=30
#PJM -L elapse=01:00:00
#PJM -j
#PJM -s

set -e
module load intel/2025.1.3
export OMP_NUM_THREADS=30
./a.out input.dat
