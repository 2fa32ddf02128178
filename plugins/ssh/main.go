// Command tcs-mcp-transport-ssh reaches a login node through the user's own
// OpenSSH. It keeps one connection and a few shells open on it, so that a call
// costs one round trip, and installs nothing on the host.
package main

import "github.com/tcs-mcp/tcs-mcp/sdk/plugin"

func main() { plugin.ServeTransport(newRemote()) }
