module github.com/tcs-mcp/tcs-mcp/core

go 1.26.0

require github.com/tcs-mcp/tcs-mcp/sdk v0.0.0

replace github.com/tcs-mcp/tcs-mcp/sdk => ../sdk
