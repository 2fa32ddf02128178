# For an agent on your own machine. `ssh genkai true` must work without asking anything.

profile "genkai" {
  transport "ssh" {
    host = "genkai" # an alias in ~/.ssh/config
  }
  rules "genkai" {}

  remote_roots = ["~/projects"] # on Genkai
  local_roots  = ["~/projects"] # on this machine, for transfers

  budget {
    points_per_job = 500
    points_per_day = 2000
  }
}
