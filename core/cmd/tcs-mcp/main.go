// Command tcs-mcp is an MCP server for work on a Fujitsu TCS/PJM supercomputer.
package main

import (
	"os"

	"github.com/tcs-mcp/tcs-mcp/core/internal/cli"
)

func main() { os.Exit(cli.Main()) }
