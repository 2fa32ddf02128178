# Two accounts, each with its own alias in ~/.ssh/config. A server uses one profile,
# so give the client one entry for each: `tcs-mcp init --profile course` prints it.

default_profile = "research"

profile "research" {
  transport "ssh" { host = "genkai" }
  rules "genkai" {}

  remote_roots = ["~/projects", "/fast/pj01234567"]
  local_roots  = ["~/research"]
}

profile "course" {
  transport "ssh" { host = "genkai-course" }
  rules "genkai" {}

  remote_roots     = ["~/exercises"]
  allowed_commands = ["make"]
  approval         = "ask"

  budget { points_per_day = 300 }
}
