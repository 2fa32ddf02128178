// Package plugintest runs the conformance suites from a Go test, with a subtest
// for each check and every call through real gRPC. A check that does not apply,
// such as permissions for root, passes and logs its reason.
//
// In each function, config is the HCL body of the plugin's block in a profile.
package plugintest

import (
	"testing"

	"google.golang.org/grpc"

	"github.com/tcs-mcp/tcs-mcp/sdk"
	"github.com/tcs-mcp/tcs-mcp/sdk/conformance"
	"github.com/tcs-mcp/tcs-mcp/sdk/internal/wire"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Case is a row of an author's table: a job, and the findings and rate that it
// should get. [conformance.Case] describes its fields.
type Case = conformance.Case

// Rules checks site rules, and then each case. newImpl is called for each check.
func Rules(t *testing.T, newImpl func() rules.Rules, config string, cases ...Case) {
	t.Helper()
	checks, err := conformance.RulesChecks(t.Context(), func() (rules.Rules, func(), error) {
		conn, stop, err := wire.InProcess(func(server *grpc.Server) { wire.RegisterRules(server, newImpl()) })
		return wire.NewRulesClient(conn, "under test"), stop, err
	}, body(config), cases...)
	run(t, checks, err)
}

// Transport checks a transport against the host that config names. newImpl is
// called for each check, and what it returns is closed afterwards.
func Transport(t *testing.T, newImpl func() transport.Transport, config string) {
	t.Helper()
	checks, err := conformance.TransportChecks(t.Context(), func() (transport.Transport, func(), error) {
		impl := newImpl()
		conn, stop, err := wire.InProcess(func(server *grpc.Server) { wire.RegisterTransport(server, impl) })
		client := wire.NewTransportClient(conn, "under test")
		return client, func() {
			_ = client.Close() // over the wire, so that a Close that hangs is given up on
			stop()
		}, err
	}, body(config))
	run(t, checks, err)
}

// Binary checks the built plugin at path, of either kind, as `tcs-mcp plugin test` does.
func Binary(t *testing.T, path, config string) {
	t.Helper()
	checks, err := conformance.BinaryChecks(t.Context(), path, body(config))
	run(t, checks, err)
}

func body(config string) sdk.Config { return sdk.Config{Source: []byte(config)} }

func run(t *testing.T, checks []conformance.Check, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			result := check.Run(t.Context())
			if result.Err != nil {
				t.Error(result.Err)
			}
			if result.Skipped != "" {
				t.Log("does not apply:", result.Skipped)
			}
		})
	}
}
