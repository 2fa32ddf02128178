// Command tcs-mcp-rules-genkai checks jobs against the limits of Genkai, Kyushu
// University's supercomputer, and prices them in points. docs/genkai.md lists both.
package main

import (
	_ "embed"

	"github.com/tcs-mcp/tcs-mcp/sdk/plugin"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules/table"
)

//go:embed genkai.hcl
var genkai []byte

func main() {
	plugin.ServeRules(table.New("genkai.hcl", genkai))
}
