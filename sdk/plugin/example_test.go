package plugin_test

import (
	"github.com/tcs-mcp/tcs-mcp/sdk/plugin"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules/table"
)

// This is the whole main of a rules plugin. It serves until tcs-mcp stops it.
func ExampleServeRules() {
	plugin.ServeRules(table.New("mysite.hcl", []byte(`name = "My site"`)))
}
