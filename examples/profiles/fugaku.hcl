# Another PJM site. Its rules give no rates, so a budget would refuse every job. Install the plugin first:
#   go build -o ~/.config/tcs-mcp/plugins/tcs-mcp-rules-fugaku ./examples/rules-fugaku

profile "fugaku" {
  transport "ssh" { host = "fugaku" }
  rules "fugaku" {}

  remote_roots     = ["~/projects"]
  allowed_commands = ["make", "fccpx", "FCCpx", "frtpx", "mpifccpx", "mpiFCCpx", "mpifrtpx"]
}
