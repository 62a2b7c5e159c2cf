#!/bin/bash
# One data set from an array of jobs:
#
#   sbatch examples/slurm_array.sh config.json folder
#
# Submit it again after a time limit or a failure, with any number of tasks, and it carries on.
# The array must count from 0 in steps of 1. Set REION if the command is not on the PATH.

#SBATCH --job-name=reion
#SBATCH --array=0-15
#SBATCH --cpus-per-task=8
#SBATCH --mem=16G
#SBATCH --time=01:00:00
#SBATCH --requeue

set -eu
exec "${REION:-reion}" dataset "$1" -o "$2" \
  --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --threads "$SLURM_CPUS_PER_TASK"
