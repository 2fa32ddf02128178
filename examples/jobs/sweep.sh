#!/bin/bash
# Ten sub jobs, each with its number in PJM_BULKNUM. The time limit is for each.
#PJM --bulk
#PJM --sparam 0-9
#PJM -L rscgrp=a-batch
#PJM -L vnode-core=4
#PJM -L elapse=00:30:00
#PJM -j

set -e
./a.out "input-$PJM_BULKNUM.dat" >"result-$PJM_BULKNUM.txt"
