// Package sdk is the root of the kit for writing tcs-mcp plugins. It holds
// [Config], which every plugin receives; the rest is in its subpackages:
//
//   - rules: the interface for a site's limits and rates, and rules/table, which
//     implements it from an HCL table.
//   - transport: the interface for reaching a login node.
//   - plugin: the one call that a plugin's main makes.
//   - plugintest: the conformance suites, as one call from a Go test.
//
// Transports also find help in child, shell and transport/localfs. The host
// package is the side that tcs-mcp itself uses.
package sdk
