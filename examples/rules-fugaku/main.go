// Command rules-fugaku shows a second site written as nothing but a table. To use it:
//
//	go build -o ~/.config/tcs-mcp/plugins/tcs-mcp-rules-fugaku .
//
// and put rules "fugaku" {} in a profile.
package main

import (
	_ "embed"

	"github.com/tcs-mcp/tcs-mcp/sdk/plugin"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules/table"
)

//go:embed fugaku.hcl
var fugaku []byte

func main() {
	plugin.ServeRules(table.New("fugaku.hcl", fugaku))
}
