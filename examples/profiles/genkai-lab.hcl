# A lab's policy on top of Genkai's rules: a job must pass both. Install the plugin first:
#   go build -o ~/.config/tcs-mcp/plugins/tcs-mcp-rules-lab ./examples/rules-lab

profile "lab" {
  transport "ssh" { host = "genkai" }

  rules "genkai" {}
  rules "lab" {
    max_hours     = 24
    closed_groups = ["c-batch"]
  }

  remote_roots = ["~/projects"]
}
