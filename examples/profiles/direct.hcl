# For an agent that runs on Genkai's login node. Save as ~/.config/tcs-mcp/config.hcl.

profile "genkai" {
  transport "direct" {}
  rules "genkai" {}

  remote_roots     = ["~/projects"]
  allowed_commands = ["make", "cmake", "gcc", "g++", "gfortran", "icx", "ifx", "python3", "git"]
}
