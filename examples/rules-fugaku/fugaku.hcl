# Fugaku, RIKEN R-CCS. The format is in docs/rules-table.md.
# The figures are from RIKEN's public repositories and were not tried on the machine.
# They give no rate, so the cost of a job stays unknown.

name = "Fugaku"

status_commands = [["pjacl", "--rg", "small"]]

notes = [
  "A node shape such as 2x3x2 counts as the product of its sides.",
  "Limits can differ by project; pjacl --rg GROUP shows yours.",
  "Declare each volume outside home that the job uses with -x PJM_LLIO_GFSCACHE=/volNNNN.",
]

source "guide" {
  cite = "the user guide, as quoted in github.com/RIKEN-RCCS/HPC-Agentic-SDK"
  date = "2026-08-14"
}
source "web-form" {
  cite = "the job form in github.com/RIKEN-RCCS/ondemand_fugaku"
  date = "2026-03-26"
}

rule "project_required" {
  source = "guide"
  firm   = true
}
rule "mpi_within_cores" { source = "web-form" }

group "small" {
  description = "Batch jobs of up to 384 nodes"
  source      = "guide"
}
limit "small" "nodes" {
  max        = 384
  max_elapse = "72h"
  cores_each = 48
  source     = "guide"
  firm       = true
}
limit "small" "gpus" {
  max    = 0
  source = "guide"
  firm   = true
}

group "large" {
  description = "Batch jobs of more than 384 nodes"
  source      = "guide"
}
limit "large" "nodes" {
  min        = 385
  max        = 12288
  max_elapse = "24h"
  cores_each = 48
  source     = "guide"
  firm       = true
}
limit "large" "gpus" {
  max    = 0
  source = "guide"
  firm   = true
}

group "int" {
  interactive = true
  batch_group = "small"
  source      = "guide"
}
limit "int" "nodes" {
  max        = 12
  max_elapse = "6h"
  cores_each = 48
  source     = "guide"
}

# A form's limits need not be the scheduler's, so these rows only warn.

group "spot-small" {
  description = "Low priority, on idle nodes"
  source      = "guide"
}
limit "spot-small" "nodes" {
  max        = 384
  max_elapse = "4h"
  cores_each = 48
  source     = "web-form"
}

group "f-pt" { source = "web-form" }
limit "f-pt" "nodes" {
  max        = 12288
  max_elapse = "24h"
  cores_each = 48
  source     = "web-form"
}
