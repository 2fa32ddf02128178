#!/bin/bash
# One GPU of a B node, which brings 30 cores.
#PJM -L rscgrp=b-batch
#PJM -L gpu=1
#PJM -L elapse=03:00:00
#PJM -j
#PJM -s

set -e
module load cuda/12.2.2 cudnn/8.9.7 nccl/2.22.3
module load pytorch-cuda/2.3.1-12.2.2
python3.11 -u train.py
