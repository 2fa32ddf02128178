package main

import (
	"testing"

	"github.com/tcs-mcp/tcs-mcp/sdk/plugintest"
	"github.com/tcs-mcp/tcs-mcp/sdk/sshtest"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// A start-up file that prints with no newline, and redefines what we run.
const noisyBashrc = `printf 'Welcome'; printf 'maintenance soon' >&2
find() { echo overridden; }; export -f find; export LC_ALL=C.UTF-8`

func TestConformance(t *testing.T) {
	server := sshtest.Start(t, sshtest.Options{Bashrc: noisyBashrc})
	plugintest.Transport(t, func() transport.Transport { return newRemote() }, server.PluginConfig())
}
