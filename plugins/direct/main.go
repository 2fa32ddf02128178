// Command tcs-mcp-transport-direct is the transport for a tcs-mcp that runs on
// the login node itself.
package main

import "github.com/tcs-mcp/tcs-mcp/sdk/plugin"

func main() { plugin.ServeTransport(newDirect()) }
