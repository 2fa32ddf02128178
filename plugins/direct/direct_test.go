package main

import (
	"testing"

	"github.com/tcs-mcp/tcs-mcp/sdk/plugintest"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func TestConformance(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	plugintest.Transport(t, func() transport.Transport { return newDirect() }, "")
}
